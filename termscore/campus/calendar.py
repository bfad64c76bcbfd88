"""terms.csv: the academic calendar."""

from datetime import timedelta

import polars as pl

from termscore.campus.columns import folded, one_of, require, stacked, without_repeats
from termscore.campus.findings import Findings
from termscore.campus.names import fold
from termscore.campus.tables import Table
from termscore.campus.values import to_dates

REQUIRED = ("term", "starts_on", "ends_on")
DATES = ("starts_on", "ends_on", "release_on")
RELEASE_DELAY = timedelta(days=14)


def read_calendar(table: Table, findings: Findings) -> pl.DataFrame:
    """The terms in order, with `term_index` and the three dates."""
    rows = require(stacked([table], ["term", *DATES]), ["term"], findings)
    require(rows, REQUIRED[1:], findings)
    dates = pl.Series([None] * (rows.height * len(DATES)), dtype=pl.Date)
    # The columns are read together, so that any one unmistakable date settles whether days or months come first.
    with findings.catching(f"{table.name}: "):
        cells = pl.concat([rows[column] for column in DATES])
        dates = to_dates(cells)
        for place, column in enumerate(DATES):
            is_unread = (cells.is_not_null() & dates.is_null()).slice(place * rows.height, rows.height)
            findings.refuse(rows.filter(is_unread), column, f"'{{{column}}}' is not a date")
    rows = rows.with_columns(
        *(dates.slice(place * rows.height, rows.height).alias(column) for place, column in enumerate(DATES)),
        term_key=folded("term"),
    ).with_columns(pl.col("release_on").fill_null(pl.col("ends_on") + RELEASE_DELAY))
    for earlier, later in (("starts_on", "ends_on"), ("starts_on", "release_on")):
        findings.refuse(rows.filter(pl.col(later) < pl.col(earlier)), later, f"is before {earlier}")
    rows = without_repeats(rows, ["term_key"], DATES, "term {term}", findings)
    return rows.sort("starts_on", "ends_on", "term").select("term", *DATES).with_row_index("term_index")


def with_known_terms(
    rows: pl.DataFrame, calendar: pl.DataFrame, findings: Findings, column: str = "term"
) -> pl.DataFrame:
    """The rows with each term spelled as the calendar spells it."""
    return one_of(rows, column, {fold(term): term for term in calendar["term"]}, "in terms.csv", findings)
