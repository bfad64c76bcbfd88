"""Whether the rater groups agree about the teachers, and whether a group's items hang together."""

from typing import Any

import polars as pl

from termscore.campus.settings import RATERS
from termscore.scoring.grades import grade_of
from termscore_ml.methods import reliability

SCHEMA = {
    **dict.fromkeys(["statistic", "raters", "note"], pl.String),
    **dict.fromkeys(["value", "low", "high", "p_value"], pl.Float64),
    **dict.fromkeys(["df", "count_rows", "count_dropped"], pl.Int32),
}


def reliability_table(teachers: pl.DataFrame, moments: pl.DataFrame, cuts: tuple[float, ...]) -> pl.DataFrame:
    groups = [rater for rater in RATERS if teachers[f"{rater}_score"].count() >= 2]
    # Few teachers are seen by every group, so each is also compared with the first alone.
    panels = [groups] * (len(groups) > 2) + [[groups[0], other] for other in groups[1:]]
    rows = [row for panel in panels for row in _agreement(teachers, panel, cuts)]
    for group in moments.iter_rows(named=True):
        alpha = reliability.alpha_from_variances(
            group["count_items"], group["item_deviations"], group["total_deviations"]
        )
        rows.append(
            {
                "statistic": "cronbach_alpha",
                "raters": group["rater"],
                "value": float(alpha),
                "count_rows": group["count_forms"],
            }
        )
    return pl.DataFrame(rows, schema=SCHEMA)


def _agreement(teachers: pl.DataFrame, panel: list[str], cuts: tuple[float, ...]) -> list[dict[str, Any]]:
    columns = [pl.col(f"{rater}_score") for rater in panel]
    scores = teachers.select(columns).to_numpy()
    grades = teachers.select(grade_of(column, cuts).alias(str(place)) for place, column in enumerate(columns))
    tests = {
        "chi_square": reliability.grade_chi_square(grades.to_numpy()),
        "friedman": reliability.friedman(scores),
    }
    icc = reliability.icc(scores)
    rows: list[dict[str, Any]] = [
        {
            "statistic": name,
            "value": test.statistic,
            "df": test.df,
            "p_value": test.p,
            "note": "p from shuffling the groups within each teacher" if test.is_permuted else None,
        }
        for name, test in tests.items()
    ]
    rows.append({"statistic": "icc", "value": icc.agreement, "low": icc.low, "high": icc.high})
    rows.append({"statistic": "fleiss_kappa", "value": reliability.fleiss_kappa(grades.to_numpy())})
    return [
        {**row, "raters": ", ".join(panel), "count_rows": icc.rows, "count_dropped": icc.dropped}
        for row in rows
    ]
