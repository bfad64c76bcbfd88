"""A teacher's standing in the department: grey projection on the department's ideal, with a rank interval."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from termscore_ml.methods import grey_relation
from termscore_ml.methods.arrays import Floats, checked_weights, observed_mean, ratio

TIE_TOLERANCE = 1e-12


class Standing(NamedTuple):
    """One value for each row, NaN where it has no score to compare. Rank 1 is best; ties share a rank."""

    similarity: Floats  # 1 for a teacher who is best at everything; comparable only within the group
    rank: Floats
    best_rank: Floats  # 1 more than the number of colleagues who are clearly ahead
    worst_rank: Floats  # `out_of`, less the number who are clearly behind
    out_of: Floats


def standing(
    groups: ArrayLike,
    scores: ArrayLike,
    errors: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    confidence: float = 0.9,
    rho: float = 0.5,
) -> Standing:
    """Rank the rows of each group by their positive scores (rows, indicators), higher being better.

    `errors` are the scores' standard errors. The same raters answer every indicator, so a row's errors are
    taken as fully correlated; a row with an unknown error cannot be told from any other. A colleague is
    clearly ahead or behind if the gap passes a two-sided test at `confidence`. Among teachers who hardly
    differ, that share of the intervals holds the true rank; the more they differ, the more do.
    """
    values, noise = np.asarray(scores, dtype=float), np.asarray(errors, dtype=float)
    _, group, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    if values.ndim != 2 or values.shape != noise.shape or group.shape != values.shape[:1]:
        raise ValueError("give a group for each row, and an error for each score")
    if (noise < 0).any() or not 0 < confidence < 1:
        raise ValueError("errors must not be negative, and the confidence must lie between 0 and 1")
    shares = checked_weights(weights, values.shape[1])
    critical = NormalDist().inv_cdf((1 + confidence) / 2)
    # An indicator with no weight must not set the scale for the others. The extra row pads groups.
    padded = np.full((2, len(values) + 1, np.count_nonzero(shares)), np.nan)
    padded[:, :-1] = values[:, shares > 0], noise[:, shares > 0]
    results = np.full((len(Standing._fields), len(values) + 1), np.nan)

    order, starts = np.argsort(group, kind="stable"), sizes.cumsum() - sizes
    widths = 2 ** np.ceil(np.log2(sizes)).astype(int)
    for width in np.unique(widths):
        batch, seats = widths == width, np.arange(width)
        rows = np.where(seats < sizes[batch, None], order.take(starts[batch, None] + seats, mode="clip"), -1)
        results[:, rows] = _stand(padded[0, rows], padded[1, rows], shares[shares > 0], critical, rho)
    return Standing(*results[:, :-1])


def _stand(scores: Floats, errors: Floats, weights: Floats, critical: float, rho: float) -> Floats:
    ideal, worst = np.fmax.reduce(scores, axis=1), np.fmin.reduce(scores, axis=1)
    closeness = grey_relation.row_coefficients(scores, ideal, rho=rho)
    similarity = grey_relation.similarity(closeness, weights)

    # Gaps are tested on 1 / similarity, which is close to linear in the scores as 1 / closeness is.
    slope = ratio(1 / np.fmin.reduce(closeness, axis=1) - 1, ideal - worst)[:, None]
    cell_errors = closeness**2 * slope * np.where(np.isnan(errors), 1 / TIE_TOLERANCE, errors)
    variance = (observed_mean(cell_errors, weights**2) / similarity**2) ** 2
    distance = 1 / similarity
    gap = distance[:, :, None] - distance[:, None, :]
    is_behind = gap > TIE_TOLERANCE
    is_clearly_behind = is_behind & (gap**2 > critical**2 * (variance[:, :, None] + variance[:, None, :]))

    is_ranked = ~np.isnan(similarity)
    out_of = is_ranked.sum(axis=1, keepdims=True)
    columns = np.broadcast_arrays(
        similarity,
        1 + is_behind.sum(axis=2),
        1 + is_clearly_behind.sum(axis=2),
        out_of - is_clearly_behind.sum(axis=1),
        out_of,
    )
    return np.where(is_ranked, columns, np.nan)
