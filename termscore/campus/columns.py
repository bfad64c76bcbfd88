"""Checks and conversions that every table's columns share."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from termscore.campus.findings import FILE, Findings
from termscore.campus.names import fold
from termscore.campus.tables import ROW, Table
from termscore.campus.values import is_not_applicable, to_numbers

YES_OR_NO = {
    **dict.fromkeys(["yes", "y", "true", "t", "1", "1.0", "x"], True),
    **dict.fromkeys(["no", "n", "false", "f", "0", "0.0"], False),
}


def folded(column: str | pl.Expr) -> pl.Expr:
    """An id as it is compared: letter case and spacing do not count."""
    text = pl.col(column) if isinstance(column, str) else column
    return text.str.to_lowercase().str.replace_all(r"\s+", " ")


def by_distinct(rows: pl.DataFrame, column: str, change: pl.Expr) -> pl.Expr:
    """A column changed by way of its distinct values, which are few."""
    distinct = rows.select(pl.col(column).unique().drop_nulls())
    changed = distinct.select(change).to_series()
    return pl.col(column).replace_strict(distinct[column], changed, default=None, return_dtype=pl.String)


def stacked(tables: Sequence[Table], columns: Collection[str]) -> pl.DataFrame:
    """The tables as one, with just these columns, empty where a file lacks one. No other column is kept."""
    names = list(dict.fromkeys(columns))
    empty = pl.DataFrame(schema={**dict.fromkeys(names, pl.String), FILE: pl.String, ROW: pl.Int64})
    parts = [
        table.rows[[name for name in table.rows.columns if name in empty]].with_columns(
            pl.lit(table.name).alias(FILE)
        )
        for table in tables
    ]
    return pl.concat([empty, *parts], how="diagonal", rechunk=True)


def require(rows: pl.DataFrame, columns: Collection[str], findings: Findings) -> pl.DataFrame:
    for column in columns:
        rows = findings.drop(rows, pl.col(column).is_null(), column, "is empty")
    return rows


def one_of(
    rows: pl.DataFrame, column: str, spellings: Mapping[str, object], expected: str, findings: Findings
) -> pl.DataFrame:
    """Replace each cell by what its folded spelling stands for. Rows with another spelling are refused."""
    meanings = {text: spellings.get(fold(text)) for text in rows[column].drop_nulls().unique()}
    unknown = [text for text, meaning in meanings.items() if meaning is None]
    if unknown:
        rows = findings.drop(rows, pl.col(column).is_in(unknown), column, f"'{{{column}}}' is not {expected}")
    if all(text == meaning for text, meaning in meanings.items()):
        return rows
    return rows.with_columns(pl.col(column).replace_strict(meanings, default=None, return_dtype=pl.String))


def numbers(
    rows: pl.DataFrame,
    column: str,
    findings: Findings,
    between: tuple[float, float] = (-1e12, 1e12),
    whole: bool = False,
) -> pl.Series:
    """The column as numbers. A refused cell becomes null, so that its row raises no further problems."""
    cells = rows[column]
    if whole:
        plain = cells.cast(pl.Int32, strict=False)
        if plain.null_count() == cells.null_count() and plain.is_between(*between).all():
            return plain
    values = to_numbers(cells.str.strip_suffix("%") if not whole else cells).alias(column)
    is_good = values.is_between(*between) & (values == values.floor() if whole else True)
    is_bad = cells.is_not_null() & ~is_good.fill_null(False)
    if is_bad.any():
        kind = f"a whole number from {between[0]:,} to {between[1]:,}" if whole else "a number"
        bad = rows.filter(is_bad & ~is_not_applicable(cells).fill_null(False))
        findings.refuse(bad.with_columns(_cell=pl.col(column)), column, f"'{{_cell}}' is not {kind}")
        values = values.set(is_bad, None)
    return values.cast(pl.Int32) if whole else values


def without_repeats(
    rows: pl.DataFrame, key: Sequence[str], values: Sequence[str], subject: str, findings: Findings
) -> pl.DataFrame:
    """One row for each key. A repeat is a notice, and a row that disagrees with an earlier one a problem."""
    # Hashing first spares the common case, a table with no repeats, from grouping on text.
    if rows.select(key).hash_rows().n_unique() == rows.height:
        return rows
    marked = rows.with_columns(
        _is_first=pl.struct(key).is_first_distinct(),
        _is_new=pl.struct(*key, *values).is_first_distinct(),
        _first_file=pl.col(FILE).first().over(key),
        _first_row=pl.col(ROW).first().over(key),
    )
    findings.note(marked.filter(~pl.col("_is_new")), "repeats {_first_file}, row {_first_row}; counted once")
    findings.refuse(
        marked.filter(pl.col("_is_new") & ~pl.col("_is_first")),
        key[-1].strip("_").removesuffix("_key"),
        f"{subject} disagrees with {{_first_file}}, row {{_first_row}}",
    )
    return marked.filter("_is_first").select(rows.columns)
