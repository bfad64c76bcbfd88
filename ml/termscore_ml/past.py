"""Looking back. Whatever these functions give for a class comes from earlier terms alone."""

import numpy as np

from termscore_ml.methods.arrays import Floats, ratio
from termscore_ml.panel import Ints, Panel


def earlier_sums(
    panel: Panel, key: Ints, values: Floats, weights: Floats, half_life: float
) -> tuple[Floats, Floats]:
    """Weighted sums of `values` (classes, ...) over earlier classes with the same key, and their weights.

    Weights halve every `half_life` years. A missing value has no weight.
    """
    table = values.reshape(len(panel), -1)
    width = table.shape[1]
    totals = np.zeros((key.max() + 1, 2 * width))
    before = np.empty((len(panel), 2 * width))
    for rows in panel.term_rows:
        # Letting newer terms count for more spares decaying every total every term.
        growth = 2 ** (panel.years[rows.start] / half_life)
        before[rows] = totals[key[rows]] / growth
        is_missing = np.isnan(table[rows])
        weight = np.where(is_missing, 0, weights[rows, None] * growth)
        added = np.hstack([np.where(is_missing, 0, table[rows]) * weight, weight])
        cells = key[rows, None] * 2 * width + np.arange(2 * width)
        np.add.at(totals.reshape(-1), cells.ravel(), added.ravel())
    return before[:, :width].reshape(values.shape), before[:, width:].reshape(values.shape)


def earlier_mean(
    panel: Panel, key: Ints, values: Floats, weights: Floats, half_life: float, doubt: float = 0
) -> Floats:
    """The mean over earlier classes, drawn to 0 as if a weight of `doubt` lay there. NaN without either."""
    sums, evidence = earlier_sums(panel, key, values, weights, half_life)
    return ratio(sums, evidence + doubt)


def campus_mean(panel: Panel, values: Floats, weights: Floats, half_life: float) -> Floats:
    return earlier_mean(panel, np.zeros(len(panel), int), values, weights, half_life)


def earlier_coefficients(
    panel: Panel, inputs: Floats, outcome: Floats, weights: Floats, start: Floats, doubt: float
) -> Floats:
    """For each term, a ridge regression on the terms before it: (terms, inputs).

    The coefficients begin at `start` and leave it as evidence outweighs `doubt`.
    """
    found = []
    gram, moment = np.zeros((len(start), len(start))), np.zeros(len(start))
    residual = outcome - inputs @ start
    previous = 0.0
    for rows in panel.term_rows:
        fade = 2 ** ((previous - panel.years[rows.start]) / 4)
        previous = panel.years[rows.start]
        gram, moment = gram * fade, moment * fade
        found.append(start + np.linalg.solve(gram + doubt * np.eye(len(start)), moment))
        usable = ~np.isnan(residual[rows])
        weighted = (inputs[rows][usable] * weights[rows][usable, None]).T
        gram += weighted @ inputs[rows][usable]
        moment += weighted @ residual[rows][usable]
    return np.array(found)


def earlier_regression(
    panel: Panel, inputs: Floats, outcome: Floats, weights: Floats, start: Floats, doubt: float
) -> Floats:
    """Each class's fitted value under its term's `earlier_coefficients`."""
    by_term = earlier_coefficients(panel, inputs, outcome, weights, start, doubt)
    return np.concatenate(
        [inputs[rows] @ found for rows, found in zip(panel.term_rows, by_term, strict=True)]
    )


def earlier_rows(key: Ints, term: Ints, wanted_key: Ints, wanted_term: Ints, length: int) -> Ints:
    """For each wanted row, the last `length` rows with its key and an earlier term.

    Oldest first, then padded with -1: (wanted, length).
    """
    span = max(term.max(initial=0), wanted_term.max(initial=0)) + 1
    order = np.argsort(key * span + term, kind="stable")
    places = (key * span + term)[order]
    end = np.searchsorted(places, wanted_key * span + wanted_term)
    begin = np.maximum(np.searchsorted(places, wanted_key * span), end - length)
    window = begin[:, None] + np.arange(length)
    return np.append(order, -1)[np.where(window < end[:, None], window, -1)]


def first_rows(key: Ints) -> Ints:
    """Where each key first appears, for keys that are numbered in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(key), prepend=-1))


def group_mean(key: Ints, values: Floats, weights: Floats) -> Floats:
    """The weighted mean of each key's present values: (keys,)."""
    weight = np.where(np.isnan(values), 0, weights)
    return ratio(np.bincount(key, np.nan_to_num(values) * weight), np.bincount(key, weight))


def against_term(panel: Panel, values: Floats, weights: Floats) -> Floats:
    """Values less their term's mean, so that a campus-wide shift is credited to nobody."""
    return values - group_mean(panel.term, values, weights)[panel.term]
