"""Shows how a TAE comes about: by criterion and rater group, by group alone, and by indicator."""

import polars as pl

from termscore.campus.questionnaire import LEVEL_SEPARATOR, MOST_LEVELS
from termscore.campus.settings import RATERS, Policy
from termscore.ledger.releases import DECIMALS
from termscore.scoring import composite
from termscore.scoring.criteria import COLUMNS
from termscore.scoring.sheet import Sheet


def breakdowns(sheet: Sheet) -> pl.DataFrame:
    """A row for each unit, of lists with an entry for each criterion and rater group."""
    lines = (
        sheet.tae_pools.group_by("unit", "criterion", "rater", maintain_order=True)
        .agg(pl.col("answers", "points", "weight").sum())
        .with_columns(score=pl.col("points") / pl.col("answers"))
        .join(sheet.scores.select("unit", "tae"), on="unit", maintain_order="left")
        .with_columns(contribution=(pl.col("score") * pl.col("weight")).round(DECIMALS))
    )
    # The first line takes up the others' rounding, so that the published lines add up to the published TAE.
    left_over = pl.col("tae").round(DECIMALS) - pl.col("contribution").sum().over("unit")
    lines = lines.with_columns(pl.col("contribution") + left_over * pl.col("unit").is_first_distinct())
    return (
        lines.with_columns(pl.col("score", "weight", "contribution").round(DECIMALS))
        .group_by("unit", maintain_order=True)
        .agg(
            "answers",
            criteria="criterion",
            raters="rater",
            scores="score",
            weights="weight",
            contributions="contribution",
        )
    )


def with_group_scores(scores: pl.DataFrame, sheet: Sheet, policy: Policy) -> pl.DataFrame:
    """Adds what TAE would be from each rater group alone, and names the groups that TAE had to do without."""
    pools = composite.by_criterion(sheet.pools, COLUMNS[policy.weights.over])
    pools = pools.with_columns(
        weight=pl.col("answers") / pl.col("answers").sum().over("unit", "rater", "criterion")
    )
    groups = (
        composite.weigh_criteria(pools, sheet.weights, within=("unit", "rater"))
        .select("unit", criterion="rater", score=pl.col("weight") * pl.col("mean"))
        .group_by("unit", "criterion", maintain_order=True)
        .sum()
    )
    scores = composite.beside(scores, groups, {rater: rater for rater in RATERS}, {"score": "_score"})
    scores = scores.with_columns(
        # With no scored item, the students' view is their overall.
        student_score=pl.coalesce("student_score", "overall")
    )
    expected = [rater for rater, weight in policy.weights.raters if weight]
    missing = [pl.when(pl.col(f"{rater}_score").is_null()).then(pl.lit(rater)) for rater in expected]
    return scores.with_columns(
        missing_groups=pl.concat_str(missing, separator=", ", ignore_nulls=True).replace("", None)
    )


def indicator_scores(pools: pl.DataFrame, weights: dict[str, float], policy: Policy) -> pl.DataFrame:
    """Each unit's score at every node of the hierarchy. A parent is the weighted mean of the leaves under it."""
    leaves = composite.weigh_raters(composite.by_criterion(pools, "indicator"), policy.weights.raters)
    levels = pl.col("criterion").str.split(LEVEL_SEPARATOR)
    nodes = pl.concat(
        leaves.filter(levels.list.len() >= depth).with_columns(
            indicator=levels.list.head(depth).list.join(LEVEL_SEPARATOR), depth=pl.lit(depth)
        )
        for depth in range(1, MOST_LEVELS + 1)
    )
    is_leaf = pl.col("indicator") == pl.col("criterion")
    parents = composite.weigh_criteria(nodes.filter(~is_leaf), weights, within=("unit", "indicator"))
    return composite.estimate(
        pl.concat([parents, nodes.filter(is_leaf)]), ("unit", "indicator", "depth"), policy.confidence
    )
