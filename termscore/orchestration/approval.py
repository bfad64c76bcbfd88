"""Puts a run's drafted records before the campus's approvers, in Airflow's Required Actions."""

import re
from datetime import timedelta
from typing import Any

from airflow.providers.standard.operators.hitl import request_input

from termscore.campus.operation_settings import of_run
from termscore.ledger.runs import Run
from termscore.operations import approval
from termscore.orchestration.wiring import notifiers
from termscore.warehouse.connection import connect

APPROVE, REJECT = "Approve", "Reject"


def ask(run_id: int) -> None:
    """Records the answer. It is the publishing step that refuses to go on without an approval."""
    with connect() as db:
        run = Run(db, run_id)
        terms = approval.terms_to_approve(run)
        if not terms or approval.decision(run):
            return
        settings = of_run(run.field("settings"))
        approval.open_request(run, settings)
        # There is no default answer, so a timeout cannot approve.
        answer = request_input(
            subject=f"Publish the record of run {run_id}?",
            options=[APPROVE, REJECT],
            body="\n\n".join(map(_described, terms)),
            assigned_users=[{"id": name, "name": name} for name in settings.approvers],
            timeout=timedelta(hours=settings.approval_hours),
            notifiers=notifiers(),
        )
        if user := answer["responded_by_user"]:
            approval.decide(run, user["name"], answer["responded_at"], answer["chosen_options"] == [APPROVE])


def _described(term: Any) -> str:
    name = re.sub(r"(\W)", r"\\\1", term.term)  # it is shown as Markdown
    lines = [
        f"**{name}**: {term.count_classes:,} classes, {term.count_hidden:,} of them hidden; "
        f"{term.count_responses:,} responses; mean TAE {term.mean_tae or float('nan'):.2f}.",
        *(f"- Not met: {warning}" for warning in term.warnings),
    ]
    return "\n".join(lines)
