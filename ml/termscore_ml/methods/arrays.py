"""Array arithmetic in which an undefined result is NaN, without a warning."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """The quotient, and NaN where the denominator is zero."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))


def observed_mean(values: Floats, weights: ArrayLike = 1.0, axis: int = -1) -> Floats:
    """The weighted mean of the values that are present. A missing value's weight goes to the others."""
    missing = np.isnan(values)
    return ratio((np.where(missing, 0, values) * weights).sum(axis), (~missing * weights).sum(axis))


def checked_weights(weights: ArrayLike | None, count: int) -> Floats:
    """`count` weights along the last axis, scaled to sum to 1; equal where none are given."""
    values = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
    if values.shape[-1:] != (count,):
        raise ValueError(f"expected {count} weights, got shape {values.shape}")
    if not (np.isfinite(values).all() and (values >= 0).all() and values.any(axis=-1).all()):
        raise ValueError("weights must be finite, not negative, and not all zero")
    return values / values.sum(axis=-1, keepdims=True)
