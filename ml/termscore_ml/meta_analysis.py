"""Random-effects meta-analysis (DerSimonian and Laird), with a teacher's classes as the studies."""

from typing import NamedTuple

import numpy as np

from termscore_ml.methods.arrays import Floats, ratio


class Pooled(NamedTuple):
    """NaN where there is no study."""

    effect: Floats
    standard_error: Floats
    heterogeneity: Floats  # tau squared: how much the classes truly differ


def random_effects(effects: Floats, variances: Floats) -> Pooled:
    """Pool each row of studies (..., studies). NaN marks an absent study."""
    is_present = ~np.isnan(effects)
    values = np.where(is_present, effects, 0)
    weight = np.where(is_present, 1 / variances, 0)
    total = weight.sum(axis=-1)
    fixed = ratio((weight * values).sum(axis=-1), total)
    scatter = (weight * (values - fixed[..., None]) ** 2).sum(axis=-1)
    freedom = is_present.sum(axis=-1) - 1
    scale = np.where(freedom > 0, total - ratio((weight**2).sum(axis=-1), total), np.inf)
    heterogeneity = np.maximum((scatter - freedom) / scale, 0)
    weight = np.where(is_present, 1 / (variances + heterogeneity[..., None]), 0)
    total = weight.sum(axis=-1)
    return Pooled(ratio((weight * values).sum(axis=-1), total), np.sqrt(ratio(1, total)), heterogeneity)
