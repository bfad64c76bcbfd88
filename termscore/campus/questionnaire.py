"""items.csv: the questionnaire, and its versions over the terms."""

import hashlib

import polars as pl

from termscore.campus.calendar import with_known_terms
from termscore.campus.columns import YES_OR_NO, folded, numbers, one_of, require, stacked, without_repeats
from termscore.campus.findings import FILE, Findings
from termscore.campus.settings import SCORED_DIMENSIONS
from termscore.campus.tables import ROW, Table, normalise_header

REQUIRED = ("item", "dimension", "low", "high")
OPTIONAL = ("text", "reverse", "indicator", "part", "from_term", "to_term")
DEFINITION = ("dimension", "low", "high", "best", "text", "indicator", "part")
RESPONSE_COLUMNS = ("term", "section", "teacher", "rater", "response", "stage", "submitted_at", "comment")
MOST_OPTIONS = 101
MOST_LEVELS = 3
LEVEL_SEPARATOR = " > "

DIMENSIONS = {name.lower(): name for name in (*SCORED_DIMENSIONS, "overall", "context")}
BEST_END = {text: "low" if is_reversed else "high" for text, is_reversed in YES_OR_NO.items()}
PARTS = {
    "classroom": "classroom",
    "extracurricular": "extracurricular",
    "extra-curricular": "extracurricular",
}


def read_questionnaire(table: Table, calendar: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A row for each term and each item in force in it, numbered from 1 within the term."""
    rows = require(stacked([table], REQUIRED + OPTIONAL), REQUIRED, findings)
    rows = one_of(rows, "dimension", DIMENSIONS, "TE, SS, CF, CR, overall or context", findings)
    rows = one_of(rows, "reverse", BEST_END | {"middle": "middle"}, "yes, no or middle", findings)
    rows = one_of(rows, "part", PARTS, "classroom or extracurricular", findings)
    for column in ("from_term", "to_term"):
        rows = with_known_terms(rows, calendar, findings, column)
    levels = pl.col("indicator").str.replace_all(r"\s*>\s*", LEVEL_SEPARATOR)
    rows = rows.with_columns(
        *(numbers(rows, column, findings, (-1000, 1000), whole=True) for column in ("low", "high")),
        item_key=item_keys(rows["item"]),
        best=pl.col("reverse").fill_null("high"),
        indicator=levels,
    ).with_columns(
        item=pl.col("item").first().over("item_key"),
        indicator=pl.col("indicator").first().over(folded("indicator")),
    )
    rows = _in_force(_possible(rows.drop_nulls(["low", "high"]), findings), calendar, findings)
    return rows.sort("term", "item_key").with_columns(
        item_no=pl.int_range(1, pl.len() + 1, dtype=pl.Int16).over("term"),
        count_options=pl.col("high") - pl.col("low") + 1,
    )


def item_keys(names: pl.Series) -> pl.Series:
    """Items are compared as headers are, since in a table of responses they are headers."""
    keys = {name: normalise_header(name) for name in names.unique()}
    return names.replace_strict(keys, return_dtype=pl.String)


def _possible(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    span = pl.col("high") - pl.col("low")
    levels = pl.col("indicator").str.split(LEVEL_SEPARATOR)
    for is_bad, column, cause in (
        (pl.col("item_key").is_in(RESPONSE_COLUMNS), "item", "'{item}' is the name of a column of responses"),
        (span < 1, "high", "must be above low"),
        (span >= MOST_OPTIONS, "high", f"gives more than {MOST_OPTIONS} options"),
        ((pl.col("best") == "middle") & (span % 2 == 1), "reverse", "the scale has no middle option"),
        (levels.list.len() > MOST_LEVELS, "indicator", f"has more than {MOST_LEVELS} levels"),
        (levels.list.contains(""), "indicator", "has an empty level"),
    ):
        rows = findings.drop(rows, is_bad, column, cause)
    return rows


def _in_force(rows: pl.DataFrame, calendar: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    order = dict(calendar.select("term", "term_index").iter_rows())
    first, last = (
        pl.col(column).replace_strict(order, default=default, return_dtype=pl.Int64)
        for column, default in (("from_term", 0), ("to_term", len(order)))
    )
    rows = findings.drop(rows, last < first, "to_term", "is before from_term")
    rows = without_repeats(rows, ["from_term", "to_term", "item_key"], DEFINITION, "item {item}", findings)
    versions = [_version(row) for row in rows.select("dimension", "low", "high", "best", "text").iter_rows()]
    in_force = (
        rows.with_columns(version=pl.Series(versions, dtype=pl.String))
        .join(calendar.select("term", "term_index"), how="cross")
        .filter(pl.col("term_index").is_between(first, last))
        .sort("term_index", ROW)
    )
    is_first = pl.struct("term", "item_key").is_first_distinct()
    findings.refuse(
        in_force.filter(~is_first).unique(ROW, keep="first"),
        "from_term",
        "two versions of item {item} are in force in {term}; end the earlier one with to_term",
    )
    return in_force.filter(is_first).select("term", "item", "item_key", *DEFINITION, "version", FILE, ROW)


def _version(definition: tuple[object, ...]) -> str:
    return hashlib.sha256(repr(definition).encode()).hexdigest()[:8]
