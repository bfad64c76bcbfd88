"""What to expect of a class before reading its own answers, given how the term went in the classes beside it."""

import numpy as np

from termscore_ml.baseline import Baseline, class_weights
from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import HIGHEST, LOWEST
from termscore_ml.past import earlier_coefficients

# How much evidence it takes to half believe that a whole group had a good or a bad term.
DOUBTS = {"teacher": 8, "pairing": 8, "course": 25, "department": 100}
START = np.array([0.3, 0.2, 0.1, 0.1])


class Alongside:
    def __init__(self, baseline: Baseline, usual_gaps: Floats) -> None:
        """`usual_gaps` is how far each item tends to lie from the overall score: (classes, items)."""
        self.panel = panel = baseline.panel
        self.level, answers = panel.pooled(less=np.nan_to_num(usual_gaps))
        self.weights = class_weights(answers)
        self.section = panel.codes("term", "section")
        by_term = [self._surprises(rows, baseline.expected[rows]) for rows in panel.term_rows]
        surprises, belief = map(np.vstack, zip(*by_term, strict=True))
        self.known = belief[:, :2].mean(axis=1)
        """From 0 to 1: how much the teacher's other classes have to say."""
        self.coefficients = earlier_coefficients(
            panel, surprises, baseline.surprise, baseline.weights, START, 30
        )

    def expected(self, term: int, forecast: Floats) -> Floats:
        surprises = self._surprises(self.panel.term_rows[term], forecast)[0]
        return np.clip(forecast + surprises @ self.coefficients[term], LOWEST, HIGHEST)

    def _surprises(self, rows: slice, forecast: Floats) -> tuple[Floats, Floats]:
        """Each group's shrunken surprise, and how far it is believed: (classes, groups) each.

        The class's whole section is left out, since a co-teacher's raters are the same students.
        """
        surprise = self.level[rows] - forecast
        weight = np.where(np.isnan(surprise), 0, self.weights[rows])
        sums = []
        for name in DOUBTS:
            key = getattr(self.panel, name)[rows]
            own = np.unique(key * len(self.panel) + self.section[rows], return_inverse=True)[1]
            for values in (weight * np.nan_to_num(surprise), weight):
                sums.append(np.bincount(key, values)[key] - np.bincount(own, values)[own])
        total, evidence = np.transpose(sums[::2]), np.transpose(sums[1::2])
        believed = evidence + list(DOUBTS.values())
        return total / believed, evidence / believed
