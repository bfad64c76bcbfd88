"""Splitting a class into a few of its students and the rest, from counts alone."""

import numpy as np

from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import POINTS, Ints


def student_consistency(means: Floats, counts: Floats) -> float:
    """How alike one student's answers to different items are, as a correlation on a latent normal scale.

    Counts do not link a student's answers. But the part of the disagreement between a class's item means
    that fades as 1 / answers can only come from students who answer the items differently.
    """
    answers = counts.sum(axis=2)
    usable = (answers > 0).sum(axis=1) > 1
    if usable.sum() < 30:
        return 0.8
    means, counts, answers = means[usable], counts[usable], answers[usable]
    departures = np.ma.masked_invalid(means - np.nanmean(means, axis=1, keepdims=True))
    scatter = (departures - departures.mean(axis=0)).var(axis=1, ddof=1).filled(0)
    inverse = (answers > 0).sum(axis=1) / answers.sum(axis=1)
    fading = np.linalg.lstsq(np.c_[np.ones(len(inverse)), inverse], scatter)[0][1]
    within = (counts * (POINTS - np.nan_to_num(means)[..., None]) ** 2).sum() / (
        answers - (answers > 0)
    ).sum()
    # Five options coarsen the latent scale, which lowers a correlation; the power undoes that, roughly.
    return float(1 - np.clip(fading / max(within, 1e-6), 0.05, 1) ** 1.5)


def thin(counts: Floats, students: Ints, consistency: float, random: np.random.Generator) -> Floats:
    """The counts (classes, items, 5) that `students` of each class might have given, without replacement."""
    answers = counts.sum(axis=2)
    present = np.where(answers > 0, answers, np.inf).min(axis=1).astype(int)
    seats = np.arange(present.max())
    mood = np.sqrt(consistency) * random.standard_normal((len(counts), 1, len(seats)))
    mood = mood + np.sqrt(1 - consistency) * random.standard_normal((*answers.shape, len(seats)))
    # Seats in order of rank on each item; the empty ones come last. The first few seats are kept.
    by_rank = np.where(seats < present[:, None, None], mood, np.inf).argsort(axis=2)
    row, item, rank = np.nonzero(by_rank < students[:, None, None])
    place = (rank + random.random(len(counts))[row]) / present[row] * answers[row, item]
    grade = (place[:, None] >= counts.cumsum(axis=2)[row, item, :-1]).sum(axis=1)
    kept = np.zeros_like(counts)
    np.add.at(kept, (row, item, grade), answers[row, item] > 0)
    return kept
