"""Runs, and the lease that lets one at a time change the workspace."""

import sys
import time
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termscore.errors import TermscoreError
from termscore.ledger.releases import discard_drafts
from termscore.warehouse.connection import Connection, insert, scalar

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

    def has_lease(self) -> bool:
        """Within a transaction, the lease stays where it is until that ends."""
        return scalar(self.db, "select run_id from ledger.lease for share") == self.run_id

    def hold_lease(self) -> None:
        if not self.has_lease():
            raise TermscoreError(f"Run {self.run_id} was overtaken by a later run, and has stopped.")

    def mark_busy(self) -> None:
        """Keep other runs waiting for as long as this connection lives."""
        self.db.execute(f"{NOTICE_LOST_CLIENT}; select pg_advisory_lock_shared({BUSY})")


@dataclass(frozen=True)
class Request:
    """What a run is asked for, beyond its campus. The names are those of `ledger.runs`."""

    kind: str = "semester"
    named_term: str | None = None
    restated_term: str | None = None
    overridden_term: str | None = None
    overridden_by: str | None = None
    reason: str | None = None

    def __post_init__(self) -> None:
        has_reason, has_name = (bool(text and text.strip()) for text in (self.reason, self.overridden_by))
        if bool(self.overridden_term) != has_name or (has_name and not has_reason):
            raise TermscoreError(
                "An override takes a term, a name and a reason: --override TERM --by NAME --reason TEXT."
            )
        if bool(self.restated_term or self.overridden_term) != has_reason:
            raise TermscoreError(
                "A restatement takes both a term and a reason: --restate TERM --reason TEXT."
            )


def begin_run(db: Connection, campus: Path, request: Request = Request()) -> Run:
    """Take the lease. A run that is at work is waited for; one that has died holds nothing.

    One that is between two Airflow tasks looks dead, so it is overtaken, and stops at its next step.
    """
    wait_until_idle(db)
    try:
        with db.transaction():
            # A new run would discard the very drafts that someone is judging.
            if until := approval_awaited_until(db):
                raise TermscoreError(
                    f"A run is waiting for approval, until {until:%Y-%m-%d %H:%M} UTC. Answer it in Airflow first."
                )
            run_id = insert_run(db, request, campus)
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


def insert_run(db: Connection, request: Request, campus: Path | None = None) -> int:
    fields = asdict(request) | {
        "campus": campus and str(campus.absolute()),
        "code_version": version("termscore"),
    }
    return insert(db, "ledger.runs", fields).run_id


def approval_awaited_until(db: Connection) -> datetime | None:
    """When the open request for approval lapses, if there is one."""
    return scalar(
        db,
        """
        select approval_expires_at from ledger.runs inner join ledger.lease using (run_id)
        where status = 'running' and approval_expires_at > now() and run_id not in (select run_id from ledger.approvals)
        """,
    )


def last_run(db: Connection) -> Any:
    return db.execute(
        "select * from ledger.runs where kind <> 'scratch' order by run_id desc limit 1"
    ).fetchone()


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
