"""Runs, and the lease that lets one at a time change the workspace."""

import sys
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termscore.errors import TermscoreError
from termscore.ledger.releases import discard_drafts
from termscore.warehouse.connection import Connection, scalar

if TYPE_CHECKING:
    from termscore.campus.settings import Settings

BUSY = "hashtext('termscore run')"
LONGEST_WAIT_SECONDS = 1800
# Left alone, a server holds the locks of a killed client to the end of its query, and of a vanished one for hours.
NOTICE_LOST_CLIENT = (
    "set client_connection_check_interval = '1s'; "
    "set tcp_keepalives_idle = 60; set tcp_keepalives_interval = 10; set tcp_keepalives_count = 6"
)


@dataclass(frozen=True)
class Run:
    db: Connection
    run_id: int

    def field(self, name: str) -> Any:
        return getattr(
            self.db.execute("select * from ledger.runs where run_id = %s", [self.run_id]).fetchone(), name
        )

    def settings(self) -> "Settings":
        """campus.yml as `load` read it."""
        from termscore.campus.settings import Settings

        return Settings.model_validate(self.field("settings"))

    def terms(self, *states: str) -> list:
        """The manifest's rows in those states, in order, each with its `delivery_id` and `policy`."""
        return self.db.execute(
            """
            select run_terms.*, editions.delivery_id, editions.policy
            from ledger.run_terms inner join ledger.editions using (edition_id)
            where run_id = %s and state = any(%s)
            order by term_index
            """,
            [self.run_id, list(states)],
        ).fetchall()

    def notify(self, *messages: str) -> None:
        """Add notices to the run's summary. A step that is retried does not repeat them."""
        self.db.execute(
            """
            insert into ledger.notices (run_id, message)
            select %(run)s, message from unnest(%(messages)s::text[]) as message
            where message not in (select message from ledger.notices where run_id = %(run)s)
            """,
            {"run": self.run_id, "messages": list(messages)},
        )

    def hold_lease(self) -> None:
        """Within a transaction, the lease stays this run's until that ends."""
        if scalar(self.db, "select run_id from ledger.lease for share") != self.run_id:
            raise TermscoreError(f"Run {self.run_id} was overtaken by a later run, and has stopped.")

    def mark_busy(self) -> None:
        """Keep other runs waiting for as long as this connection lives."""
        self.db.execute(f"{NOTICE_LOST_CLIENT}; select pg_advisory_lock_shared({BUSY})")


def begin_run(
    db: Connection,
    campus: Path,
    kind: str = "semester",
    restate: str | None = None,
    reason: str | None = None,
    term: str | None = None,
) -> Run:
    """Take the lease. A run that is at work is waited for; one that has died holds nothing.

    One that is between two Airflow tasks looks dead, so it is overtaken, and stops at its next step.
    """
    if bool(restate) != bool(reason and reason.strip()):
        raise TermscoreError("A restatement takes both a term and a reason: --restate TERM --reason TEXT.")
    wait_until_idle(db)
    try:
        with db.transaction():
            run_id = scalar(
                db,
                """
                insert into ledger.runs (kind, campus, code_version, restated_term, reason, named_term)
                values (%s, %s, %s, %s, %s, %s) returning run_id
                """,
                [kind, str(campus.absolute()), version("termscore"), restate, reason, term],
            )
            db.execute(
                "insert into ledger.lease (run_id) values (%s) "
                "on conflict (is_only_row) do update set run_id = excluded.run_id",
                [run_id],
            )
            db.execute(
                "update ledger.runs set status = 'abandoned' where status = 'running' and run_id < %s",
                [run_id],
            )
            discard_drafts(db)
        run = Run(db, run_id)
        run.mark_busy()
    finally:
        db.execute(f"select pg_advisory_unlock({BUSY})")
    return run


def last_run(db: Connection) -> Any:
    """The row of the run that holds the lease, or None."""
    return db.execute("select runs.* from ledger.runs inner join ledger.lease using (run_id)").fetchone()


def wait_until_idle(db: Connection) -> None:
    """Returns with the workspace locked to this connection."""
    # Polled: a queued request would keep the working run's own next step from taking its share of the lock.
    for waited in range(LONGEST_WAIT_SECONDS):
        if scalar(db, f"select pg_try_advisory_lock({BUSY})"):
            return
        if waited == 1:
            print("Another run is at work in this workspace; waiting for it to end.", file=sys.stderr)
        time.sleep(1)
    raise TermscoreError("Another run is still at work in this workspace. Try again when it has ended.")
