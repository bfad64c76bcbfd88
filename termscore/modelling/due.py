"""Which model output a run owes, and the one transaction that publishes it."""

from dataclasses import dataclass
from typing import Any

from termscore.ledger.releases import append_event, discard_drafts, publish_drafts
from termscore.modelling.plan import Plan
from termscore.warehouse.connection import scalar
from termscore_ml.schedule import Task

KINDS = ("forecast", "steady", "assessment")


@dataclass(frozen=True)
class Due:
    plan: Plan
    terms: dict[str, list[Any]]
    """For each kind, the manifest's rows that need a new release."""
    tasks: list[Task]
    """Those whose models have not been judged."""
    withdrawn: list[str]
    """Terms that have a forecast, and no longer any sections."""

    @classmethod
    def of(cls, plan: Plan) -> "Due":
        db = plan.run.db
        discard_drafts(db, KINDS)
        releases = db.execute(
            """
            select releases.*, release_id in (select release_id from ledger.current_releases) as is_current
            from ledger.releases where kind = any(%s) order by release_id
            """,
            [list(KINDS)],
        ).fetchall()
        current = {(release.term, release.kind): release for release in releases if release.is_current}
        released = {(release.edition_id, release.kind) for release in releases}

        # A forecast follows its inputs while its term is upcoming, and is frozen from then on.
        inputs = plan.inputs_hash("forecast")
        made = {
            term
            for (term, kind), r in current.items()
            if kind == "forecast" and r.details["inputs"] == inputs
        }
        terms = {
            "forecast": [term for term in plan.upcoming if term.term not in made],
            "steady": [],
            "assessment": [],
        }
        listed = {term.term for term in plan.run.terms("upcoming", "open", "due", "published", "blocked")}
        withdrawn = [term for term, kind in current if kind == "forecast" and term not in listed]

        # The rest are made once for an edition.
        assessed = [t for t in plan.published if t is plan.published[-1] or (t.term, "assessment") in current]
        for kind, owed in (
            ("steady", plan.published),
            ("assessment", filter(plan.has_overall_item, assessed)),
        ):
            terms[kind] = [term for term in owed if (term.edition_id, kind) not in released]

        last_judged = (
            "select inputs_hash from ledger.model_verdicts where task = %s order by run_id desc limit 1"
        )
        tasks = [task for task in plan.tasks() if scalar(db, last_judged, [task]) != plan.inputs_hash(task)]
        return cls(plan, terms, tasks, withdrawn)

    @property
    def needs_models(self) -> bool:
        return bool((self.plan.published or self.plan.upcoming) and (self.tasks or any(self.terms.values())))

    def publish(self, verdicts: list[dict[str, Any]]) -> None:
        run, db = self.plan.run, self.plan.run.db
        with db.transaction(), db.cursor() as cursor:
            run.hold_lease()
            publish_drafts(db, run.run_id, KINDS)
            for term in self.withdrawn:
                append_event(db, run.run_id, "withdraw", term, "forecast", None, "The term has no sections.")
            cursor.executemany(
                """
                insert into ledger.model_verdicts
                    (run_id, task, model, inputs_hash, model_id, model_version, is_chosen, reason, card)
                values (%(run_id)s, %(task)s, %(model)s, %(inputs_hash)s, %(model_id)s, %(model_version)s,
                    %(is_chosen)s, %(reason)s, %(card)s)
                """,
                verdicts,
            )
