"""The publish step: one transaction makes all of the run's drafted records current."""

from termscore.ledger.releases import append_event, follow_records, publish_drafts
from termscore.ledger.runs import Run
from termscore.operations.approval import require_approval

KINDS = ("record", "interim")


def publish_record(run: Run) -> None:
    db = run.db
    with db.transaction():
        run.hold_lease()
        require_approval(run)
        drafts = publish_drafts(db, run.run_id, KINDS, run.field("reason"))
        follow_records(db, run.run_id)
        db.execute(
            """
            update ledger.run_terms
            set state = case when run_terms.edition_id = records.edition_id then 'published' else 'superseded' end
            from ledger.current_records as records
            where run_terms.run_id = %s and records.run_id = run_terms.run_id and records.term = run_terms.term
            """,
            [run.run_id],
        )
        dropped = db.execute(
            """
            select term from ledger.current_releases
            where kind = 'interim' and term not in (select term from ledger.run_terms where run_id = %s)
            """,
            [run.run_id],
        )
        for (term,) in dropped.fetchall():
            append_event(db, run.run_id, "withdraw", term, "interim", None, "The term has no sections.")
    if drafts:
        db.execute("analyze ledger.events, ledger.releases")
