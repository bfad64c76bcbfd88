"""The shrunken-history forecast, which every model has to beat, and how far off it tends to be."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import HIGHEST, LOWEST, Panel
from termscore_ml.past import (
    against_term,
    campus_mean,
    earlier_mean,
    earlier_regression,
    earlier_sums,
    first_rows,
)

# Starting values only: their ratios set the shrinkage, and each campus's own past then rescales the effects.
CLASS_VARIANCE, ANSWER_VARIANCE = 0.1, 0.9
EFFECT_VARIANCES = {"department": 0.01, "teacher": 0.1, "course": 0.02, "pairing": 0.04}
HALF_LIFE_YEARS = 2.5
MEMORY_YEARS = 12
SWEEPS = 3


class Uncertainty(NamedTuple):
    """What is known beforehand of a class's variance, apart from its level: (classes,) each."""

    unexplained: Floats  # of its true score, for each point of headroom
    disagreement: Floats  # of one answer, as a share of the most that its level allows
    inverse_answers: Floats

    def take(self, rows: np.ndarray | slice) -> "Uncertainty":
        return Uncertainty(*(field[rows] for field in self))

    def true_variance(self, level: Floats) -> Floats:
        return self.unexplained * headroom(level)

    def answer_variance(self, level: Floats) -> Floats:
        return self.disagreement * most_variance(level)

    def variance(self, level: Floats, answers: Floats | None = None) -> Floats:
        """Of the score that will be observed, from the answers given or else those expected."""
        share = self.inverse_answers if answers is None else 1 / answers
        return self.true_variance(level) + self.answer_variance(level) * share


def class_weights(answers: Floats) -> Floats:
    """The inverse variance of a class's score; 0 where it has none."""
    return np.nan_to_num(1 / (CLASS_VARIANCE + ANSWER_VARIANCE / answers))


def headroom(level: Floats) -> Floats:
    """Ratings crowd under the top of the scale, so the lower a class is expected, the less sure it is."""
    return np.minimum(HIGHEST + 0.05 - level, 2)


def most_variance(level: Floats) -> Floats:
    """The largest variance that answers with this mean can have, kept above zero at the scale's ends."""
    inside = np.clip(level, LOWEST + 0.1, HIGHEST - 0.1)
    return (inside - LOWEST) * (HIGHEST - inside)


class Baseline:
    """The campus's recent mean, plus a shrunken effect for the department, teacher, course and pairing."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.weights = class_weights(panel.answers)
        self.standing = against_term(panel, panel.overall, self.weights)
        self.campus = campus_mean(panel, panel.overall, self.weights, half_life=1)
        self.effects = crossed_effects(panel, self.standing, self.weights, HALF_LIFE_YEARS)
        start = np.ones(len(EFFECT_VARIANCES))
        shift = earlier_regression(panel, self.effects, self.standing, self.weights, start, doubt=30)
        # NaN until some earlier term has a score.
        self.expected = np.clip(self.campus + shift, LOWEST, HIGHEST)
        self.surprise = panel.overall - self.expected

    @cached_property
    def evidence(self) -> Floats:
        """The teacher's earlier classes, in inverse variance."""
        panel = self.panel
        return earlier_sums(panel, panel.teacher, panel.overall, self.weights, HALF_LIFE_YEARS)[1]

    @cached_property
    def uncertainty(self) -> Uncertainty:
        panel, ones = self.panel, np.ones(len(self.panel))
        answer_variance = panel.numbers("spread") ** 2
        pairs = np.where(
            panel.is_scored[:, None], np.c_[answer_variance, most_variance(panel.overall)], np.nan
        )
        seen, possible = np.nan_to_num(campus_mean(panel, pairs, ones, half_life=2)).T
        disagreement = (seen + 0.004) / (possible + 0.01)

        # Squared surprise less sampling noise, for each point of headroom; capped, as it has a long tail.
        excess = np.minimum(self.surprise**2, 4) - answer_variance / panel.answers
        excess /= headroom(self.expected)
        usual = np.nan_to_num(campus_mean(panel, excess, self.weights, half_life=2), nan=0.15)
        usual = np.maximum(usual, 0.01)
        pairing_evidence = earlier_sums(panel, panel.pairing, panel.overall, self.weights, HALF_LIFE_YEARS)[1]
        signs = np.c_[
            ones,
            1 / (1 + self.evidence / 10),
            1 / (1 + pairing_evidence / 10),
            *(
                earlier_mean(panel, key, excess / usual - 1, self.weights, 4, doubt)
                for key, doubt in ((panel.teacher, 100), (panel.course, 200), (panel.department, 400))
            ),
        ]
        start = np.array([0.7, 0.5, 0.2, 0, 0, 0])
        relative = earlier_regression(panel, signs, excess / usual, self.weights, start, doubt=1000)
        return Uncertainty(usual * np.clip(relative, 0.35, 4), disagreement, self._inverse_answers())

    def _inverse_answers(self) -> Floats:
        """The expected 1 / answers, from enrolment where given and from how many answered before."""
        panel, ones = self.panel, np.ones(len(self.panel))
        answers, enrolled = np.log(panel.answers), np.log(np.maximum(panel.numbers("enrolled"), 1))
        usual = np.nan_to_num(campus_mean(panel, answers, ones, half_life=1), nan=np.log(12))
        size = np.nan_to_num(enrolled - campus_mean(panel, enrolled + 0 * answers, ones, half_life=1))
        left = answers - usual - 0.7 * size
        keys = panel.teacher, panel.course, panel.pairing
        signs = np.c_[ones, size, size**2, *(earlier_mean(panel, key, left, ones, 1.5, 1) for key in keys)]
        start = np.array([0, 0.7, 0, 0.3, 0.3, 0.3])
        expected = usual + earlier_regression(panel, signs, answers - usual, ones, start, doubt=20)
        return np.minimum(np.exp(-expected), 1)


def crossed_effects(panel: Panel, standing: Floats, weights: Floats, half_life: float) -> Floats:
    """Each class's four effects, estimated together from earlier terms: (classes, 4).

    A ridge regression solved by backfitting, each term starting from the last term's solution. Fitting
    them together is what keeps a hard course from counting against whoever teaches it.
    """
    keys = [getattr(panel, name) for name in EFFECT_VARIANCES]
    effects = [np.zeros(key.max() + 1) for key in keys]
    is_scored = ~np.isnan(standing) & (weights > 0)
    # Classes that share all four effects count as one cell, with their summed weight.
    cell = panel.codes("teacher", "series", "department")
    cell_keys = [key[first_rows(cell)] for key in keys]
    grown = np.where(is_scored, weights, 0) * 2 ** (panel.years / half_life)
    grown_standing = grown * np.nan_to_num(standing)
    found = np.zeros((len(panel), len(keys)))
    for rows in panel.term_rows:
        now = panel.years[rows.start]
        past = slice(np.searchsorted(panel.years, now - MEMORY_YEARS, "right"), rows.start)
        weight, total = (np.bincount(cell[past], values[past]) for values in (grown, grown_standing))
        cells = np.flatnonzero(weight)
        members = [key[cells] for key in cell_keys]
        left = total[cells] / weight[cells] - sum(e[m] for m, e in zip(members, effects, strict=True))
        weight = weight[cells] / 2 ** (now / half_life)
        evidence = [np.bincount(m, weight, len(e)) for m, e in zip(members, effects, strict=True)]
        for _ in range(SWEEPS):
            for i, variance in enumerate(EFFECT_VARIANCES.values()):
                pull = np.bincount(members[i], weight * left, len(effects[i])) + evidence[i] * effects[i]
                updated = pull / (evidence[i] + 1 / variance)
                left -= (updated - effects[i])[members[i]]
                effects[i] = updated
        found[rows] = np.column_stack([e[key[rows]] for key, e in zip(keys, effects, strict=True)])
    return found
