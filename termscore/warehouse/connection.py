"""Connections to the workspace's database, which is started and migrated as needed."""

import os
import re
from functools import cache
from typing import Any

import psycopg
from psycopg import sql
from psycopg.rows import namedtuple_row

from termscore.errors import PassingError, TermscoreError
from termscore.warehouse import server
from termscore.warehouse.migrate import migrate

Connection = psycopg.Connection[Any]

# Compiling a query costs more than it saves on one term's rows.
SESSION_SETTINGS = "set jit = off; set work_mem = '96MB'; set time zone 'UTC'"


def database_url() -> str:
    """The owner's URL, for a database that is up and migrated."""
    named = os.environ.get("TERMSCORE_DATABASE_URL")
    # SQLAlchemy's spelling names a driver, which libpq does not understand.
    return _migrated(re.sub(r"^(postgres\w*)\+\w+:", r"\1:", named) if named else server.start())


def connect() -> Connection:
    """A connection in autocommit mode: group statements with `transaction()`."""
    return _open(database_url())


def scalar(db: Connection, query: Any, parameters: Any = None) -> Any:
    """The first value of the first row, or None."""
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None


def insert(db: Connection, table: str, fields: dict[str, Any]) -> Any:
    """Add one row, and return it as stored."""
    statement = sql.SQL("insert into {} ({}) values ({}) returning *").format(
        sql.Identifier(*table.split(".")),
        sql.SQL(", ").join(map(sql.Identifier, fields)),
        sql.SQL(", ").join(map(sql.Placeholder, fields)),
    )
    return db.execute(statement, fields).fetchone()


@cache
def _migrated(url: str) -> str:
    with _open(url) as db:
        migrate(db)
    return url


def _open(url: str) -> Connection:
    try:
        db = psycopg.connect(url, autocommit=True, row_factory=namedtuple_row, connect_timeout=30)
    except psycopg.ProgrammingError:
        # libpq's message quotes the URL, password and all.
        raise TermscoreError("TERMSCORE_DATABASE_URL is not a postgresql:// URL.") from None
    except psycopg.OperationalError as error:
        raise PassingError(f"The database cannot be reached: {error}") from error
    db.execute(SESSION_SETTINGS)
    return db
