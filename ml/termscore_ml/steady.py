"""A class's overall score with the luck of who answered taken out.

The classical estimate moves the class's mean towards what was expected, by the share of its variance that is
sampling noise. This begins there and learns from the campus's earlier terms what else reveals luck: a lone
hostile answer, say, or an overall item out of line with the rest. It learns by splitting earlier classes
into a few students and the others, and predicting the others. Every correction is multiplied by that same
share, so a large class keeps its own mean.
"""

from typing import NamedTuple

import numpy as np

from termscore_ml.alongside import Alongside
from termscore_ml.baseline import Baseline
from termscore_ml.intervals import beta_interval
from termscore_ml.methods.arrays import Floats, ratio
from termscore_ml.panel import HIGHEST, LOWEST, POINTS, Ints
from termscore_ml.past import earlier_mean
from termscore_ml.thinning import student_consistency, thin

TERMS_LEARNT_FROM = 12
SPLITS_A_TERM = 1500
SPLIT_SIZES = (16, 100)
FEWEST_KEPT, MOST_KEPT = 5, 7
# The most of a class's unforeseen variance that its teacher's other classes explain.
SHARED_VARIANCE = 0.4
USUAL_SIZE = 35
DOUBT = 30.0


class Estimate(NamedTuple):
    steady: Floats
    low: Floats
    high: Floats


class Lesson(NamedTuple):
    """The normal equations of one term's splits."""

    gram: Floats
    moment: Floats


class Steadier:
    def __init__(self, baseline: Baseline) -> None:
        self.baseline, self.panel = baseline, baseline.panel
        panel = self.panel
        # How far each item usually lies from the overall score, on this campus and for this teacher.
        gaps = panel.means - panel.overall[:, None]
        usual = earlier_mean(panel, np.zeros(len(panel), int), gaps, baseline.weights, half_life=2)
        self.own_gaps = earlier_mean(
            panel, panel.teacher, gaps - usual, baseline.weights, half_life=3, doubt=12
        )
        self.usual_gaps, self.alongside = usual, Alongside(baseline, usual)
        self.enrolled = panel.numbers("enrolled")
        self.lessons: dict[int, Lesson] = {}

    def estimate(self, term: int, forecast: Floats) -> Estimate:
        """For each class of `term`, given its forecast. NaN where it has no overall score.

        With no forecast (NaN), the class's own mean stands, inside its sampling interval.
        """
        panel = self.panel
        rows = np.arange(len(panel))[panel.term_rows[term]]
        overall, answers = panel.overall[rows], panel.answers[rows]
        expected = self.alongside.expected(term, forecast)
        luck, signs = self._signs(rows, expected, overall, answers, panel.means[rows], panel.counts[rows])
        lessons = [self._lesson(earlier) for earlier in range(max(term - TERMS_LEARNT_FROM, 0), term)]
        gram = sum((lesson.gram for lesson in lessons), DOUBT * np.eye(signs.shape[1]))
        learnt = np.linalg.solve(gram, sum((lesson.moment for lesson in lessons), np.zeros(len(gram))))
        steady = np.clip(overall + signs[:, 0] + signs @ learnt, LOWEST, HIGHEST)
        noise = self.baseline.uncertainty.take(rows).answer_variance(steady) / answers
        return Estimate(steady, *beta_interval(steady, noise * (1 - luck)))

    def _signs(
        self, rows: Ints, expected: Floats, overall: Floats, answers: Floats, means: Floats, counts: Floats
    ) -> tuple[Floats, Floats]:
        """The share of each class's variance that is luck, and the signs of luck, the classical one first."""
        uncertainty = self.baseline.uncertainty.take(rows)
        noise = uncertainty.answer_variance(expected) / answers
        unforeseen = uncertainty.true_variance(expected) * (1 - SHARED_VARIANCE * self.alongside.known[rows])
        luck = np.nan_to_num(noise / (noise + unforeseen))
        size = np.log(np.clip(self.enrolled[rows], 5, 300) / USUAL_SIZE)
        pooled = counts.sum(axis=1)
        shares = ratio(pooled, pooled.sum(axis=1, keepdims=True))
        shortfall = expected - overall
        signs = np.c_[
            shortfall,
            np.minimum(shortfall, 0),
            shortfall[:, None] * np.c_[np.abs(shortfall), expected - 4, luck, size],
            size,
            np.ones(len(rows)),
            expected - 4,
            3 * shares[:, :4],
            means - overall[:, None] - self.usual_gaps[rows],
            2 * self.own_gaps[rows],
        ]
        return luck, luck[:, None] * np.nan_to_num(signs)

    def _lesson(self, term: int) -> Lesson:
        if term not in self.lessons:
            signs, missed = self._splits(term)
            self.lessons[term] = Lesson(signs.T @ signs, signs.T @ missed)
        return self.lessons[term]

    def _splits(self, term: int) -> tuple[Floats, Floats]:
        """Signs of luck in a few students' answers, and what the classical estimate missed of the others'."""
        panel, span = self.panel, self.panel.term_rows[term]
        answers = panel.item_answers[span]
        fewest = np.where(answers > 0, answers, np.inf).min(axis=1, initial=np.inf)
        can_split = (fewest >= SPLIT_SIZES[0]) & (fewest <= SPLIT_SIZES[1])
        rows = span.start + np.flatnonzero(can_split & ~np.isnan(self.baseline.surprise[span]))
        random = np.random.default_rng(term)
        rows = random.permutation(np.repeat(rows, 3))[:SPLITS_A_TERM]
        counts = panel.counts[rows]
        kept = np.zeros_like(counts)
        if len(rows):
            # Only the term's own items draw random numbers: a later questionnaire changes nothing here.
            asked = answers.any(axis=0)
            # The estimate is rough, and trusting the other items too much costs more than too little.
            consistency = (1 + student_consistency(panel.means[span], panel.counts[span])) / 2
            students = random.integers(FEWEST_KEPT, MOST_KEPT, len(rows), endpoint=True)
            kept[:, asked] = thin(counts[:, asked], students, consistency, random)
        (few, answered), (others, _) = self._overall(kept), self._overall(counts - kept)
        means = ratio(kept @ POINTS, kept.sum(axis=2))
        expected = self.alongside.expected(term, self.baseline.expected[span])[rows - span.start]
        signs = self._signs(rows, expected, few, answered, means, kept)[1]
        return signs, np.nan_to_num(others - few - signs[:, 0])

    def _overall(self, counts: Floats) -> tuple[Floats, Floats]:
        """As the record has it: the overall items, or all of them where none was asked."""
        is_overall = self.panel.overall_items
        was_not_asked = counts[:, is_overall].sum(axis=(1, 2)) == 0
        scored = counts * (is_overall | was_not_asked[:, None])[..., None]
        answers = scored.sum(axis=2)
        total = answers.sum(axis=1)
        return ratio(scored.sum(axis=1) @ POINTS, total), ratio(total, (answers > 0).sum(axis=1))
