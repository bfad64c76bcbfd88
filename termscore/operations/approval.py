"""The approval that a campus may require before a record is published."""

from datetime import datetime
from typing import Any

from termscore.campus.operation_settings import OperationSettings, of_run
from termscore.errors import InputError
from termscore.ledger.runs import Run


def terms_to_approve(run: Run) -> list[Any]:
    """A row for each record that the run has drafted, if the campus has approvers."""
    if not of_run(run.field("settings")).approvers:
        return []
    return run.db.execute(
        """
        select
            term, count(*) as count_classes, count(*) filter (where is_hidden) as count_hidden,
            sum(responses) as count_responses, avg(tae) as mean_tae,
            array(
                select distinct meaning from ledger.validation_results as results
                where (results.run_id, results.term) = (%(run)s, releases.term) and not success order by 1
            ) as warnings
        from ledger.releases left join release.class_scores using (release_id)
        where run_id = %(run)s and kind = 'record'
            and not exists (select from ledger.events where events.release_id = releases.release_id)
        group by release_id, term order by release_id
        """,
        {"run": run.run_id},
    ).fetchall()


def decision(run: Run) -> Any:
    return run.db.execute("select * from ledger.approvals where run_id = %s", [run.run_id]).fetchone()


def open_request(run: Run, settings: OperationSettings) -> None:
    run.db.execute(
        "update ledger.runs set approval_expires_at = now() + %s * interval '1 hour' "
        "where run_id = %s and approval_expires_at is null",
        [settings.approval_hours, run.run_id],
    )


def decide(run: Run, approver: str, decided_at: datetime, is_approved: bool) -> None:
    """A run's first decision stands."""
    run.db.execute(
        "insert into ledger.approvals values (%s, %s, %s, %s) on conflict do nothing",
        [run.run_id, approver, decided_at, is_approved],
    )


def require_approval(run: Run) -> None:
    """Part of the publishing step itself, so that no way of starting that step can go round it."""
    terms = ", ".join(row.term for row in terms_to_approve(run))
    if not terms:
        return
    if not (decided := decision(run)):
        approvers = ", ".join(of_run(run.field("settings")).approvers)
        why = (
            "nobody approved it in time"
            if run.field("approval_expires_at")
            else "approval is given in Airflow, so trigger the DAG termscore_semester"
        )
        raise InputError(f"{terms} was not published: it needs the approval of one of {approvers}; {why}.")
    if not decided.is_approved:
        raise InputError(f"{terms} was not published: {decided.approver} rejected it.")
    run.notify(f"Approved by {decided.approver}.")
