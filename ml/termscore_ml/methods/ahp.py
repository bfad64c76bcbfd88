"""The analytic hierarchy process: weights from judgements of how much more one thing matters than another."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from termscore_ml.methods.arrays import Floats, checked_weights, observed_mean

RandomIndexTable = Literal["saaty_1980", "saaty_later"]
IndicatorPath = tuple[str, ...]

# The mean consistency index of random matrices, from 1 by 1 upward.
RANDOM_INDEX = {
    "saaty_1980": (0, 0, 0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49),
    "saaty_later": (0, 0, 0.52, 0.89, 1.11, 1.25, 1.35, 1.40, 1.45, 1.49, 1.52, 1.54, 1.56, 1.58, 1.59),
}
CONSISTENCY_LIMIT = 0.1
# People write 0.33 for 1/3 and 0.11 for 1/9.
ROUNDING = 0.05


class Priorities(NamedTuple):
    weights: Floats
    consistency_index: float
    random_index: float  # NaN beyond the table, as is the ratio
    consistency_ratio: float
    is_consistent: bool


class Panel(NamedTuple):
    weights: Floats
    pooled: Priorities
    judges: dict[str, Priorities]


def judgement_matrix(names: Sequence[str], judgements: Iterable[tuple[str, str, float]]) -> Floats:
    """A matrix from (first, second, how many times more the first matters). Pairs left out are NaN."""
    if len(set(names)) < len(names):
        raise ValueError("the names to compare must all differ")
    matrix = np.where(np.eye(len(names)), 1, np.nan)
    for first, second, times in judgements:
        for name in (first, second):
            if name not in names:
                raise ValueError(f"{name!r} is not one of {', '.join(names)}")
        cell = names.index(first), names.index(second)
        if not np.isnan(matrix[cell]) and matrix[cell] != times:
            raise ValueError(f"{first!r} against {second!r} is already {matrix[cell]:g}, not {times:g}")
        matrix[cell] = times
    return _reciprocal(matrix, names)


def priorities(
    matrix: ArrayLike,
    *,
    table: RandomIndexTable = "saaty_1980",
    method: Literal["eigenvector", "geometric"] = "eigenvector",
) -> Priorities:
    """Weights and consistency of one matrix. With pairs missing, the weights are log least squares."""
    judged = _reciprocal(matrix)
    size, is_missing = len(judged), np.isnan(judged)
    geometric = _log_least_squares(judged)
    values, vectors = np.linalg.eig(np.where(is_missing, geometric[:, None] / geometric, judged))
    principal = values.real.argmax()
    weights = geometric if method == "geometric" or is_missing.any() else vectors[:, principal].real
    if size <= 2:
        return Priorities(weights / weights.sum(), 0.0, 0.0, 0.0, True)
    index = max(float(values[principal].real - size) / (size - 1), 0.0)
    known = RANDOM_INDEX[table]
    random_index = known[size - 1] if size <= len(known) else math.nan
    # Beyond the table its last entry is a strict stand-in, since the random index grows with size.
    is_consistent = index < CONSISTENCY_LIMIT * known[:size][-1]
    return Priorities(weights / weights.sum(), index, random_index, index / random_index, is_consistent)


def panel_weights(
    names: Sequence[str],
    judges: Mapping[str, ArrayLike],
    judge_weights: ArrayLike | None = None,
    *,
    pool: Literal["judgements", "priorities"] = "judgements",
    table: RandomIndexTable = "saaty_1980",
) -> Panel:
    """Weights from one or more judges' matrices. Refuses an inconsistent one, which pooling could hide."""
    if not judges:
        raise ValueError("a panel needs at least one judge")
    say = checked_weights(judge_weights, len(judges))
    matrices, each = [], {}
    for judge, matrix in judges.items():
        try:
            matrices.append(_reciprocal(matrix, names))
            each[judge] = _consistent_priorities(matrices[-1], names, table)
        except ValueError as error:
            raise ValueError(f"{judge}: {error}") from None
    pooled = _consistent_priorities(np.exp(observed_mean(np.log(np.dstack(matrices)), say)), names, table)
    if pool == "judgements":
        return Panel(pooled.weights, pooled, each)
    weights = np.exp(say @ np.log([judge.weights for judge in each.values()]))
    return Panel(weights / weights.sum(), pooled, each)


def leaf_weights(
    paths: Iterable[IndicatorPath], local: Mapping[IndicatorPath, Mapping[str, float]]
) -> dict[IndicatorPath, float]:
    """Each leaf's share of the whole: the product of the shares along its path.

    `local` weighs the children of a parent, and the root is (). Other parents weigh theirs equally.
    """
    leaves = list(dict.fromkeys(paths))
    children: dict[IndicatorPath, dict[str, float]] = {}
    for leaf in leaves:
        for depth, name in enumerate(leaf):
            children.setdefault(leaf[:depth], {})[name] = 1
    for leaf in leaves:
        if leaf in children:
            raise ValueError(f"{' > '.join(leaf)!r} is both an indicator and the parent of others")
    for parent, given in local.items():
        if set(given) != set(children.get(parent, ())):
            expected = ", ".join(children.get(parent, ["nothing"]))
            raise ValueError(f"the weights under {' > '.join(parent) or 'the top'} must name {expected}")
        children[parent] = dict(given)
    shares = {
        parent: dict(zip(given, checked_weights(list(given.values()), len(given)).tolist(), strict=True))
        for parent, given in children.items()
    }
    return {leaf: math.prod(shares[leaf[:depth]][name] for depth, name in enumerate(leaf)) for leaf in leaves}


def level_consistency(parent_weights: ArrayLike, children: Sequence[Priorities]) -> float:
    """The consistency ratio of a whole level, given each parent's weight and its children's priorities."""
    pairs = [(child.consistency_index, child.random_index) for child in children]
    index, random_index = checked_weights(parent_weights, len(children)) @ pairs
    return float(index / random_index) if random_index else 0.0


def _consistent_priorities(matrix: Floats, names: Sequence[str], table: RandomIndexTable) -> Priorities:
    found = priorities(matrix, table=table)
    if found.is_consistent:
        return found
    misfit = np.abs(np.log(matrix * found.weights / found.weights[:, None]))
    # Rounded, so that equal misfits name the same pair on every machine.
    first, second = divmod(int(np.nanargmax(misfit.round(9))), len(misfit))
    others = matrix.copy()
    others[first, second] = others[second, first] = np.nan
    implied = _log_least_squares(others)
    measure = (
        f"index {found.consistency_index:.2f}"
        if math.isnan(found.consistency_ratio)
        else f"ratio {found.consistency_ratio:.2f}, which must be under {CONSISTENCY_LIMIT}"
    )
    raise ValueError(
        f"the judgements contradict each other (consistency {measure}). Reconsider {names[first]!r} against "
        f"{names[second]!r}: it is {matrix[first, second]:.2g}, and the other pairs imply "
        f"{implied[first] / implied[second]:.2g}"
    )


def _reciprocal(matrix: ArrayLike, names: Sequence[str] | None = None) -> Floats:
    given = np.asarray(matrix, dtype=float)
    labels = names or range(len(np.atleast_1d(given)))
    if given.shape != (len(labels), len(labels)) or not given.size:
        raise ValueError(f"expected a square matrix with {len(labels)} rows, got shape {given.shape}")
    for is_wrong, cause in (
        ((given < (1 - ROUNDING) / 9) | (given > 9 + 1e-9), "must be from 1/9 to 9"),
        (np.abs(given * given.T - 1) > ROUNDING, "must be the reciprocal of the opposite judgement"),
    ):
        if is_wrong.any():
            row, column = np.argwhere(is_wrong)[0]
            raise ValueError(
                f"{labels[row]!r} against {labels[column]!r} {cause}, not {given[row, column]:g}"
            )
    upper = np.triu(np.clip(np.log(np.where(np.isnan(given), 1 / given.T, given)), -np.log(9), np.log(9)), 1)
    return np.exp(upper - upper.T)


def _log_least_squares(matrix: Floats) -> Floats:
    is_judged = ~np.isnan(matrix)
    laplacian = np.diag(is_judged.sum(axis=1)) - is_judged
    logs, _, rank, _ = np.linalg.lstsq(laplacian, np.nansum(np.log(matrix), axis=1), rcond=1e-9)
    if rank < len(matrix) - 1:
        raise ValueError("too few pairs are judged: a chain of comparisons must link each name to the others")
    return np.exp(logs)
