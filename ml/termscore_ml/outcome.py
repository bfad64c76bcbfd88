"""What a run makes of its trained models for one task: the verdict, the intervals, and the rows to publish."""

import numpy as np
import polars as pl

from termscore_ml.examples import Problem
from termscore_ml.gate import BASELINE, BLEND, blended, judge
from termscore_ml.intervals import Calibration
from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import KEY, Ints


class Outcome:
    def __init__(
        self, problem: Problem, models: dict[str, pl.DataFrame], until: int, holdout_terms: int
    ) -> None:
        """`models` has each one's predictions. They learnt the terms before `until`."""
        self.problem, self.panel, self.until = problem, problem.panel, until
        keys = self.panel.classes.select(KEY)
        self.frames = {
            name: keys.join(rows, KEY, "left", maintain_order="left") for name, rows in models.items()
        }
        self.predicted = {BASELINE: problem.expected} | {
            name: frame["predicted"].to_numpy() for name, frame in self.frames.items()
        }
        is_judged = problem.is_example & (self.panel.term < until) & ~np.isnan(sum(self.predicted.values()))
        is_judged &= np.isin(self.panel.term, np.unique(self.panel.term[is_judged])[-holdout_terms:])
        self.judged = np.flatnonzero(is_judged)
        self.actual = problem.target[self.judged]
        self.verdict = judge(self.actual, self._at(self.judged), self.panel.teacher[self.judged])

    def rows(self, term: int) -> pl.DataFrame:
        """Each candidate's prediction for each class of the term that can have one."""
        rows = np.flatnonzero((self.panel.term == term) & ~np.isnan(self.problem.expected))
        predictions, chosen = self._at(rows), self.verdict.chosen
        if term < self.until:
            # The models have seen later terms. The baseline never has.
            predictions, chosen = {BASELINE: predictions[BASELINE]}, BASELINE
        elif self.verdict.blend:
            predictions[BLEND] = blended(predictions, self.verdict.blend)
        keys = self.panel.classes.select("section", "teacher", "course", "department")[rows]
        return pl.concat(
            keys.with_columns(
                model=pl.lit(name),
                is_chosen=name == chosen,
                outputs=self.frames[name]["outputs"][rows]
                if name in self.frames
                else pl.lit(None, pl.String),
                **{column: pl.Series(v) for column, v in self.columns(name, rows, values, term).items()},
            )
            for name, values in predictions.items()
        )

    def columns(self, name: str, rows: Ints, predicted: Floats, term: int) -> dict[str, np.ndarray]:
        """A forecast has an interval, calibrated on the held-out terms before `term`; an assessment a grade."""
        if self.problem.task == "assessment":
            return dict(zip(("predicted", "grade"), self.problem.graded(rows, predicted), strict=True))
        earlier = self.panel.term[self.judged] < term
        held_out = self.verdict.held_out[name][earlier]
        then, now = map(self.problem.baseline.uncertainty.take, (self.judged[earlier], rows))
        calibration = Calibration.fit(
            held_out, then.variance(held_out), then.inverse_answers, self.actual[earlier]
        )
        low, high = calibration.interval(predicted, now.variance(predicted), now.inverse_answers)
        return {"predicted": predicted, "low": low, "high": high}

    def _at(self, rows: Ints) -> dict[str, Floats]:
        return {name: values[rows] for name, values in self.predicted.items()}
