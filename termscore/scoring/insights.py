"""Where a teacher stands in the department, and which criteria are strengths or have the most to gain."""

import numpy as np
import polars as pl

from termscore.scoring import composite
from termscore.scoring.sheet import Sheet
from termscore_ml.methods import grey_relation
from termscore_ml.methods.arrays import observed_mean
from termscore_ml.methods.standing import standing

MOST_NAMED = 2


def standings(teachers: pl.DataFrame, sheet: Sheet, confidence: float) -> pl.DataFrame:
    """Grey projection on the department's best scores, over the criteria of TAE."""
    names, weights = list(sheet.weights), np.array(list(sheet.weights.values()))
    scores, errors = (
        composite.as_array(teachers, sheet.criteria, names, value) for value in ("score", "error")
    )
    if not names:
        scores = errors = np.full((teachers.height, 1), np.nan)
    # The projection squares its weights, so their roots make it weigh the criteria as TAE does.
    found = standing(
        teachers["department"].rank("dense").to_numpy(),
        scores,
        errors,
        np.sqrt(weights) if names else None,
        confidence=confidence,
    )
    ranks = {
        "rank": found.rank,
        "rank_best": found.best_rank,
        "rank_worst": found.worst_rank,
        "rank_out_of": found.out_of,
    }
    return pl.DataFrame({"standing": found.similarity, **ranks}, nan_to_null=True).cast(
        dict.fromkeys(ranks, pl.Int32)
    )


def grey_degrees(teachers: pl.DataFrame, estimates: pl.DataFrame, names: list[str]) -> np.ndarray:
    """How closely each criterion goes with `overall`, across the term's teachers."""
    if not names or teachers["overall"].count() < 2:
        return np.full(len(names), np.nan)
    return grey_relation.factor_degrees(
        composite.as_array(teachers, estimates, names), teachers["overall"].to_numpy()
    )


def focus(
    teachers: pl.DataFrame, estimates: pl.DataFrame, names: list[str], degrees: np.ndarray
) -> pl.DataFrame:
    """A strength stands highest against the campus's mean. The most to gain lies furthest below 5.

    Both are scaled by the criterion's grey degree, and no criterion is named as both.
    """
    scores = composite.as_array(teachers, estimates, names)
    degrees = np.nan_to_num(degrees, nan=1)
    count = np.minimum(np.isfinite(scores).sum(axis=1) // 2, MOST_NAMED)
    is_strength, strengths = _top((scores - observed_mean(scores, axis=0)) * degrees, count, names)
    headroom = np.where(is_strength | (scores.round(9) >= 5), np.nan, 5 - scores)
    return pl.DataFrame({"strengths": strengths, "most_to_gain": _top(headroom * degrees, count, names)[1]})


def _top(values: np.ndarray, count: np.ndarray, names: list[str]) -> tuple[np.ndarray, pl.Series]:
    order = np.argsort(-values.round(9), axis=1, kind="stable")
    count = np.minimum(count, np.isfinite(values).sum(axis=1))
    chosen = [
        [names[place] for place in row[:size]] or None
        for row, size in zip(order.tolist(), count, strict=True)
    ]
    return np.argsort(order, axis=1) < count[:, None], pl.Series(chosen, dtype=pl.List(pl.String))
