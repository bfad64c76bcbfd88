"""Model cards: how a model did on the held-out terms, overall and for each kind of class."""

from typing import Any

import numpy as np
import polars as pl

from termscore_ml.features.forecast import years_seen
from termscore_ml.intervals import interval_score
from termscore_ml.outcome import Outcome
from termscore_ml.panel import GROUP, grades

NEW_FOR_YEARS = 1
# Fewer teachers than this, and a group's errors would describe individuals.
MIN_TEACHERS = 5


def held_out_errors(outcome: Outcome, name: str) -> pl.DataFrame:
    """A row for each held-out class: how it is grouped, and how the model did on it."""
    panel, rows, actual = outcome.panel, outcome.judged, outcome.actual
    predicted = outcome.verdict.held_out[name]
    said = outcome.columns(name, rows, predicted, outcome.until)
    measures = {
        "error": predicted - actual,
        "accuracy": said.get("grade", grades(predicted)) == grades(actual),
    }
    if "low" in said:
        measures["coverage"] = (said["low"] <= actual) & (actual <= said["high"])
        measures["interval_score"] = interval_score(actual, said["low"], said["high"])
    answers = panel.answers[rows]
    groups = {
        "answers": np.select([answers < 10, answers < 25], ["under 10", "10 to 24"], "25 or more"),
        "experience": np.where(years_seen(panel, panel.teacher)[rows] < NEW_FOR_YEARS, "new", "experienced"),
    }
    classes = panel.classes[rows].select("term", "teacher", pl.col("department").alias(f"{GROUP}department"))
    supplied = panel.classes[rows].select(pl.selectors.starts_with(GROUP)).to_dict()
    return classes.with_columns(
        **supplied
        | {f"{GROUP}{name}": pl.Series(values, dtype=pl.String) for name, values in groups.items()}
        | {name: pl.Series(values, dtype=pl.Float64) for name, values in measures.items()}
    )


def card(outcome: Outcome, name: str) -> dict[str, Any]:
    """Bias is predicted less actual. Coverage is measured on the classes that calibrated the intervals."""
    errors = held_out_errors(outcome, name)
    figures = [
        pl.len().alias("classes"),
        pl.col("error").pow(2).mean().sqrt().round(4).alias("rmse"),
        pl.col("error").mean().round(4).alias("bias"),
        pl.selectors.by_name("accuracy", "coverage", "interval_score", require_all=False).mean().round(4),
    ]
    return {
        "held_out_terms": errors["term"].unique(maintain_order=True).to_list(),
        "overall": errors.select(figures).to_dicts()[0],
        "by": {
            column.removeprefix(GROUP): errors.filter(
                pl.col("teacher").n_unique().over(column) >= MIN_TEACHERS
            )
            .group_by(value=pl.col(column).fill_null("not given"))
            .agg(figures)
            .sort("value")
            .to_dicts()
            for column in errors.columns
            if column.startswith(GROUP)
        },
    }
