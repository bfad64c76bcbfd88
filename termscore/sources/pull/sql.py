"""A query against a student information system, through any SQLAlchemy driver. It is never committed."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import count

import sqlalchemy
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from termscore.campus import limits
from termscore.sources.export import Export
from termscore.sources.pull.http import PullError, Session, Unreachable
from termscore.sources.settings import Api


def fetch(api: Api, secret: str) -> Iterator[Export]:
    try:
        engine = _engine(secret, api)
        with _connect(engine, api) as connection:
            # As written: a colon or percent sign in the query is no placeholder.
            result = connection.execution_options(no_parameters=True).exec_driver_sql(api.query or "")
            names = [[str(name)] for name in result.keys()]  # noqa: SIM118 (a result is not a dict)
            limits.refuse_above(limits.COLUMNS, len(names), "columns", "query")
            records: list[list[object]] = []
            for batch in result.partitions(50_000):
                records += (
                    [
                        float(cell) if isinstance(cell, Decimal) and cell.as_tuple().exponent else cell
                        for cell in row
                    ]
                    for row in batch
                )
                limits.refuse_above(limits.ROWS, len(records), "rows", "query")
    except DBAPIError as error:
        raise PullError(f"the query failed: {_describe(error)}") from None
    except ImportError as error:
        raise PullError(f"the database's driver is not installed: {error.name}") from None
    except (SQLAlchemyError, ValueError) as error:
        raise PullError(
            f"the secret is no SQLAlchemy URL, or the query no SELECT ({type(error).__name__})"
        ) from None
    yield Export.of_records(records, names, "query")


def _engine(secret: str, api: Api) -> sqlalchemy.Engine:
    url = sqlalchemy.make_url(secret)
    arguments: dict[str, object] = {}
    # Airflow spells it postgres.
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername.startswith("postgresql+psycopg"):
        milliseconds = math.ceil(api.deadline_seconds * 1000)
        guards = f"-c default_transaction_read_only=on -c statement_timeout={milliseconds}"
        options = f"{url.query.get('options', '')} {guards}"
        arguments = {"connect_timeout": math.ceil(api.timeout_seconds), "options": options}
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=arguments)


def _connect(engine: sqlalchemy.Engine, api: Api) -> sqlalchemy.Connection:
    clock = Session(api)
    for attempt in count():
        try:
            return engine.connect()
        except DBAPIError as error:
            # Trying a wrong password again can lock the account.
            if any(word in str(error).lower() for word in ("password", "login", "denied")):
                raise
            fault = _describe(error)
        if attempt == api.retries:
            break
        clock.wait(api.wait_seconds * 2**attempt)
    raise Unreachable(f"the query failed: {fault}")


def _describe(error: DBAPIError) -> str:
    """The driver's first line, but for faults in the data, where it quotes a cell."""
    if isinstance(error, sqlalchemy.exc.DataError):
        return type(error.orig).__name__
    return str(error.orig).partition("\n")[0][:200]
