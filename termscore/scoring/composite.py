"""Every score is a weighted sum of pools' means. This works out the weights, and from them the sums."""

from statistics import NormalDist

import numpy as np
import polars as pl

from termscore.campus.settings import SCORED_DIMENSIONS, RaterWeights

WEIGHT = pl.col("weight")


def by_criterion(pools: pl.DataFrame, column: str) -> pl.DataFrame:
    """The scored pools, each with its dimension or indicator as `criterion`."""
    scored = pools.filter(pl.col("dimension").is_in(SCORED_DIMENSIONS))
    return scored.with_columns(criterion=pl.col(column)).drop_nulls("criterion")


def weigh_raters(pools: pl.DataFrame, raters: RaterWeights) -> pl.DataFrame:
    """Adds `weight`: the pool's share of its unit's score on its criterion.

    A missing group's weight goes to the present ones in proportion, but never to self. Self alone is no score.
    """
    given = raters.model_dump()
    shares = {rater: weight / sum(given.values()) for rater, weight in given.items()}
    criterion = ("unit", "criterion")
    is_self, share = pl.col("rater") == "self", pl.col("weight")
    within_group = pl.col("answers") / pl.col("answers").sum().over(*criterion, "rater")
    return (
        pools.with_columns(
            weight=within_group * pl.col("rater").replace_strict(shares, return_dtype=pl.Float64)
        )
        .with_columns(
            _self=(share * is_self).sum().over(criterion), _others=(share * ~is_self).sum().over(criterion)
        )
        .filter(pl.col("_others") > 0)
        .with_columns(
            weight=share * pl.when(is_self).then(1).otherwise((1 - pl.col("_self")) / pl.col("_others"))
        )
        .drop("_self", "_others")
    )


def weigh_overall(pools: pl.DataFrame, has_overall_item: bool) -> pl.DataFrame:
    """The students' pools behind `overall`, weighted by their answers."""
    dimensions = ["overall"] if has_overall_item else SCORED_DIMENSIONS
    students = pools.filter(pl.col("rater") == "student", pl.col("dimension").is_in(dimensions))
    return students.with_columns(
        criterion=pl.lit("overall"), weight=pl.col("answers") / pl.col("answers").sum().over("unit")
    )


def weigh_criteria(
    pools: pl.DataFrame, weights: dict[str, float], within: tuple[str, ...] = ("unit",)
) -> pl.DataFrame:
    """Scales each criterion's pools to its weight, shared out over the criteria that have a score."""
    of_criterion = (
        pl.col("criterion").replace_strict(weights, default=0, return_dtype=pl.Float64) if weights else 0
    )
    scaled = pools.with_columns(weight=WEIGHT * of_criterion).filter(WEIGHT > 0)
    return scaled.with_columns(weight=WEIGHT / WEIGHT.sum().over(within))


def weigh_tae(criteria: pl.DataFrame, overall: pl.DataFrame, weights: dict[str, float]) -> pl.DataFrame:
    """`overall` stands in only for a unit that has no criterion with a score."""
    composite = weigh_criteria(criteria, weights)
    fallback = overall.join(composite, on="unit", how="anti", maintain_order="left")
    return pl.concat([composite, fallback.select(composite.columns)])


def estimate(weighted: pl.DataFrame, by: tuple[str, ...], confidence: float) -> pl.DataFrame:
    """`score`, its standard `error`, and its interval, `low` to `high`. Classes and groups err independently."""
    reach = NormalDist().inv_cdf((1 + confidence) / 2) * pl.col("error")
    terms = weighted.select(
        *by,
        "class_no",
        "rater",
        score=WEIGHT * pl.col("mean"),
        shared=WEIGHT * pl.col("shared_error"),
        own=(WEIGHT * pl.col("own_error")) ** 2,
    )
    return (
        terms.group_by(*by, "class_no", "rater", maintain_order=True)
        .sum()
        .with_columns(error=pl.col("shared") ** 2 + pl.col("own"))
        .group_by(by, maintain_order=True)
        .agg(pl.col("score").sum(), pl.col("error").sum().sqrt())
        .with_columns(low=(pl.col("score") - reach).clip(1, 5), high=(pl.col("score") + reach).clip(1, 5))
    )


def beside(
    units: pl.DataFrame, estimates: pl.DataFrame, names: dict[str, str], values: dict[str, str]
) -> pl.DataFrame:
    """The units, with a column for each criterion's name and each value's suffix."""
    for criterion, name in names.items():
        columns = estimates.filter(criterion=criterion).select(
            "unit", *(pl.col(value).alias(name + suffix) for value, suffix in values.items())
        )
        units = units.join(columns, on="unit", how="left", maintain_order="left")
    return units


def as_array(
    units: pl.DataFrame, estimates: pl.DataFrame, criteria: list[str], value: str = "score"
) -> np.ndarray:
    """One value of the estimates as (units, criteria), NaN where there is none."""
    names = {criterion: f"_{place}" for place, criterion in enumerate(criteria)}
    table = beside(units.select("unit"), estimates, names, {value: ""})
    return table.cast(pl.Float64).to_numpy()[:, 1:]
