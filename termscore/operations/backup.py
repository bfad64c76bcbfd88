"""Backups: one file in pg_dump's custom format, holding all that cannot be rebuilt."""

import os
from datetime import UTC, datetime
from pathlib import Path

from psycopg import sql
from psycopg.conninfo import make_conninfo

from termscore.errors import TermscoreError
from termscore.ledger.runs import wait_until_idle
from termscore.tether import run_tethered
from termscore.warehouse.connection import Connection, connect, scalar
from termscore.warehouse.migrate import migrate, schemas
from termscore.warehouse.programs import program
from termscore.workspace import whole_file

# What a workspace can hold before any input has been accepted.
BOOKKEEPING = {f"ledger.{table}" for table in ("migrations", "runs", "steps", "notices", "lease", "logins")}


def back_up(target: Path) -> Path:
    """Writes one consistent moment, even during a run. The file appears only once it is whole."""
    if target.is_dir():
        target /= f"termscore-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.dump"
    if target.exists():
        raise TermscoreError(f"{target} exists, and a backup never replaces a file.")
    try:
        with connect() as db, whole_file(target) as file:
            options = ["--format=custom", "--exclude-table-data=ledger.logins", f"--file={file.name}"]
            _call(db, "pg_dump", *options, *(f"--schema={name}" for name in schemas()))
    except OSError as error:
        raise TermscoreError(f"{target} cannot be written: {error.strerror}") from error
    return target


def restore(source: Path) -> None:
    """Fills an empty workspace, and brings it up to this program's format. If that fails it is left empty."""
    contents = run_tethered([str(program("pg_restore")), "--list", str(source.absolute())])
    if "TABLE DATA ledger migrations" not in contents.stdout:
        raise TermscoreError(f"{source} is not a termscore backup. {contents.stderr}".strip())
    with connect() as db:
        wait_until_idle(db)
        if _holds_data(db):
            raise TermscoreError(
                "This workspace holds data, and a restore never replaces any. Set TERMSCORE_HOME, "
                "and TERMSCORE_DATABASE_URL if you use it, to an empty one."
            )
        _drop_schemas(db)
        _call(db, "pg_restore", "--single-transaction", str(source.absolute()))
        try:
            migrate(db)
        except Exception:
            _drop_schemas(db)
            raise
        db.execute("analyze")


def _holds_data(db: Connection) -> bool:
    tables = db.execute("select schemaname, tablename from pg_tables where schemaname = any(%s)", [schemas()])
    return any(
        scalar(db, sql.SQL("select exists (select from {})").format(sql.Identifier(*table)))
        for table in tables.fetchall()
        if ".".join(table) not in BOOKKEEPING
    )


def _drop_schemas(db: Connection) -> None:
    names = sql.SQL(", ").join(map(sql.Identifier, schemas()))
    db.execute(sql.SQL("drop schema if exists {} cascade").format(names))


def _call(db: Connection, name: str, *arguments: str) -> None:
    # Owners and grants name roles that another server may not have. The password stays off the command line.
    options = ["--no-owner", "--no-privileges", f"--dbname={make_conninfo(**db.info.get_parameters())}"]
    done = run_tethered(
        [str(program(name)), *options, *arguments], env={**os.environ, "PGPASSWORD": db.info.password}
    )
    if done.returncode:
        # Only the first line: those after it can quote a row.
        raise TermscoreError(f"{name} failed: {done.stderr.partition(chr(10))[0]}")
