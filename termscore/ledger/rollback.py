"""Points readers back at another of a term's records. Every release stays, so a rollback can be undone."""

from typing import Any

from termscore.errors import TermscoreError
from termscore.ledger.releases import append_event, find_record, follow_records, previous_record
from termscore.ledger.runs import wait_until_idle
from termscore.ledger.verify import altered
from termscore.warehouse.connection import connect


def roll_back(name: str, reason: str, by: str | None) -> Any:
    """To the numbered record, or given a term, to the record before its current one."""
    with connect() as db:
        wait_until_idle(db)
        record = find_record(db, name)
        if record.is_current and name.strip() == str(record.release_id):
            raise TermscoreError(
                f"Release {record.release_id} is the current record of {record.term} already."
            )
        target = previous_record(db, record) if record.is_current else record
        if target is None:
            raise TermscoreError(f"{record.term} has no earlier record. To correct it, restate the term.")
        if faults := altered([target]):
            raise TermscoreError("\n  ".join(["That release does not match its hashes:", *faults]))
        with db.transaction():
            # A run that is between two Airflow tasks drafted its terms on the record that is now replaced.
            if db.execute(
                "update ledger.runs set status = 'abandoned' where status = 'running' and kind <> 'scratch'"
            ).rowcount:
                db.execute("update ledger.lease set run_id = 0")
            append_event(db, None, "rollback", target.term, "record", target.release_id, reason, by)
            follow_records(db, None)
    return target
