"""Grey dynamic models of equally spaced series: the GM(1,1) trend and the GM(1,N) input-output model."""

from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from termscore_ml.methods.arrays import Floats, observed_mean, ratio

Flags = NDArray[np.bool_]
Bounds = tuple[float, float]

MIN_TERMS = 4
UNBOUNDED = (-np.inf, np.inf)


class Status(IntEnum):
    FITTED = 0
    TOO_SHORT = 1
    HAS_GAP = 2
    NOT_POSITIVE = 3
    TOO_STEEP = 4


class Checks(NamedTuple):
    """In-sample checks. Nearly flat ratings get a poor level even when the errors are tiny."""

    mape: Floats
    spread_ratio: Floats  # C; NaN for a constant series, as are the next two
    small_error_share: Floats  # P
    level: Floats  # 1 is good, 4 fails


class Trend(NamedTuple):
    """One result for each series. Unless its status is FITTED, the numbers are NaN and the flags false."""

    status: NDArray[np.integer]
    a: Floats  # the development coefficient: negative for a rising series
    b: Floats
    fitted: Floats
    forecast: Floats  # (..., horizon), from the series' own last value on
    is_clipped: Flags
    is_smooth: Flags  # neighbouring values are close enough for an exponential to suit them
    is_steep: Flags  # too steep to extrapolate far
    checks: Checks


class RollingErrors(NamedTuple):
    """Mean absolute errors of one-step forecasts, over the terms that GM(1,1) could forecast."""

    forecasts: NDArray[np.integer]
    grey: Floats
    last_value: Floats
    mean: Floats


class DriverModel(NamedTuple):
    a: float
    b: Floats
    influence: Floats  # b on mean images, so comparable between drivers. Association, not cause
    equations: int
    is_exact: bool  # as many unknowns as equations, so the checks prove nothing
    fitted: Floats
    forecast: Floats  # (..., horizon), from the last column on
    is_clipped: Flags
    checks: Checks


def gm11(series: ArrayLike, horizon: int = 1, bounds: Bounds = UNBOUNDED) -> Trend:
    """Fit x(k) = -a z(k) + b to each series (..., terms). NaN may pad either end."""
    values = np.asarray(series, dtype=float)
    status = _status(values)
    values = np.where(status[..., None] == Status.FITTED, values, np.nan)
    is_present = ~np.isnan(values)
    step = np.where(is_present, is_present.cumsum(axis=-1) - 1, np.nan)
    first = observed_mean(values, step == 0)

    # With one regressor, centred least squares is exact and needs no solver for each series.
    later = np.where(step > 0, values, np.nan)
    background = np.nancumsum(values, axis=-1) - later / 2
    centred = background - observed_mean(background)[..., None]
    a = -ratio(observed_mean(centred * (later - first[..., None])), observed_mean(centred**2))
    is_too_steep = (status == Status.FITTED) & ~(np.abs(a) < 2)
    a = np.where(is_too_steep, np.nan, a)
    b = observed_mean(later) + a * observed_mean(background)

    def restored(steps: Floats) -> Floats:
        return ((b - a * first) * _expm1_over(a))[..., None] * np.exp(-a[..., None] * steps)

    is_fitted = ~np.isnan(a)
    fitted = np.where((step == 0) & is_fitted[..., None], values, restored(step))
    length = is_present.sum(axis=-1, keepdims=True)
    forecast = restored(length + np.arange(horizon))
    is_jumpy = np.abs(np.diff(np.log(values))) >= 2 / (length + 1)
    return Trend(
        np.where(is_too_steep, Status.TOO_STEEP, status),
        a,
        b,
        fitted,
        *_clipped(forecast, bounds),
        is_smooth=is_fitted & ~is_jumpy.any(axis=-1),
        is_steep=np.abs(a) > 0.3,
        checks=_checks(values, fitted, step > 0),
    )


def rolling_errors(series: ArrayLike, bounds: Bounds = UNBOUNDED) -> RollingErrors:
    """Forecast each term of each series (..., terms) from the terms before it, in three ways."""
    values = np.asarray(series, dtype=float)
    errors = np.full((3, *values.shape), np.nan)
    for term in range(MIN_TERMS, values.shape[-1]):
        past = values[..., :term]
        guesses = np.stack([gm11(past, bounds=bounds).forecast[..., 0], past[..., -1], observed_mean(past)])
        errors[..., term] = np.abs(guesses - values[..., term])
    is_compared = ~np.isnan(errors).any(axis=0)
    return RollingErrors(is_compared.sum(axis=-1), *observed_mean(errors, is_compared))


def gm1n(
    outputs: ArrayLike,
    drivers: ArrayLike,
    future_drivers: ArrayLike | None = None,
    *,
    horizon: int = 1,
    bounds: Bounds = UNBOUNDED,
    simulation: Literal["recursive", "time_response"] = "recursive",
) -> DriverModel:
    """Fit y(k) = -a z(k) + b . x1(k) to outputs (..., terms) and drivers (..., terms, drivers).

    Leading axes pool their equations into one model, and there a gap starts a series afresh. Future drivers
    (..., horizon, drivers) default to their own GM(1,1) forecasts. Raises ValueError if no fit is possible.
    An output that is a weighted mean of the drivers only gives those weights back.
    """
    y, x = np.asarray(outputs, dtype=float), np.asarray(drivers, dtype=float)
    if x.shape[:-1] != y.shape:
        raise ValueError(f"outputs of shape {y.shape} do not match drivers of shape {x.shape}")
    y = np.where(np.isnan(x).any(axis=-1), np.nan, y)
    x = np.where(np.isnan(y)[..., None], np.nan, x)
    if _is_unusable(y).any() or _is_unusable(x).any():
        raise ValueError("GM(1,N) needs positive, finite values")
    if y.ndim == 1 and _status(y) == Status.HAS_GAP:
        raise ValueError("the series has a gap, and GM(1,N) needs equal spacing")

    x_by_time = np.moveaxis(x, -1, 0)
    has_equation = ~np.isnan(np.diff(y, prepend=np.nan))
    design = np.stack([y / 2 - _accumulated(y), *_accumulated(x_by_time)], axis=-1)[has_equation]
    equations, unknowns = design.shape
    if equations < max(unknowns, MIN_TERMS - 1):
        raise ValueError(
            f"{unknowns - 1} drivers need {max(unknowns, MIN_TERMS - 1)} pairs of consecutive terms, "
            f"and there are {equations}: use fewer drivers, or pool teachers"
        )
    solution, _, rank, _ = np.linalg.lstsq(design, y[has_equation], rcond=1e-10)
    if rank < unknowns:
        raise ValueError("the drivers move in step, so their effects cannot be told apart")
    a, b = float(solution[0]), solution[1:]

    if future_drivers is None:
        future = gm11(x_by_time, horizon).forecast
    else:
        future = np.moveaxis(np.asarray(future_drivers, dtype=float), -1, 0)
    future = np.where(np.isnan(y[..., -1:]), np.nan, future)
    drive = np.tensordot(b, _accumulated(np.concatenate([x_by_time, future], axis=-1)), axes=1)
    fitted, forecast = np.split(_simulated(a, drive, y, simulation), [y.shape[-1]], axis=-1)
    is_used = has_equation | np.roll(has_equation, -1, axis=-1)
    return DriverModel(
        a,
        b,
        b * x[is_used].mean(axis=0) / y[is_used].mean(),
        equations,
        equations == unknowns,
        fitted,
        *_clipped(forecast, bounds),
        _checks(y[is_used], fitted[is_used], has_equation[is_used]),
    )


def _simulated(a: float, drive: Floats, outputs: Floats, simulation: str) -> Floats:
    """Run the model forward from the first output of each unbroken stretch."""
    simulated = np.empty_like(drive)
    total, first, steps = np.full((3, *drive.shape[:-1]), np.nan)
    for term in range(drive.shape[-1]):
        u, is_start = drive[..., term], np.isnan(total)
        first = np.where(is_start, outputs[..., term] if term < outputs.shape[-1] else np.nan, first)
        steps = np.where(is_start, 0, steps + 1)
        if simulation == "recursive":
            value = ratio(u - a * total, 1 + a / 2)
        else:
            value = first * np.exp(-a * steps) + u * steps * _expm1_over(-a * steps) - total
        simulated[..., term] = np.where(is_start, first, value)
        total = np.where(is_start, first, total + value)
    return simulated


def _status(values: Floats) -> NDArray[np.integer]:
    is_present = ~np.isnan(values)
    stretches = (np.diff(is_present, prepend=False) & is_present).sum(axis=-1)
    return np.select(
        [is_present.sum(axis=-1) < MIN_TERMS, stretches > 1, _is_unusable(values).any(axis=-1)],
        [Status.TOO_SHORT, Status.HAS_GAP, Status.NOT_POSITIVE],
        Status.FITTED,
    )


def _checks(values: Floats, fitted: Floats, is_predicted: Flags) -> Checks:
    errors = values - fitted
    deviations = errors - observed_mean(errors)[..., None]
    spread = np.sqrt(observed_mean((values - observed_mean(values)[..., None]) ** 2))
    spread = np.where(spread > 1e-12 * observed_mean(values), spread, np.nan)
    spread_ratio = np.sqrt(observed_mean(deviations**2)) / spread
    small_share = observed_mean(np.heaviside(0.6745 * spread[..., None] - np.abs(deviations), 0))
    level = 1 + np.maximum(
        np.digitize(spread_ratio, [0.35, 0.5, 0.65], right=True), np.digitize(small_share, [0.95, 0.8, 0.7])
    )
    mape = observed_mean(np.abs(errors / values), is_predicted)
    return Checks(mape, spread_ratio, small_share, np.where(np.isnan(spread_ratio), np.nan, level))


def _accumulated(values: Floats) -> Floats:
    """Running totals along the last axis, starting again after a gap."""
    totals = values.copy()
    for term in range(1, values.shape[-1]):
        totals[..., term] += np.nan_to_num(totals[..., term - 1])
    return totals


def _clipped(forecast: Floats, bounds: Bounds) -> tuple[Floats, Flags]:
    clipped = np.clip(forecast, *bounds)
    return clipped, np.abs(clipped - forecast) > 1e-9


def _is_unusable(values: Floats) -> Flags:
    return (values <= 0) | np.isinf(values)


def _expm1_over(a: Floats) -> Floats:
    return np.where(a == 0, 1, ratio(np.expm1(a), a))
