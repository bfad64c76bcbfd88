"""How a workspace stands, and what in it needs a person."""

from dataclasses import dataclass
from typing import Any

from termscore.ledger.runs import BUSY, Run, approval_awaited_until, last_run
from termscore.steps.outcome import outcome
from termscore.warehouse.connection import Connection, connect, scalar

# Longer than any pause between two of Airflow's tasks, retries included.
QUIET = "1 hour"


@dataclass(frozen=True)
class Status:
    terms: list[Any]
    last_run: str
    attention: list[str]


def status() -> Status:
    with connect() as db:
        terms = db.execute(
            "select *, current_date - release_on as days_late from scores.terms order by term_index"
        ).fetchall()
        attention = [line for term in terms for line in _about_term(term)]
        attention += [
            f"Appeal {row.appeal} is upheld: restate {row.term} to exclude the class."
            if row.status == "upheld"
            else f"Appeal {row.appeal} ({row.term}) awaits a decision."
            for row in db.execute("select * from audit.appeals where not is_settled order by appeal")
        ]
        last = last_run(db)
        if not last:
            return Status(terms, "none yet", attention)
        state = last.status
        if until := approval_awaited_until(db):
            state = "waiting for approval"
            attention.append(f"Approve or reject run {last.run_id} in Airflow by {until:%Y-%m-%d %H:%M} UTC.")
        elif state == "running" and not _is_at_work(db):
            state = "not at work: stopped, or between two Airflow tasks"
            if _is_long_quiet(db, last):
                attention.append(f"Run {last.run_id} stopped before it finished. Run again.")
        elif state == "abandoned":
            attention.append(f"Run {last.run_id} stopped before it finished. Run again.")
        elif state in ("failed", "refused"):
            attention += [cause for cause in outcome(Run(db, last.run_id)).causes if cause not in attention]
    return Status(terms, f"{last.run_id}, started {last.started_at:%Y-%m-%d %H:%M} UTC, {state}", attention)


def _about_term(term: Any) -> list[str]:
    if term.blocked_because:
        return [f"{term.term} is blocked: {term.blocked_because}"]
    if term.is_pending:
        return [f"{term.term} has pending data, which feeds nothing until you restate the term."]
    if term.state == "open" and term.days_late > 0:
        return [f"{term.term} was due on {term.release_on}, and is not published."]
    return []


def _is_at_work(db: Connection) -> bool:
    with db.transaction():
        return not scalar(db, f"select pg_try_advisory_xact_lock({BUSY})")


def _is_long_quiet(db: Connection, last: Any) -> bool:
    return scalar(
        db,
        """
        select now() - greatest(%s, max(started_at), max(finished_at)) > %s::interval
        from ledger.steps where run_id = %s
        """,
        [last.started_at, QUIET, last.run_id],
    )
