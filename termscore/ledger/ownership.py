"""Keeps one university's history from mixing with another's, or with the demo's, in a workspace."""

import shutil

from psycopg import sql

from termscore.campus.validator import Campus
from termscore.errors import InputError
from termscore.ledger.runs import Run
from termscore.warehouse.connection import scalar
from termscore.workspace import home

KEPT_WHEN_CLEARED = ("migrations", "runs", "steps", "lease", "logins")


def claim_workspace(run: Run, campus: Campus, hashes: dict[str, str]) -> None:
    """Real data takes the place of simulated data. Anything else that does not belong is refused."""
    db = run.db
    kinds = {
        row.kind for row in db.execute("select kind from ledger.deliveries join ledger.runs using (run_id)")
    }
    known = {row.sha256 for row in db.execute("select sha256 from ledger.files")}
    shared = [path.lower() for path, sha256 in hashes.items() if sha256 in known]
    elsewhere = (
        f"Set TERMSCORE_HOME (now {home()}), and TERMSCORE_DATABASE_URL if you use it, to a place of its own."
    )
    if run.field("kind") == "demo" and kinds - {"demo"}:
        raise InputError(f"This workspace holds real data, so the demo cannot run in it. {elsewhere}")
    if kinds == {"demo"} and not any(path.startswith(("counts", "responses")) for path in shared):
        _clear(run)
        run.notify("The demo's simulated data was cleared from this workspace, to make way for this campus.")
    elif not shared and scalar(db, "select count(*) from ledger.current_records"):
        teachers = campus.teachers["teacher"].to_list()
        if not scalar(db, "select count(*) from ledger.teachers where teacher = any(%s)", [teachers]):
            raise InputError(
                f"This workspace holds another campus: they share no teacher and no file. {elsewhere}"
            )


def _clear(run: Run) -> None:
    db = run.db
    tables = [
        sql.Identifier(*row)
        for row in db.execute(
            "select schemaname, tablename from pg_tables "
            "where schemaname in ('raw', 'ledger', 'release', 'comments') "
            "and not (schemaname = 'ledger' and tablename = any(%s))",
            [list(KEPT_WHEN_CLEARED)],
        ).fetchall()
    ]
    with db.transaction():
        run.hold_lease()
        for table in tables:
            db.execute(sql.SQL("alter table {} disable trigger user").format(table))
        db.execute(sql.SQL("truncate {}").format(sql.SQL(", ").join(tables)))
        for table in tables:
            db.execute(sql.SQL("alter table {} enable trigger user").format(table))
    for name in ("audit", "reports"):
        shutil.rmtree(home() / name, ignore_errors=True)
