"""90% intervals on the 1-5 scale."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import HIGHEST, LOWEST

MISS_RATE = 0.1
MIN_CALIBRATION_CLASSES = 100


def beta_shape(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The beta distribution on the scale with these moments. It has the long lower tail that ratings do."""
    width = HIGHEST - LOWEST
    place = np.clip((mean - LOWEST) / width, 0.005, 0.995)
    concentration = np.maximum(place * (1 - place) * width**2 / variance - 1, 1)
    return place * concentration, (1 - place) * concentration


def beta_interval(mean: Floats, variance: Floats, miss_rate: float = MISS_RATE) -> tuple[Floats, Floats]:
    shape = beta_shape(mean, variance)
    low, high = (
        LOWEST + (HIGHEST - LOWEST) * special.betaincinv(*shape, tail)
        for tail in (miss_rate / 2, 1 - miss_rate / 2)
    )
    return np.minimum(low, mean), np.maximum(high, mean)


@dataclass(frozen=True)
class Calibration:
    """Split conformal: one factor stretches every beta interval until enough held-out classes fall inside.

    A small class's mean moves in steps, and is often exactly 5, which a smooth distribution's interval never
    reaches. So each end also gains a `step`: what one answer moves the mean by.
    """

    stretch: float = 1.0

    @classmethod
    def fit(cls, predicted: Floats, variance: Floats, step: Floats, actual: Floats) -> "Calibration":
        if len(actual) < MIN_CALIBRATION_CLASSES:
            return cls()
        low, high = beta_interval(predicted, variance)
        reach = np.where(actual < predicted, predicted - low, high - predicted)
        needed = np.sort(np.maximum(np.abs(actual - predicted) - step, 0) / np.maximum(reach, 1e-6))
        return cls(float(needed[int(np.ceil((len(needed) + 1) * (1 - MISS_RATE))) - 1]))

    def interval(self, predicted: Floats, variance: Floats, step: Floats) -> tuple[Floats, Floats]:
        low, high = (
            predicted + self.stretch * (end - predicted) for end in beta_interval(predicted, variance)
        )
        return np.maximum(low - step, LOWEST), np.minimum(high + step, HIGHEST)


def interval_score(actual: Floats, low: Floats, high: Floats, miss_rate: float = MISS_RATE) -> Floats:
    """Width, plus a penalty for a miss (Gneiting and Raftery). Lower is better, and honesty scores best."""
    return high - low + 2 / miss_rate * (np.maximum(low - actual, 0) + np.maximum(actual - high, 0))
