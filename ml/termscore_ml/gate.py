"""Chooses between the models, their blend and the baseline, on terms that none was trained on."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import lsq_linear

from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import HIGHEST, LOWEST, Ints

BASELINE, BLEND = "baseline", "blend"
MIN_CLASSES = 30


@dataclass(frozen=True)
class Verdict:
    chosen: str
    reason: str
    blend: dict[str, float]
    """The share of each model's correction that the blend takes. Empty if there is no blend."""
    held_out: dict[str, Floats]
    """What each candidate predicted for the held-out classes."""


def blended(predictions: dict[str, Floats], weights: dict[str, float]) -> Floats:
    baseline = predictions[BASELINE]
    correction = sum(weight * (predictions[name] - baseline) for name, weight in weights.items())
    return np.clip(baseline + correction, LOWEST, HIGHEST)


def judge(actual: Floats, predictions: dict[str, Floats], teacher: Ints) -> Verdict:
    """`predictions` has the baseline's and each model's, for the same held-out classes."""
    if len(predictions) == 1:
        return Verdict(BASELINE, "No model was trained.", {}, predictions)
    if len(actual) < MIN_CLASSES:
        reason = (
            f"The held-out terms have {len(actual)} scored classes, and {MIN_CLASSES} are needed to judge."
        )
        return Verdict(BASELINE, reason, {}, predictions)
    # The blend is judged like the rest, on classes that did not set its weights: the other half of the teachers.
    blend = np.empty(len(actual))
    for half in (teacher % 2 == 0, teacher % 2 == 1):
        weights = _weights(actual[~half], {name: values[~half] for name, values in predictions.items()})
        blend[half] = blended(predictions, weights)[half]
    held_out = {**predictions, BLEND: blend}
    errors = {name: float(np.sqrt(np.mean((values - actual) ** 2))) for name, values in held_out.items()}
    best = min((name for name in errors if name != BASELINE), key=errors.__getitem__)
    figures = f"RMSE {errors[best]:.4f} against {errors[BASELINE]:.4f} on {len(actual):,} held-out classes."
    weights = _weights(actual, predictions)
    if errors[best] < errors[BASELINE]:
        return Verdict(best, f"It beat the baseline: {figures}", weights, held_out)
    return Verdict(BASELINE, f"No model beat the baseline. The best was {best}: {figures}", weights, held_out)


def _weights(actual: Floats, predictions: dict[str, Floats]) -> dict[str, float]:
    """Least squares between 0 and 1, drawn to equal shares: the models are alike, so the data barely decide."""
    baseline = predictions[BASELINE]
    corrections = {name: values - baseline for name, values in predictions.items() if name != BASELINE}
    count, residual = len(corrections), actual - baseline
    pull = 4 * np.sqrt((residual @ residual + 1e-6) / (len(residual) + 1))
    inputs = np.vstack([np.column_stack(list(corrections.values())), pull * np.eye(count)])
    fitted = lsq_linear(inputs, np.append(residual, np.full(count, pull / count)), (0, 1), method="bvls")
    return dict(zip(corrections, fitted.x.round(4).tolist(), strict=True))
