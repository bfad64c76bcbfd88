from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termscore.campus.values import is_not_applicable, to_dates, to_numbers, to_times
from termscore.errors import InputError


def column(*cells):
    return pl.Series("cells", cells, dtype=pl.String)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0", "007", None], [0, 7, None]),
        (["2,5", "4.0", "\u22121", "\uff15"], [2.5, 4, -1, 5]),
        (["1,234", "3"], [None, 3]),
        (["1.234", "3"], [None, 3]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1 200", "1.234,5"], [1200, 1234.5]),
        (["nan", "inf", "4 or 5", "1_0", "1e999"], [None] * 5),
    ],
)
def test_numbers(cells, numbers):
    assert to_numbers(column(*cells)).to_list() == numbers


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-15",
        "2024/3/15",
        "15/03/2024",
        "3/15/24",
        "15.3.2024",
        "15-Mar-24",
        "March 15, 2024",
        "45366",
        "2024年3月15日",
        "20240315",
        "2024-03-15T23:30:00-05:00",
    ],
)
def test_spellings_of_one_date(text):
    assert to_dates(column(text)).to_list() == [date(2024, 3, 15)]


def test_the_date_that_limesurvey_gives_anonymous_responses_survives_a_spreadsheet():
    assert to_dates(column("29221")).to_list() == [date(1980, 1, 1)]


def test_what_is_no_whole_date_is_unreadable():
    assert to_dates(column("5", "March 2024", "2024-13-01", "31/02/2024", "soon", None)).null_count() == 6


def test_day_and_month_are_never_guessed():
    with pytest.raises(InputError, match="01/02/2024 could be day/month or month/day"):
        to_dates(column("01/02/2024"))
    with pytest.raises(InputError, match="puts the day first"):
        to_dates(column("13/02/2024", "02/14/2024"))
    assert to_dates(column("01/02/2024", "13/02/2024"))[0] == date(2024, 2, 1)
    assert to_dates(column("01/02/2024", "02/13/2024"))[0] == date(2024, 1, 2)


@pytest.mark.parametrize(
    "text",
    [
        "2024-12-13 23:30:00",
        "2024-12-13 23:30",
        "2024-12-14T04:30:00Z",
        "2024-12-14 04:30:00 UTC",
        "2024-12-14T05:30:00.000+01:00",
        "2024/12/13 11:30:00 PM EST",
        "2024/12/14 7:30:00 AM GMT+3",
        "13/12/2024 23:30",
    ],
)
def test_the_last_half_hour_of_the_closing_day_stays_on_that_day(text):
    assert to_times(column(text, None), "America/New_York").to_list() == [
        datetime(2024, 12, 13, 23, 30),
        None,
    ]


def test_an_unknown_zone_is_not_ignored():
    assert to_times(column("2024/12/13 11:30:00 PM XYZ"), "UTC").to_list() == [None]


@given(
    st.lists(st.dates(date(2000, 1, 1), date(2060, 1, 1)), max_size=5),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%b %d %Y"]),
)
def test_one_clear_date_settles_a_column(days, spelling):
    days = [*days, date(2024, 1, 25)]
    assert to_dates(column(*(day.strftime(spelling) for day in days))).to_list() == days


def test_not_applicable():
    assert is_not_applicable(column("N/A", "na", "Not  Applicable", "0", None)).to_list() == [
        True,
        True,
        True,
        False,
        False,
    ]
