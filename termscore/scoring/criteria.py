"""The criteria that TAE is made of, dimensions or indicators, and the weight of each."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from termscore.campus.names import fold
from termscore.campus.questionnaire import LEVEL_SEPARATOR
from termscore.campus.settings import SCORED_DIMENSIONS, Weights
from termscore.errors import InputError
from termscore_ml.methods import ahp, grey_relation

Path = tuple[str, ...]
COLUMNS = {"dimensions": "dimension", "indicators": "indicator"}
# With fewer teachers than this, weights drawn from the data would be noise.
FEWEST_TEACHERS = 3


def criteria_of(items: pl.DataFrame, over: str) -> list[str]:
    named = items.filter(pl.col("dimension").is_in(SCORED_DIMENSIONS))[COLUMNS[over]].drop_nulls().unique()
    return [name for name in SCORED_DIMENSIONS if name in named] if over == "dimensions" else sorted(named)


def check_weights(questionnaire: pl.DataFrame, weights: Weights) -> None:
    """Refuse weights that do not fit the questionnaire of every term."""
    scored = questionnaire.filter(pl.col("dimension").is_in(SCORED_DIMENSIONS))
    if weights.over == "indicators" and scored["indicator"].has_nulls():
        item = scored.filter(pl.col("indicator").is_null())["item"][0]
        raise InputError(f"`over: indicators` needs an indicator for each scored item, and {item} has none")
    known = {*SCORED_DIMENSIONS, "CS"} if weights.over == "dimensions" else criteria_of(scored, "indicators")
    nodes = _nodes(known)
    for name in _names(weights):
        if _find(name, nodes) is None:
            raise InputError(f"'{name}' is none of the {weights.over}: {', '.join(sorted(known))}")
        if _find(name, nodes) == ("CS",) and weights.fixed.get(name, 1):
            raise InputError("CS can have no weight, since size is not merit")
    for criteria in {tuple(criteria_of(items, weights.over)) for items in scored.partition_by("term")}:
        declared_weights(list(criteria), weights)
    for criteria in {tuple(criteria_of(items, "indicators")) for items in scored.partition_by("term")}:
        declared_weights(list(criteria), Weights())


def declared_weights(criteria: list[str], weights: Weights) -> dict[str, float]:
    """Equal, fixed or AHP weights, shared out among siblings at each level. They sum to 1."""
    nodes = _nodes(criteria)
    try:
        siblings = _judged(weights, nodes) if weights.method == "ahp" else _fixed(weights, nodes)
        leaves = ahp.leaf_weights(map(_path, criteria), siblings)
    except ValueError as error:
        raise InputError(str(error)) from None
    return {LEVEL_SEPARATOR.join(path): weight for path, weight in leaves.items()}


def term_weights(
    scores: np.ndarray, overall: np.ndarray, criteria: list[str], weights: Weights
) -> dict[str, float]:
    """Entropy and grey weights come from this term's `scores` alone, (teachers, criteria)."""
    if weights.method not in ("entropy", "grey"):
        return declared_weights(criteria, weights)
    if np.isfinite(scores).any(axis=1).sum() < FEWEST_TEACHERS:
        return declared_weights(criteria, Weights())
    # Where nothing tells the teachers apart the weights are equal, which `scores.criteria` shows.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        if weights.method == "entropy":
            found = grey_relation.entropy_weights(scores)
        else:
            found = grey_relation.relation_weights(scores, overall)
    return dict(zip(criteria, found.tolist(), strict=True))


def _path(criterion: str) -> Path:
    return tuple(level.strip() for level in criterion.split(">"))


def _nodes(criteria: Iterable[str]) -> set[Path]:
    return {path[:depth] for path in map(_path, criteria) for depth in range(1, len(path) + 1)}


def _names(weights: Weights) -> list[str]:
    return [
        *weights.fixed,
        *(name for judge in weights.judges for pair in judge.comparisons for name in pair[:2]),
    ]


def _find(name: str, nodes: set[Path]) -> Path | None:
    """The node that a setting names, by its whole path or by an ending that only it has."""
    wanted = tuple(map(fold, _path(name)))
    found = [node for node in nodes if tuple(map(fold, node[-len(wanted) :])) == wanted]
    found = [node for node in found if len(node) == len(wanted)] or found
    if len(found) > 1:
        raise InputError(f"'{name}' could be {' or '.join(sorted(map(LEVEL_SEPARATOR.join, found)))}")
    return found[0] if found else None


def _fixed(weights: Weights, nodes: set[Path]) -> dict[Path, dict[str, float]]:
    siblings: dict[Path, dict[str, float]] = defaultdict(dict)
    for name, weight in weights.fixed.items():
        if node := _find(name, nodes):
            siblings[node[:-1]][node[-1]] = weight
    return siblings


def _judged(weights: Weights, nodes: set[Path]) -> dict[Path, dict[str, float]]:
    """A term that lacks a criterion is weighted by the comparisons among the rest."""
    panels: dict[Path, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for number, judge in enumerate(weights.judges):
        for first, second, times in judge.comparisons:
            one, other = _find(first, nodes), _find(second, nodes)
            if one and other:
                if one[:-1] != other[:-1]:
                    raise InputError(
                        f"'{first}' and '{second}' cannot be compared: they have different parents"
                    )
                panels[one[:-1]][number].append((one[-1], other[-1], times))
    siblings = {}
    for parent, panel in panels.items():
        names = sorted(node[-1] for node in nodes if node[:-1] == parent)
        matrices = {
            f"judge {number + 1}": ahp.judgement_matrix(names, pairs) for number, pairs in panel.items()
        }
        found = ahp.panel_weights(names, matrices, [weights.judges[number].weight for number in panel])
        siblings[parent] = dict(zip(names, found.weights.tolist(), strict=True))
    return siblings
