"""Brings a database up to this program's format, in one transaction."""

import re
from pathlib import Path
from typing import Any

import psycopg

from termscore.errors import TermscoreError
from termscore.warehouse.dictionary import describe

MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(db: psycopg.Connection[Any]) -> None:
    scripts = {int(path.name.partition("_")[0]): path for path in sorted(MIGRATIONS.glob("*.sql"))}
    if _applied(db) == scripts.keys():
        return
    with db.transaction():
        db.execute("select pg_advisory_xact_lock(hashtext('termscore migrations'))")
        db.execute(
            """
            create schema if not exists ledger;
            create table if not exists ledger.migrations (
                version integer primary key,
                applied_at timestamptz not null default now()
            )
            """
        )
        applied = _applied(db)
        if newer := applied - scripts.keys():
            raise TermscoreError(
                f"The database is in format {max(newer)}, and this termscore knows formats up to "
                f"{max(scripts)}. Upgrade termscore."
            )
        for version in sorted(scripts.keys() - applied):
            db.execute(scripts[version].read_bytes())
            db.execute("insert into ledger.migrations (version) values (%s)", [version])
        describe(db)


def schemas() -> list[str]:
    """The schemas that migrations make. Together they hold all that cannot be rebuilt."""
    scripts = "".join(path.read_text(encoding="utf-8") for path in MIGRATIONS.glob("*.sql"))
    return sorted({"ledger", *re.findall(r"^create schema (?:if not exists )?(\w+)", scripts, re.MULTILINE)})


def _applied(db: psycopg.Connection[Any]) -> set[int]:
    if db.execute("select to_regclass('ledger.migrations')").fetchall()[0][0] is None:
        return set()
    return {version for (version,) in db.execute("select version from ledger.migrations")}
