"""Closes a run, however far it got, and files its audit report."""

from dataclasses import replace

from termscore.audit.archive import file_report, write_report
from termscore.ledger.runs import Run
from termscore.steps.outcome import Outcome, outcome
from termscore.warehouse.connection import connect


def finish(run_id: int) -> Outcome:
    with connect() as db:
        result = outcome(Run(db, run_id))
        db.execute(
            "update ledger.runs set status = %s, finished_at = now() where run_id = %s and status = 'running'",
            [result.status, run_id],
        )
        # A run that was killed could not file its own.
        unreported = db.execute(
            "select run_id from ledger.runs where not is_reported and kind <> 'scratch' and run_id <= %s order by 1",
            [run_id],
        ).fetchall()
        for row in unreported:
            run = Run(db, row.run_id)
            told = result if row.run_id == run_id else outcome(run)
            file_report(run, told.summary, told.causes)
        page = write_report(db, run_id)
    return replace(result, summary=[*result.summary, f"Audit report: {page}"])
