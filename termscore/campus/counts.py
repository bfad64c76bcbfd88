"""counts/: how many chose each option."""

import re

import polars as pl

from termscore.campus import feedback
from termscore.campus.columns import numbers, require, stacked, without_repeats
from termscore.campus.findings import FILE, Findings
from termscore.campus.questionnaire import MOST_OPTIONS, item_keys
from termscore.campus.roster import MOST_STUDENTS
from termscore.campus.tables import ROW, Table

REQUIRED = (*feedback.REQUIRED, "item", "n1")
KEY = (*feedback.GROUP, "item_no")
CONTENT = ("item_no", "not_applicable", "counts")


def gather_counts(tables: list[Table], findings: Findings) -> pl.DataFrame:
    """The files as one table, with a list of counts for each row, as long as its file is wide.

    It empties `tables`, so that each column's text is freed as it is read.
    """
    widths = {table.name: _width(table, findings) for table in tables}
    options = [f"n{option}" for option in range(1, max(widths.values(), default=0) + 1)] or ["n1"]
    numeric = [*options, "not_applicable"]
    rows = require(stacked(tables, [*REQUIRED, "stage", *numeric]), ["item"], findings)
    tables.clear()
    for column in numeric:
        rows = rows.with_columns(numbers(rows, column, findings, (0, MOST_STUDENTS), whole=True).fill_null(0))
    return rows.with_columns(
        counts=pl.concat_arr(options).arr.to_list(),
        _width=pl.col(FILE).replace_strict(widths, default=0, return_dtype=pl.Int32),
        _last_used=pl.max_horizontal((pl.col(name) > 0) * place for place, name in enumerate(options, 1)),
    ).drop(options)


def check_counts(rows: pl.DataFrame, questionnaire: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """The rows with `item_no`, each list cut to its item's scale, and each key once."""
    items = questionnaire.select("term", "item_key", "item_no", "count_options")
    rows = rows.with_columns(item_key=item_keys(rows["item"]))
    rows = rows.join(items, on=["term", "item_key"], how="left", maintain_order="left")
    size = pl.col("count_options")
    for is_bad, column, cause in (
        (size.is_null(), "item", "items.csv has no item '{item}' for {term}"),
        (
            pl.col("_width") < size,
            "item",
            "{item} has {count_options} options, but the file stops at n{_width}",
        ),
        (
            pl.col("_last_used") > size,
            "item",
            "n{_last_used} has answers, but {item} has {count_options} options",
        ),
    ):
        rows = findings.drop(rows, is_bad, column, cause)
    if (rows["counts"].list.len() != rows["count_options"]).any():
        rows = rows.with_columns(pl.col("counts").list.head(size))
    subject = "the {rater} count of {item} for section {section}, teacher {teacher} in {term}"
    return without_repeats(rows, [*feedback.ORIGIN, "item_key"], CONTENT, subject, findings)


def add_up(rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each KEY, where a class was rated under several codes, or both by name and with its section."""
    rows = rows.select(*KEY, "not_applicable", "counts", FILE, ROW)
    if rows.select(KEY).hash_rows().n_unique() == rows.height:
        return rows
    is_split = pl.struct(KEY).is_duplicated()
    split = rows.filter(is_split)
    by_option = (
        split.with_columns(_option=pl.int_ranges(pl.col("counts").list.len()))
        .explode("counts", "_option")
        .group_by(*KEY, "_option")
        .agg(pl.col("not_applicable", "counts").sum(), pl.col(FILE, ROW).first())
        .sort("_option")
    )
    summed = by_option.group_by(KEY).agg(pl.col("not_applicable", FILE, ROW).first(), "counts")
    return pl.concat([rows.filter(~is_split), summed.select(rows.columns)])


def _width(table: Table, findings: Findings) -> int:
    options = sorted(int(name[1:]) for name in table.rows.columns if re.fullmatch(r"n\d{1,4}", name))
    if options != list(range(1, len(options) + 1)) or len(options) > MOST_OPTIONS:
        findings.problems.append(
            f"{table.name}: the count columns must run n1, n2, ... without a gap, up to n{MOST_OPTIONS} at most"
        )
    return min(len(options), MOST_OPTIONS)
