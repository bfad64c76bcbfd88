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


def read_counts(table: Table, findings: Findings) -> pl.DataFrame:
    """A list of counts for each row, as long as the file is wide."""
    width = _width(table, findings)
    options = [f"n{option}" for option in range(1, max(width, 1) + 1)]
    numeric = [*options, "not_applicable"]
    rows = require(stacked([table], [*REQUIRED, "stage", *numeric]), ["item"], findings)
    rows = rows.with_columns(
        numbers(rows, column, findings, (0, MOST_STUDENTS), whole=True).fill_null(0) for column in numeric
    )
    return rows.with_columns(counts=pl.concat_arr(options).arr.to_list()).drop(options)


def check_counts(rows: pl.DataFrame, questionnaire: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A term's rows with `item_no`, each list cut to its item's scale, and each key once."""
    items = questionnaire.select("item_key", "item_no", "count_options")
    named = rows.select(pl.col("item").unique())
    named = named.with_columns(item_key=item_keys(named["item"])).join(items, on="item_key")
    rows = rows.join(named, on="item", how="left", maintain_order="left")
    size = pl.col("count_options")
    rows = findings.drop(rows, size.is_null(), "item", "items.csv has no item '{item}' for {term}")
    if (rows["counts"].list.len() != rows["count_options"]).any():
        rows = _cut_to_scale(rows, findings)
    subject = "the {rater} count of {item} for section {section}, teacher {teacher} in {term}"
    return without_repeats(rows, [*feedback.ORIGIN, "item_key"], CONTENT, subject, findings)


def _cut_to_scale(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    counts, size = pl.col("counts").list, pl.col("count_options")
    last_used = counts.eval((pl.element() > 0) * pl.int_range(1, pl.len() + 1)).list.max()
    rows = rows.with_columns(_width=counts.len(), _last_used=last_used)
    for is_bad, cause in (
        (pl.col("_width") < size, "{item} has {count_options} options, but the file stops at n{_width}"),
        (pl.col("_last_used") > size, "n{_last_used} has answers, but {item} has {count_options} options"),
    ):
        rows = findings.drop(rows, is_bad, "item", cause)
    return rows.with_columns(counts.head(size))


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
