"""How far a pool's mean could have moved, had other raters answered."""

import polars as pl

# A pool's own variance is blended with the term's, which counts for this many raters. Five equal answers
# do not show that a sixth would agree.
PRIOR_RATERS = 4
# The variance of one answer where the term offers no evidence of it: a standard deviation of one grade.
UNKNOWN_VARIANCE = 1.0
FEWEST_FOR_CORRELATION = 30


def with_noise(pools: pl.DataFrame, moments: pl.DataFrame) -> pl.DataFrame:
    """Adds `mean`, and its standard error split in two.

    `shared_error` moves together over all that one class's raters answered. `own_error` is independent.
    With counts alone a rater's answers are taken as fully correlated, so all of the error is shared.
    """
    alike = ("rater", "stage", "dimension")
    freedom = pl.col("answers") - pl.col("count_items")
    mean = pl.col("points") / pl.col("answers")
    # Where each class has a lone rater, the spread between classes is the only bound on a rater's noise.
    typical = (
        pl.when(freedom.sum().over(alike) >= PRIOR_RATERS)
        .then((pl.col("deviations").sum() / freedom.sum()).over(alike))
        .when(pl.len().over(alike) > PRIOR_RATERS)
        .then(mean.var().over(alike))
    )
    prior = pl.when(typical > 0).then(typical).otherwise(UNKNOWN_VARIANCE)
    raters = pl.col("answers") / pl.col("count_items")
    variance = (pl.col("deviations") / pl.col("count_items") + PRIOR_RATERS * prior) / (
        raters - 1 + PRIOR_RATERS
    )
    measured = moments.filter(pl.col("within_freedom") >= FEWEST_FOR_CORRELATION).drop_nulls("correlation")
    by_rater = dict(measured.select("rater", pl.col("correlation").clip(0, 1)).iter_rows())
    correlation = (
        pl.col("rater").replace_strict(by_rater, default=1.0, return_dtype=pl.Float64) if by_rater else 1.0
    )
    return pools.with_columns(
        mean=mean,
        shared_error=(variance * correlation / raters).sqrt(),
        own_error=(variance * (1 - correlation) / pl.col("answers")).sqrt(),
    )
