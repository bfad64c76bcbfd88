"""A score sheet: every unit's dimensions, overall and TAE, from one selection of a term's pools."""

from dataclasses import dataclass

import polars as pl

from termscore.campus.settings import SCORED_DIMENSIONS, Policy
from termscore.scoring import composite
from termscore.scoring.criteria import COLUMNS, criteria_of, term_weights
from termscore.scoring.units import Units

MEASURES = {"overall": "overall", **{name: name.lower() for name in SCORED_DIMENSIONS}, "tae": "tae"}
WITH_INTERVAL = {"score": "", "low": "_low", "high": "_high"}
PER_CRITERION = ("unit", "criterion")


@dataclass(frozen=True)
class Sheet:
    scores: pl.DataFrame
    """The units, with each of MEASURES and its interval."""
    weights: dict[str, float]
    criteria: pl.DataFrame
    """The estimate for each unit and criterion of TAE."""
    pools: pl.DataFrame
    """Each unit's pools."""
    tae_pools: pl.DataFrame
    """The pools that make up each unit's TAE, with their weights."""


def score_sheet(
    units: Units,
    pools: pl.DataFrame,
    items: pl.DataFrame,
    policy: Policy,
    weights: dict[str, float] | None = None,
) -> Sheet:
    def weighed(over: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        weighted = composite.weigh_raters(composite.by_criterion(pools, COLUMNS[over]), policy.weights.raters)
        return weighted, composite.estimate(weighted, PER_CRITERION, policy.confidence)

    pools, over = units.spread(pools), policy.weights.over
    overall_pools = composite.weigh_overall(pools, "overall" in items["dimension"])
    overall = composite.estimate(overall_pools, PER_CRITERION, policy.confidence)
    criteria_pools, dimensions = weighed("dimensions")
    criteria_pools, criteria = (criteria_pools, dimensions) if over == "dimensions" else weighed(over)
    if weights is None:
        names = criteria_of(items, over)
        teachers = units.of_level("teacher")
        outcome = composite.as_array(teachers, overall, ["overall"])[:, 0]
        weights = term_weights(composite.as_array(teachers, criteria, names), outcome, names, policy.weights)
    tae_pools = composite.weigh_tae(criteria_pools, overall_pools, weights)
    tae = composite.estimate(
        tae_pools.with_columns(criterion=pl.lit("tae")), PER_CRITERION, policy.confidence
    )
    scores = composite.beside(units.rows, pl.concat([overall, dimensions, tae]), MEASURES, WITH_INTERVAL)
    return Sheet(scores, weights, criteria, pools, tae_pools)
