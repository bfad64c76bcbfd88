"""Moves data frames in and out of Postgres in bulk."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import adbc_driver_postgresql
import polars as pl
from adbc_driver_manager import AdbcConnection, AdbcStatement
from psycopg import sql

from termscore.warehouse.connection import SESSION_SETTINGS, Connection, database_url


class Reader(Protocol):
    def __call__(self, query: str, **values: object) -> pl.DataFrame: ...


@contextmanager
def reader() -> Iterator[Reader]:
    """Reads committed rows as a frame. `{name}` in a query stands for that value; cast numerics to float8."""
    # The driver's DB-API layer would import pandas, which costs more than a small run's reading.
    with adbc_driver_postgresql.connect(database_url()) as database, AdbcConnection(database) as db:
        for setting in SESSION_SETTINGS.split(";"):
            with AdbcStatement(db) as statement:
                statement.set_sql_query(setting)
                statement.execute_update()

        def read(query: str, **values: object) -> pl.DataFrame:
            with AdbcStatement(db) as statement:
                statement.set_sql_query(sql.SQL(query).format(**values).as_string())
                return pl.DataFrame(statement.execute_query()[0])

        yield read


def as_csv(frame: pl.DataFrame) -> bytes:
    """The rows as COPY reads them. NaN becomes null, and a list an array."""
    columns = [_as_field(name, dtype) for name, dtype in frame.schema.items()]
    rows = io.BytesIO()
    frame.select(columns).write_csv(rows, include_header=False)
    return rows.getvalue()


def copy_csv(db: Connection, table: str, columns: list[str], rows: bytes) -> None:
    if not rows:
        return
    statement = sql.SQL("copy {} ({}) from stdin (format csv)").format(
        sql.Identifier(*table.split(".")), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with db.cursor().copy(statement) as copy:
        copy.write(rows)


def write_frame(db: Connection, table: str, frame: pl.DataFrame, **constants: object) -> None:
    """Append a frame to a table, with `constants` as further columns."""
    if frame.height:
        rows = frame.with_columns(**{name: pl.lit(value) for name, value in constants.items()})
        copy_csv(db, table, rows.columns, as_csv(rows))


def _as_field(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(name)
    if dtype.is_float():
        return column.fill_nan(None)
    if not isinstance(dtype, pl.List):
        return column
    if dtype.inner == pl.String:
        column = column.list.eval('"' + pl.element().str.replace_all(r'(["\\])', r"\$1") + '"')
    elements = column.cast(pl.List(pl.String)).list.eval(pl.element().fill_null("NULL"))
    return ("{" + elements.list.join(",") + "}").alias(name)
