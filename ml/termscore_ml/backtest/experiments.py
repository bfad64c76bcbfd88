"""The experiments. In each, a contender predicts a term only from the terms before it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from joblib import Parallel, delayed

from termscore_ml.backtest import contenders, metrics
from termscore_ml.backtest.contenders import Maker
from termscore_ml.baseline import Baseline
from termscore_ml.examples import Examples, Problem
from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import DIMENSIONS, PARTS, Panel
from termscore_ml.schedule import TASKS, Task, TooLittleHistory
from termscore_ml.settings import ModelSettings

FEWEST_TO_LEARN = 50
TRANSFER_TERMS = 3


@dataclass(frozen=True)
class Trial:
    experiment: str
    target: str
    problem: Problem
    makers: dict[str, Maker]
    reference: str


@dataclass(frozen=True)
class Backtest:
    settings: ModelSettings
    terms: int
    seeds: int
    rows: int
    """How many of the newest classes each contender learns from."""
    jobs: int = 1

    def results(self, trial: Trial) -> pl.DataFrame:
        problem = trial.problem
        examples = problem.examples()
        examples = examples.take(~np.isnan(examples.target))
        terms = [term for term in np.unique(examples.term) if (examples.term < term).sum() >= FEWEST_TO_LEARN]
        if not terms:
            raise TooLittleHistory(
                f"it needs {FEWEST_TO_LEARN} scored classes to learn from, and a later term"
            )
        terms = terms[-self.terms :]
        judged = examples.take(examples.term >= terms[0])
        examples = examples.newest(self.rows + len(judged))
        tries = [(name, seed) for name in trial.makers for seed in range(self.seeds)]
        rolled = Parallel(self.jobs)(
            delayed(roll)(
                trial.makers[name], self.settings.model_copy(update={"seed": seed}), examples, terms
            )
            for name, seed in tries
        )
        predictions = {name: values[None] for name, values in contenders.rules(problem, judged).items()}
        predictions |= dict(
            zip(trial.makers, np.reshape(rolled, (len(trial.makers), self.seeds, -1)), strict=True)
        )
        fallback, teacher = problem.baseline.campus[judged.row], problem.panel.teacher[judged.row]
        squared = {
            name: (np.where(np.isnan(p), fallback, p) - judged.target) ** 2 for name, p in predictions.items()
        }
        about = {
            "experiment": trial.experiment,
            "task": problem.task,
            "target": trial.target,
            "reference": trial.reference,
        }
        return pl.DataFrame(
            about
            | {"model": name, "classes": len(judged), "seeds": len(predicted)}
            | metrics.figures(predicted, fallback, judged.target)
            | metrics.change(squared[name], squared[trial.reference], teacher)
            for name, predicted in predictions.items()
        )


def roll(make: Maker, settings: ModelSettings, examples: Examples, terms: list[int]) -> Floats:
    """As in the semester runs, a model that can be updated is; any other is fitted again for each term."""
    model = make(settings)
    predictions: list[Floats] = []
    for term in terms:
        learn: Callable[[Examples], None] = getattr(model, "update", model.fit) if predictions else model.fit
        learn(examples.scored_before(term))
        predictions.append(model.predict(examples.take(examples.term == term)))
    return np.concatenate(predictions)


def models(panel: Panel) -> Iterator[Trial]:
    baseline = Baseline(panel)
    tasks: tuple[Task, ...] = (
        TASKS if panel.overall_items.any() and not panel.overall_items.all() else ("forecast",)
    )
    for task in tasks:
        yield Trial("models", "overall", Problem(task, baseline), contenders.MODELS, "baseline")


def dimensions(panel: Panel) -> Iterator[Trial]:
    """Each dimension, and each part of the teaching, forecast as `overall` is."""
    for column, names in (("dimension", DIMENSIONS), ("part", PARTS)):
        for name in names:
            if (items := panel.item_flags(column, name)).any():
                problem = Problem("forecast", Baseline(panel.aimed_at(items)))
                yield Trial("dimensions", name, problem, contenders.MODELS, "baseline")


def ablation(panel: Panel) -> Iterator[Trial]:
    yield Trial("ablation", "overall", Problem("forecast", Baseline(panel)), contenders.ABLATIONS, "paper")


def transfer(panel: Panel, start: bytes) -> Iterator[Trial]:
    """On the campus's first terms alone, as a newcomer would have them, and then on twice as many."""
    scored = np.unique(panel.term[panel.is_scored])
    for count in sorted({min(size, len(scored)) for size in (TRANSFER_TERMS, 2 * TRANSFER_TERMS)}):
        problem = Problem("forecast", Baseline(panel.take(panel.term <= scored[count - 1])))
        yield Trial("transfer", f"first {count} terms", problem, contenders.transfers(start), "from scratch")
