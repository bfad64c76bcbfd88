"""Sums up a run for a person, however far it got."""

from dataclasses import dataclass

from termscore.ledger.runs import Run
from termscore.steps import STEPS

TERMS_NAMED = 4
KIND_NAMES = {
    "record": "the record",
    "interim": "mid-term results and response rates",
    "forecast": "forecasts",
    "steady": "steady scores",
    "assessment": "assessments",
}


@dataclass(frozen=True)
class Outcome:
    status: str
    summary: list[str]
    causes: list[str]
    """Why the run did not succeed. Empty if it did."""


def outcome(run: Run) -> Outcome:
    steps = run.db.execute("select * from ledger.steps where run_id = %s", [run.run_id]).fetchall()
    if refused := [step.error for step in steps if step.status == "refused"]:
        return Outcome("refused", [], refused)
    failures = [f"Step {step.step} failed: {step.error}" for step in steps if step.status == "failed"]
    done = {step.step for step in steps if step.status == "succeeded"}
    if not failures and (left := [name for name in STEPS if name not in done]):
        failures = [f"Step {left[0]} did not finish."]
    blocks = [f"{row.term} is blocked: {row.blocked_because}" for row in run.terms("blocked")]
    status = "failed" if failures else "blocked" if blocks else "succeeded"
    return Outcome(status, _summary(run), failures + blocks)


def _summary(run: Run) -> list[str]:
    def rows(query: str) -> list:
        return run.db.execute(query, [run.run_id]).fetchall()

    published = rows(
        """
        select events.kind, events.action, array_agg(events.term order by event_id) as terms,
            sum((contents #>> '{tables,class_scores,rows}')::integer) as count_classes
        from ledger.events inner join ledger.releases using (release_id)
        where events.run_id = %s and edition_id is not null
        group by events.kind, events.action order by min(event_id)
        """
    )
    lines = [
        f"{'Restated' if row.action == 'restate' else 'Published'} {KIND_NAMES[row.kind]}: {_named(row.terms)}"
        + (f", {row.count_classes:,} classes" if row.count_classes else "")
        for row in published
    ] or ["Nothing new was published."]
    for state in ("open", "upcoming"):
        if terms := [row.term for row in run.terms(state)]:
            lines.append(f"{state.capitalize()}: {_named(terms)}")
    if pending := [row.term for row in run.terms("published") if row.is_pending]:
        lines.append(
            f"Pending: the input of {_named(pending)} has changed since it was published. "
            "It feeds nothing until you run with --restate TERM --reason TEXT."
        )
    warnings = rows(
        """
        select meaning, array_agg(term order by term_index) as terms
        from (
            select distinct meaning, term, term_index
            from ledger.validation_results inner join ledger.run_terms using (run_id, term)
            where run_id = %s and not success and severity = 'warn'
        ) as unmet
        group by meaning order by meaning
        """
    )
    lines += [f"Warning for {_named(row.terms)}. Not met: {row.meaning}" for row in warnings]
    notices = rows("select message from ledger.notices where run_id = %s order by notice_id")
    return lines + [f"Notice: {row.message}" for row in notices]


def _named(terms: list[str]) -> str:
    if len(terms) <= TERMS_NAMED:
        return ", ".join(terms)
    return f"{len(terms)} terms ({terms[0]} ... {terms[-1]})"
