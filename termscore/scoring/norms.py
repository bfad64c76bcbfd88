"""What a class's score is to be read against: the other classes of its department, and of the campus."""

import polars as pl

from termscore.scoring.sheet import MEASURES

QUANTILES = {"p10": 0.1, "p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9}


def norms(classes: pl.DataFrame) -> pl.DataFrame:
    """Each class counts once. A null department is the campus."""
    scores = classes.unpivot(
        list(MEASURES.values()), index="department", variable_name="measure"
    ).drop_nulls()
    value = pl.col("value")
    return (
        pl.concat([scores, scores.with_columns(department=pl.lit(None, pl.String))])
        .group_by("department", "measure", maintain_order=True)
        .agg(
            count_classes=pl.len(),
            mean=value.mean(),
            **{name: value.quantile(share, "linear") for name, share in QUANTILES.items()},
        )
    )
