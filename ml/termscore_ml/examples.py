"""The two tasks as tables of examples. Every model learns a correction to the task's baseline."""

from dataclasses import dataclass

import numpy as np

from termscore_ml.baseline import Baseline
from termscore_ml.features.assessment import OtherItems, assessment_columns
from termscore_ml.features.forecast import forecast_columns
from termscore_ml.features.sequences import Sequences, levels, sequences
from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import HIGHEST, LOWEST, Flags, Ints, grades
from termscore_ml.schedule import Task


@dataclass(frozen=True)
class Examples:
    """Rows are in term order. `levels` and `answers` are known only afterwards: they are never inputs."""

    row: Ints  # in the panel
    term: Ints
    features: Floats  # (rows, columns), NaN where unknown
    names: list[str]
    history: Sequences
    baseline: Floats
    levels: Floats  # (rows, LEVELS): the overall score first
    answers: Floats

    def __len__(self) -> int:
        return len(self.row)

    @property
    def target(self) -> Floats:
        return self.levels[:, 0]

    @property
    def residual(self) -> Floats:
        return self.target - self.baseline

    def corrected(self, correction: Floats) -> Floats:
        return np.clip(self.baseline + correction, LOWEST, HIGHEST)

    def take(self, rows: Flags | Ints | slice) -> "Examples":
        return Examples(
            self.row[rows],
            self.term[rows],
            self.features[rows],
            self.names,
            self.history.take(rows),
            self.baseline[rows],
            self.levels[rows],
            self.answers[rows],
        )

    def scored_before(self, term: int) -> "Examples":
        earlier = self.take(slice(np.searchsorted(self.term, term)))
        is_scored = ~np.isnan(earlier.target)
        # A slice copies nothing.
        return earlier if is_scored.all() else earlier.take(is_scored)

    def newest(self, count: int) -> "Examples":
        return self.take(slice(max(len(self) - count, 0), None))


class Problem:
    """One task on one campus: what is to be predicted, and the baseline's answer. NaN where there is none."""

    def __init__(self, task: Task, baseline: Baseline) -> None:
        self.task, self.baseline, self.panel = task, baseline, baseline.panel
        self.others = OtherItems(self.panel) if task == "assessment" else None
        self.expected = (self.others or baseline).expected
        self.target = self.panel.asked_overall if self.others else self.panel.overall
        self.is_example = ~np.isnan(self.target - self.expected)

    def examples(self, first_row: int = 0) -> Examples:
        panel, baseline = self.panel, self.baseline
        columns = assessment_columns(self.others, baseline) if self.others else forecast_columns(baseline)
        # Of the classes with no score, only the newest terms' are ever predicted.
        is_recent = panel.term >= panel.term[panel.is_scored].max(initial=0)
        rows = np.flatnonzero(self.is_example | (is_recent & ~np.isnan(self.expected)))
        rows = rows[rows >= first_row]
        own = levels(panel)
        table = {name: values[rows].astype(np.float32) for name, values in columns}
        return Examples(
            rows,
            panel.term[rows],
            np.column_stack(list(table.values())),
            list(table),
            sequences(baseline, own, rows),
            self.expected[rows],
            np.c_[self.target[rows], own[rows, 1:]],
            panel.answers[rows],
        )

    def graded(self, rows: Ints, predicted: Floats) -> tuple[Floats, Ints]:
        """The predictions with their grades.

        Six students can give 4.33 or 4.5, and nothing between. So an assessment of 4.45 moves to the nearest
        score that its class could give, wherever that changes its grade.
        """
        if self.others is None:
            return predicted, grades(predicted)
        panel = self.panel
        earlier = self.is_example & (panel.term < panel.term[rows].min(initial=len(panel)))
        answers = panel.item_answers[earlier][:, panel.overall_items].sum(axis=1)[-1000:]
        points = self.target[earlier][-1000:] * answers
        if not len(points) or not np.allclose(points, points.round(), atol=1e-6, rtol=0):
            # No history yet, or a scale whose answers are not whole points.
            return predicted, grades(predicted)
        total = self.others.answers[rows] * np.round(np.median(answers / panel.answers[earlier][-1000:]))
        nearest = np.round(predicted * total) / total
        predicted = np.where(grades(nearest) == grades(predicted), predicted, nearest)
        return predicted, grades(predicted)
