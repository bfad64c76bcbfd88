"""Fuzzy comprehensive evaluation, with its classical grade and a grey-improved one.

The last axis holds the grades, worst first, and they are numbered from 1. Leading axes are independent.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from termscore_ml.methods.arrays import Floats, checked_weights, ratio

TIE_TOLERANCE = 1e-12


class Composition(NamedTuple):
    membership: Floats
    covered: Floats  # the share of the weight that was rated


class Grades(NamedTuple):
    """A tie goes to the better grade. With no ratings the numbers are NaN and the flags false."""

    score: Floats
    classical: Floats
    is_classical_tied: NDArray[np.bool_]
    grey: Floats
    is_grey_tied: NDArray[np.bool_]
    degrees: Floats  # closeness to each pure grade; rank by the last, which never falls as ratings improve


def value_memberships(values: ArrayLike, centres: ArrayLike) -> Floats:
    """Split each number between the two nearest grade centres (..., grades). Beyond them, the end grade."""
    points = np.asarray(centres, dtype=float)
    widths = np.diff(points)
    if not widths.size or not (widths > 0).all():
        raise ValueError("give two or more grade centres, in rising order")
    passed = np.clip((np.asarray(values, dtype=float)[..., None] - points[..., :-1]) / widths, 0, 1)
    return np.diff(1 - passed, prepend=0, append=1)


def count_memberships(counts: ArrayLike, grade_count: int = 5) -> Floats:
    """The share of answers in each grade, from counts (..., options) on any scale. The mean is kept."""
    tallies = np.asarray(counts, dtype=float)
    if (tallies < 0).any() or tallies.shape[-1] < 2:
        raise ValueError("counts must cover two or more options, and not be negative")
    options = value_memberships(np.linspace(0, grade_count - 1, tallies.shape[-1]), np.arange(grade_count))
    return _normalised(tallies @ options)


def compose(
    memberships: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    operator: Literal["weighted", "max_min"] = "weighted",
) -> Composition:
    """Merge indicators (..., indicators, grades) into one membership, which can be a row one level up.

    An unrated indicator, all zero or NaN, passes its weight to the others.
    """
    rows = np.asarray(memberships, dtype=float)
    is_rated = rows.sum(axis=-1) > 0
    rows = np.where(is_rated[..., None], rows, 0)
    rated = checked_weights(weights, rows.shape[-2]) * is_rated
    if operator == "weighted":
        merged = np.einsum("...j,...jg->...g", rated, rows)
    else:
        merged = np.minimum(_normalised(rated)[..., None], rows).max(axis=-2)
    return Composition(_normalised(merged), rated.sum(axis=-1))


def grades(membership: ArrayLike, grade_scores: ArrayLike | None = None, rho: float = 0.5) -> Grades:
    """Grade a membership by its largest share (classical), and by its grey degree with each pure grade.

    The degree compares accumulated shares, which makes the grey grade the median. Comparing the shares
    themselves would always repeat the classical grade.
    """
    if not 0 < rho <= 1:
        raise ValueError(f"rho must be above 0 and at most 1, got {rho}")
    shares = _normalised(np.asarray(membership, dtype=float))
    count = shares.shape[-1]
    accumulated = shares.cumsum(axis=-1)[..., :-1]
    is_reached = np.tri(count - 1, count)  # (steps, pure grades)
    degrees = rho / (1 - accumulated + rho) @ is_reached + rho / (accumulated + rho) @ (1 - is_reached)
    degrees /= count - 1
    score = shares @ (np.arange(1, count + 1) if grade_scores is None else np.asarray(grade_scores))
    return Grades(score, *_winner(shares), *_winner(degrees), degrees)


def _winner(support: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    is_top = support >= support.max(axis=-1, keepdims=True) - TIE_TOLERANCE
    winners = is_top.sum(axis=-1)
    return np.where(winners, support.shape[-1] - is_top[..., ::-1].argmax(axis=-1), np.nan), winners > 1


def _normalised(values: Floats) -> Floats:
    return ratio(values, values.sum(axis=-1, keepdims=True))
