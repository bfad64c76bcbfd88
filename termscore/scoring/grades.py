"""Grades: TAE cut into five, and the fuzzy evaluation of the same answers."""

import polars as pl

from termscore.ledger.releases import DECIMALS
from termscore_ml.methods import fuzzy

GRADES = range(1, 6)


def grade_of(score: pl.Expr, cuts: tuple[float, ...]) -> pl.Expr:
    """A tie goes up. The score is rounded as it is published, so that 4.5 on paper is never 4.4999."""
    return pl.when(score.is_not_null()).then(
        1 + pl.sum_horizontal(score.round(DECIMALS) >= cut for cut in cuts)
    )


def fuzzy_grades(tae_pools: pl.DataFrame) -> pl.DataFrame:
    """Each unit's membership of the five grades, under the very weights of its TAE, and the grades that follow."""
    shares = tae_pools.select(
        "unit",
        **{
            f"membership_{grade}": pl.col("weight") * pl.col(f"n{grade}") / pl.col("answers")
            for grade in GRADES
        },
    )
    memberships = shares.group_by("unit", maintain_order=True).sum()
    graded = fuzzy.grades(memberships.drop("unit").to_numpy())
    return memberships.with_columns(
        fuzzy_grade=pl.Series(graded.classical).cast(pl.Int16),
        grey_grade=pl.Series(graded.grey).cast(pl.Int16),
        is_fuzzy_grade_tied=pl.Series(graded.is_classical_tied),
        is_grey_grade_tied=pl.Series(graded.is_grey_tied),
    )
