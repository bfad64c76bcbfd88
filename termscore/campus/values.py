"""Numbers, dates and times as people spell them. Each distinct spelling is read once."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl
from dateutil import parser

from termscore.errors import InputError

NOT_APPLICABLE = {
    *("n/a", "na", "n.a.", "n.a", "n/a.", "#n/a", "not applicable", "does not apply", "not observed"),
    *("no opinion", "don't know", "do not know", "no basis for judgment", "no basis for judgement"),
    *("k.a.", "keine angabe", "nicht zutreffend", "no aplica", "sans objet", "不适用", "(跳过)"),
}

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?")
GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<mark>[., '\u2019])\d{3}((?P=mark)\d{3})*(?P<part>(?!(?P=mark))[.,]\d+)?"
)
DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d{1,2})([/.-])\s?(\d{1,2})\2\s?(\d{4}|\d{2})(?![\d:])")
EXCEL_SERIAL = re.compile(r"[2-6]\d{4}([.,]\d+)?")
ISO_TIME = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?"
# Abbreviations that are one offset wherever they are used. The campus's own zone adds its own.
ZONE_HOURS = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


def normalise_label(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").casefold().split())


def distinct(series: pl.Series) -> list[str]:
    return series.drop_nulls().unique(maintain_order=True).to_list()


def translate(series: pl.Series, meanings: Mapping[str, Any], dtype: Any) -> pl.Series:
    values = pl.Series(list(meanings.values()), dtype=dtype)
    return series.replace_strict(
        pl.Series(list(meanings), dtype=pl.String), values, default=None, return_dtype=dtype
    )


def is_not_applicable(series: pl.Series) -> pl.Series:
    spellings = [text for text in distinct(series) if normalise_label(text) in NOT_APPLICABLE]
    return series.is_in(spellings).fill_null(False)


def to_numbers(series: pl.Series) -> pl.Series:
    """Null where unreadable. 1,234 is read only where the rest of the column shows what its comma means."""
    whole = series.cast(pl.Int64, strict=False)
    if whole.null_count() == series.null_count():
        return whole.cast(pl.Float64)
    readings = {text: _readings(text) for text in distinct(series)}
    marks = {mark for ways in readings.values() if len(ways) == 1 for mark in ways}
    numbers = {}
    for text, ways in readings.items():
        possible = set(ways.values()) if len(marks) != 1 else {ways[mark] for mark in marks & set(ways)}
        numbers[text] = possible.pop() if len(possible) == 1 else None
    return translate(series, numbers, pl.Float64)


def _readings(text: str) -> dict[str, float]:
    """The number under each decimal mark that could have been meant."""
    text = normalise_label(text).replace("\u2212", "-")
    ways = {}
    grouped = GROUPED.fullmatch(text)
    for mark, other in ((".", ","), (",", ".")):
        if NUMBER.fullmatch(text) and other not in text:
            ways[mark] = float(text.replace(mark, "."))
        elif grouped and grouped["mark"] != mark and (grouped["part"] or mark)[0] == mark:
            ways[mark] = float(text.replace(grouped["mark"], "").replace(mark, "."))
    return ways


def to_dates(series: pl.Series, day_first: bool | None = None) -> pl.Series:
    """The day as written; null where unreadable."""
    moments = _moments(distinct(series), day_first, ZoneInfo("UTC"))
    return translate(series, {text: moment.date() for text, moment in moments.items()}, pl.Date)


def to_times(series: pl.Series, zone: str, day_first: bool | None = None) -> pl.Series:
    """The time on the campus's clock; null where unreadable."""
    # Times are mostly distinct, so the spellings that machines write are read in bulk.
    text = pl.col("text").str.replace(" ", "T", literal=True).str.replace(r" ?(Z|UTC)$", "+00:00")
    times = series.to_frame("text").select(
        pl.coalesce(
            text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False),
            text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", time_zone="UTC", strict=False)
            .dt.convert_time_zone(zone)
            .dt.replace_time_zone(None),
        )
    )["text"]
    times = times.set(~series.str.contains(ISO_TIME).fill_null(False), None)
    local = ZoneInfo(zone)
    others = {
        text: moment.astimezone(local).replace(tzinfo=None) if moment.tzinfo else moment
        for text, moment in _moments(distinct(series.filter(times.is_null())), day_first, local).items()
    }
    return times.fill_null(translate(series, others, pl.Datetime("us"))).alias(series.name)


def _moments(texts: list[str], day_first: bool | None, local: ZoneInfo) -> dict[str, datetime]:
    if day_first is None:
        day_first = _is_day_first(texts)
    zones: dict[str | None, Any] = {name: hours * 3600 for name, hours in ZONE_HOURS.items()}
    zones |= {datetime(2024, month, 15, tzinfo=local).tzname(): local for month in (1, 7)}
    zones |= dict.fromkeys(("UTC", "GMT", "Z"), UTC)
    moments = {text: _moment(text, day_first, zones) for text in texts}
    return {text: moment for text, moment in moments.items() if moment and 1900 < moment.year < 2200}


def _is_day_first(texts: list[str]) -> bool:
    found = [match for text in texts if (match := DAY_AND_MONTH.search(text))]
    day_first = [match[0] for match in found if int(match[1]) > 12 >= int(match[3])]
    month_first = [match[0] for match in found if int(match[3]) > 12 >= int(match[1])]
    if day_first and month_first:
        raise InputError(
            f"{day_first[0]} puts the day first and {month_first[0]} the month; write YYYY-MM-DD"
        )
    unclear = [match[0] for match in found if int(match[1]) != int(match[3]) and match[2] != "."]
    if unclear and not day_first and not month_first:
        raise InputError(f"{unclear[0]} could be day/month or month/day; write YYYY-MM-DD")
    return not month_first


def _moment(text: str, day_first: bool, zones: Mapping[str | None, Any]) -> datetime | None:
    if EXCEL_SERIAL.fullmatch(text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    text = re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", unicodedata.normalize("NFKC", text))
    # To dateutil, GMT+3 is three hours behind, as in POSIX; to Google Forms it is ahead.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)", "", text)
    if match := DAY_AND_MONTH.search(text):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        year = match[4] if len(match[4]) == 4 else f"20{match[4]}"
        text = text.replace(match[0], f"{year}-{month}-{day}")
    if (iso := re.search(r"\d{4}[/.-](\d{1,2})[/.-]\d", text)) and int(iso[1]) > 12:
        return None

    def zone_of(name: str | None, offset: int | None) -> Any:
        return zones[name] if name else offset

    try:
        # dateutil fills what is missing from a default; two defaults expose an incomplete date.
        one, other = (
            parser.parse(text, default=default, tzinfos=zone_of)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError, KeyError):
        return None
    return one if one == other else None
