"""Grey relational analysis: how closely each row of a table follows a reference row.

Tables are (..., rows, columns), and leading axes hold independent problems. Coefficients are relative to
the extremes of their own table, so degrees from different tables cannot be compared.
"""

import warnings
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from termscore_ml.methods.arrays import Floats, checked_weights, observed_mean

ImageKind = Literal["mean", "initial", "minmax"]


class Image(NamedTuple):
    """A scaling that frees columns of their units. Both fields are (..., 1, columns)."""

    offset: Floats
    divisor: Floats

    def apply(self, table: ArrayLike) -> Floats:
        return (np.asarray(table, dtype=float) - self.offset) / self.divisor


def fit_image(table: ArrayLike, kind: ImageKind = "mean") -> Image:
    """Scale each column by its mean, by its first value, or to the range 0 to 1."""
    values = _as_table(table)
    low, high = _extremes(values, axis=-2)
    if kind == "minmax":
        return Image(low, np.where(high > low, high - low, 1.0))
    if kind not in ("mean", "initial"):
        raise ValueError(f"unknown image {kind!r}: use mean, initial or minmax")
    divisor = observed_mean(values, axis=-2)[..., None, :] if kind == "mean" else values[..., :1, :]
    meaningless = (divisor == 0) | ((low < 0) & (high > 0)) | (np.isnan(divisor) & ~np.isnan(low))
    if meaningless.any():
        raise ValueError(
            f"column {np.argwhere(meaningless)[0, -1]} has mixed signs, or its {kind} value is zero or "
            "missing: use the minmax image"
        )
    return Image(np.zeros_like(divisor), divisor)


def varying_columns(table: ArrayLike) -> NDArray[np.bool_]:
    """Which columns hold two different values, and so can tell rows apart: (..., columns)."""
    low, high = _extremes(_as_table(table), axis=-2)
    return (high > low)[..., 0, :]


def coefficients(distances: Floats, rho: float = 0.5) -> Floats:
    """Each cell's closeness to the reference, from its absolute distance: rho / (1 + rho) to 1."""
    if not 0 < rho <= 1:
        raise ValueError(f"rho must be above 0 and at most 1, got {rho}")
    nearest, farthest = _extremes(distances, axis=(-2, -1))
    # Where every distance is zero, any positive slack gives the coefficient 1.
    slack = rho * np.where(farthest > 0, farthest, 1)
    return (nearest + slack) / (distances + slack)


def row_coefficients(
    table: ArrayLike, reference: ArrayLike, *, image: ImageKind = "mean", rho: float = 0.5
) -> Floats:
    """The coefficients of each row against a reference (..., columns): a query, or the ideal row.

    A constant column is left out, as NaN. If every column is constant, all rows tie at 1.
    """
    values = _as_table(table)
    varying = varying_columns(values)[..., None, :]
    informative = np.where(varying, values, np.nan)
    scale = fit_image(informative, image)
    distances = np.abs(scale.apply(informative) - scale.apply(np.asarray(reference)[..., None, :]))
    all_tied = ~varying.any(axis=-1, keepdims=True) & ~np.isnan(values)
    return coefficients(np.where(all_tied, 0, distances), rho)


def degrees(closeness: Floats, weights: ArrayLike | None = None) -> Floats:
    """Each row's weighted mean coefficient over the cells it has: (..., rows). NaN where it has none."""
    return observed_mean(closeness, checked_weights(weights, closeness.shape[-1])[..., None, :])


def similarity(closeness: Floats, weights: ArrayLike) -> Floats:
    """The projection as a share of the reference's own, in (0, 1]: the degree under squared weights."""
    return degrees(closeness, checked_weights(weights, closeness.shape[-1]) ** 2)


def projection(closeness: Floats, weights: ArrayLike) -> Floats:
    """The length of each weighted row along the weighted reference: (..., rows)."""
    return similarity(closeness, weights) * np.linalg.norm(np.asarray(weights), axis=-1, keepdims=True)


def factor_degrees(
    table: ArrayLike, outcome: ArrayLike, *, image: ImageKind = "mean", rho: float = 0.5
) -> Floats:
    """How closely each column moves with the outcome (..., rows): (..., columns). Association, not cause."""
    values, target = _as_table(table), np.asarray(outcome, dtype=float)[..., None]
    values = np.where(np.isnan(target), np.nan, values)
    # Each column meets the outcome scaled over that column's own rows, or gaps would pass for distance.
    target = np.where(np.isnan(values), np.nan, target)
    distances = np.abs(fit_image(values, image).apply(values) - fit_image(target, image).apply(target))
    return observed_mean(coefficients(distances, rho), axis=-2)


def relation_weights(
    table: ArrayLike, outcome: ArrayLike, *, image: ImageKind = "mean", rho: float = 0.5
) -> Floats:
    """Column weights in proportion to their degree with the outcome. An empty column gets 0."""
    return _shares(np.nan_to_num(factor_degrees(table, outcome, image=image, rho=rho)))


def entropy_weights(table: ArrayLike) -> Floats:
    """Column weights that grow with spread, whatever the outcome. A constant or empty column gets 0.

    Raw values are used, unless any is negative: then every column is scaled to 0 to 1 first.
    """
    values = _as_table(table)
    has_negative = (values < 0).any(axis=(-2, -1), keepdims=True)
    values = np.where(has_negative, fit_image(values, "minmax").apply(values), values)
    varying = varying_columns(values)
    values = np.where(varying[..., None, :], values, np.nan)
    relative = fit_image(values).apply(values)
    # This equals (1 - entropy) * ln n, without the cancellation that nearly flat ratings would suffer.
    divergence = observed_mean(relative * np.log(np.where(relative > 0, relative, 1)), axis=-2)
    rows = np.maximum((~np.isnan(values)).sum(axis=-2), 2)
    return _shares(np.where(varying, np.maximum(divergence, 0) / np.log(rows), 0))


def _shares(evidence: Floats) -> Floats:
    uninformative = ~evidence.any(axis=-1, keepdims=True)
    if uninformative.any():
        warnings.warn("no column tells the rows apart, so the weights are equal", stacklevel=3)
    return checked_weights(np.where(uninformative, 1, evidence), evidence.shape[-1])


def _as_table(table: ArrayLike) -> Floats:
    values = np.asarray(table, dtype=float)
    if values.ndim < 2 or 0 in values.shape[-2:]:
        raise ValueError(f"expected a table with rows and columns, got shape {values.shape}")
    if np.isinf(values).any():
        raise ValueError("the table holds an infinite value")
    return values


def _extremes(values: Floats, axis: int | tuple[int, int]) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, axis, keepdims=True), np.fmax.reduce(values, axis, keepdims=True)
