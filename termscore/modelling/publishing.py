"""Judges the trained models, and drafts the releases that are due."""

from typing import Any

import numpy as np
import polars as pl
from psycopg.types.json import Jsonb

from termscore.ledger.hashing import digest
from termscore.ledger.releases import DECIMALS, seal, start_draft
from termscore.modelling import store
from termscore.modelling.due import Due
from termscore.modelling.panels import read_panel
from termscore.modelling.plan import Plan
from termscore.modelling.training import first_to_predict
from termscore.warehouse.frames import reader, write_frame
from termscore_ml.baseline import Baseline
from termscore_ml.cards import card
from termscore_ml.examples import Problem
from termscore_ml.flags import declines, surprises
from termscore_ml.gate import BASELINE, BLEND
from termscore_ml.outcome import Outcome
from termscore_ml.panel import KEY
from termscore_ml.schedule import TASKS, Task
from termscore_ml.steady import Steadier

VERSION_LENGTH = 12


def draft(due: Due) -> list[dict[str, Any]]:
    """Returns the verdicts, to be recorded when the drafts are published."""
    baseline = Baseline(read_panel(due.plan))
    if due.terms["steady"]:
        _draft_steady(due.plan, baseline, due.terms["steady"])
    verdicts = []
    for task in TASKS:
        if task in due.tasks or due.terms[task]:
            judged = Judged(due.plan, task, baseline)
            for term in due.terms[task]:
                judged.draft(term)
            verdicts += judged.verdicts() if task in due.tasks else []
    return verdicts


class Judged:
    def __init__(self, plan: Plan, task: Task, baseline: Baseline) -> None:
        self.plan, self.task, self.inputs = plan, task, plan.inputs_hash(task)
        self.jobs = {name: job for name in plan.models if (job := store.find(plan, task, name))}
        trained = {name: job for name, job in self.jobs.items() if job.sha256}
        self.outcome = Outcome(
            Problem(task, baseline),
            {name: store.predictions(job) for name, job in trained.items()},
            first_to_predict(plan, baseline.panel, task),
            plan.settings.holdout_terms,
        )
        self.hashes = {name: job.sha256 for name, job in trained.items()}
        blend = digest(self.hashes, self.outcome.verdict.blend)
        hashes = {BASELINE: self.inputs, BLEND: blend, **self.hashes}
        self.versions = {name: value[:VERSION_LENGTH] for name, value in hashes.items()}

    def draft(self, term: Any) -> None:
        rows = self.outcome.rows(self.outcome.panel.term_names.index(term.term))
        if rows.is_empty() and self.task == "forecast":
            self.plan.run.notify(f"{term.term} has no forecast: no earlier term has a published score.")
        rows = rows.with_columns(model_version=pl.col("model").replace_strict(self.versions))
        details = {"inputs": self.inputs, "models": self.hashes, "blend": self.outcome.verdict.blend}
        _draft(self.plan, term, self.task, details, {f"{self.task}s": rows})

    def verdicts(self) -> list[dict[str, Any]]:
        verdict = self.outcome.verdict
        skipped = {name: job.skipped_because for name, job in self.jobs.items() if job.skipped_because}
        for because in set(skipped.values()):
            names = ", ".join(name for name in skipped if skipped[name] == because)
            self.plan.run.notify(f"Models were skipped ({names}): {because}.")
        if self.hashes:
            self.plan.run.notify(f"The {self.task} comes from {verdict.chosen}. {verdict.reason}")
        reasons = {verdict.chosen: verdict.reason} | {
            name: f"Skipped: {why}." for name, why in skipped.items()
        }
        return [
            {
                "run_id": self.plan.run.run_id,
                "task": self.task,
                "model": name,
                "inputs_hash": self.inputs,
                "model_id": self.jobs[name].model_id if name in self.jobs else None,
                "model_version": self.versions.get(name),
                "is_chosen": name == verdict.chosen,
                "reason": reasons.get(name),
                "card": self._card(name),
            }
            for name in (*verdict.held_out, *skipped)
        ]

    def _card(self, name: str) -> Jsonb | None:
        verdict = self.outcome.verdict
        if name not in verdict.held_out or not len(self.outcome.judged):
            return None
        return Jsonb(card(self.outcome, name) | ({"weights": verdict.blend} if name == BLEND else {}))


def _draft_steady(plan: Plan, baseline: Baseline, terms: list[Any]) -> None:
    panel = baseline.panel
    with reader() as read:
        frozen = read(
            """
            select term, section, teacher, predicted, release from scores.forecasts
            where is_chosen and term = any({terms})
            """,
            terms=[term.term for term in terms],
        )
    classes = panel.classes.select(KEY).join(frozen, on=KEY, how="left", maintain_order="left")
    forecast = classes["predicted"].to_numpy()
    expected = np.where(np.isnan(forecast), baseline.expected, forecast)
    source = np.select([~np.isnan(forecast), ~np.isnan(expected)], ["forecast", BASELINE], "own_answers")
    steadier, sliding = Steadier(baseline), declines(baseline)
    for term in terms:
        place = panel.term_names.index(term.term)
        rows = panel.term_rows[place]
        steady, low, high = map(pl.Series, steadier.estimate(place, expected[rows]))
        scores = classes[rows].select(
            "section",
            "teacher",
            steady=steady,
            steady_low=low,
            steady_high=high,
            steady_source=pl.Series(source[rows]),
        )
        flags = [surprises(baseline, place, expected[rows]), sliding.filter(term=term.term).drop("term")]
        tables = {
            "steady": scores.filter(panel.is_scored[rows]),
            "model_flags": pl.concat(flags, how="diagonal"),
        }
        _draft(plan, term, "steady", {"forecast_release": classes[rows]["release"].max()}, tables)


def _draft(
    plan: Plan, term: Any, kind: str, details: dict[str, Any], tables: dict[str, pl.DataFrame]
) -> None:
    db = plan.run.db
    with db.transaction():
        release_id = start_draft(db, plan.run.run_id, term.term, kind, term.edition_id, details)
        for table, rows in tables.items():
            rounded = rows.with_columns(pl.selectors.float().round(DECIMALS))
            write_frame(db, f"release.{table}", rounded, release_id=release_id)
        seal(db, release_id)
