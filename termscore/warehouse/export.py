"""Writes a published view to a file."""

from typing import BinaryIO

from psycopg import sql

from termscore.errors import TermscoreError
from termscore.warehouse.connection import connect

# A spreadsheet would run text that starts with one of these.
FORMULA_START = r"^[=+\-@\t\r]"


def write_csv(view: str, output: BinaryIO) -> None:
    with connect() as db:
        views = [
            row[0]
            for row in db.execute("select viewname from pg_views where schemaname = 'scores' order by 1")
        ]
        name = view.lower().removeprefix("scores.")
        if name not in views:
            raise TermscoreError(f"There is no view '{view}'. Choose from: {', '.join(views)}.")
        columns = db.execute(
            "select column_name, data_type from information_schema.columns "
            "where table_schema = 'scores' and table_name = %s order by ordinal_position",
            [name],
        ).fetchall()
        statement = sql.SQL("copy (select {} from {}) to stdout (format csv, header)").format(
            sql.SQL(", ").join(_exported(*column) for column in columns), sql.Identifier("scores", name)
        )
        with db.cursor().copy(statement) as copy:
            for chunk in copy:
                output.write(chunk)


def _exported(column: str, data_type: str) -> sql.Composable:
    templates = {
        "text": "case when {0} ~ {1} then '''' || {0} else {0} end as {0}",
        "boolean": "{0}::text as {0}",
    }
    return sql.SQL(templates.get(data_type, "{0}")).format(sql.Identifier(column), FORMULA_START)
