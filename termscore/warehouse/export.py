"""Writes a published view as CSV, Parquet or xlsx."""

from collections.abc import Callable
from typing import BinaryIO

from psycopg import sql

from termscore.campus.names import fold
from termscore.errors import TermscoreError
from termscore.warehouse.connection import Connection, connect, scalar

# A spreadsheet would run CSV text that starts with one of these.
FORMULA_START = r"^[=+\-@\t\r]"
SHEET_ROWS = 1_048_575

AS_CSV = {"text": "case when {0} ~ {1} then '''' || {0} else {0} end", "boolean": "{0}::text"}
AS_CELL = {
    "ARRAY": "array_to_string({0}, ', ')",
    "jsonb": "{0}::text",
    "timestamp with time zone": "{0}::timestamp",
}
AS_ARROW = {"jsonb": "{0}::text"}


def export(view: str, file_format: str, term: str | None, output: BinaryIO) -> None:
    if file_format not in FORMATS:
        raise TermscoreError(f"There is no format '{file_format}'. Choose from: {', '.join(FORMATS)}.")
    write, casts = FORMATS[file_format]
    with connect() as db:
        write(db, _query(db, view, term, casts), output)


def _query(db: Connection, view: str, term: str | None, casts: dict[str, str]) -> sql.Composed:
    views = [
        row[0] for row in db.execute("select viewname from pg_views where schemaname = 'scores' order by 1")
    ]
    name = view.lower().removeprefix("scores.")
    if name not in views:
        raise TermscoreError(f"There is no view '{view}'. Choose from: {', '.join(views)}.")
    types = dict(
        db.execute(
            "select column_name, data_type from information_schema.columns "
            "where table_schema = 'scores' and table_name = %s order by ordinal_position",
            [name],
        ).fetchall()
    )
    columns = (
        sql.SQL(casts.get(kind, "{0}") + " as {0}").format(sql.Identifier(column), FORMULA_START)
        for column, kind in types.items()
    )
    query = sql.SQL("select {} from {}").format(sql.SQL(", ").join(columns), sql.Identifier("scores", name))
    if term is None:
        return query
    terms = {fold(row.term): row.term for row in db.execute("select term from scores.terms")}
    if "term" not in types or fold(term) not in terms:
        raise TermscoreError(f"{name} has no term {term}.")
    return query + sql.SQL(" where term = {}").format(terms[fold(term)])


def _csv(db: Connection, query: sql.Composed, output: BinaryIO) -> None:
    with db.cursor().copy(sql.SQL("copy ({}) to stdout (format csv, header)").format(query)) as copy:
        output.writelines(copy)


def _parquet(db: Connection, query: sql.Composed, output: BinaryIO) -> None:
    from termscore.warehouse.frames import reader

    with reader() as read:
        read("{rows}", rows=query).write_parquet(output)


def _xlsx(db: Connection, query: sql.Composed, output: BinaryIO) -> None:
    from xlsxwriter import Workbook

    if (count := scalar(db, sql.SQL("select count(*) from ({}) as counted").format(query))) > SHEET_ROWS:
        raise TermscoreError(
            f"{count:,} rows are more than a worksheet holds. Give --term, or another format."
        )
    with Workbook(output, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet, rows = workbook.add_worksheet(), db.execute(query)
        # Left alone, it would take some text for a formula or a link.
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell))
        sheet.write_row(
            0, 0, [column.name for column in rows.description or []], workbook.add_format({"bold": True})
        )
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)


FORMATS: dict[str, tuple[Callable[[Connection, sql.Composed, BinaryIO], None], dict[str, str]]] = {
    "csv": (_csv, AS_CSV),
    "parquet": (_parquet, AS_ARROW),
    "xlsx": (_xlsx, AS_CELL),
}
