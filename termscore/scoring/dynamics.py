"""Grey dynamic models over each teacher's latest terms. One step is one term in which the teacher was scored."""

import numpy as np
import polars as pl

from termscore.campus.settings import SCORED_DIMENSIONS
from termscore_ml.methods import grey_dynamics

LATEST_TERMS = 8
SCALE = (1.0, 5.0)
MEASURES = ("tae", "overall", *(name.lower() for name in SCORED_DIMENSIONS))
HISTORY_COLUMNS = ("teacher", "count_visible_classes", *MEASURES)


def latest_series(teachers: pl.DataFrame, earlier: pl.DataFrame) -> dict[str, np.ndarray]:
    """Each measure as (teachers, LATEST_TERMS), ending with this term, and padded with NaN at the start."""
    rows = teachers.with_row_index("row").drop_nulls("tae")
    past = earlier.drop_nulls("tae").join(rows.select("teacher", "row"), on="teacher", maintain_order="left")
    steps = (
        pl.concat([frame.select("row", *MEASURES) for frame in (past, rows)])
        .with_columns(step=pl.int_range(pl.len()).over("row") + LATEST_TERMS - pl.len().over("row"))
        .filter(pl.col("step") >= 0)
    )
    series = np.full((len(MEASURES), teachers.height, LATEST_TERMS), np.nan)
    series[:, steps["row"].to_numpy(), steps["step"].to_numpy()] = steps.select(MEASURES).to_numpy().T
    return dict(zip(MEASURES, series, strict=True))


def trends(tae: np.ndarray) -> pl.DataFrame:
    """GM(1,1) for each teacher, with its checks, and its past errors beside those of two plain guesses."""
    trend, errors = grey_dynamics.gm11(tae, bounds=SCALE), grey_dynamics.rolling_errors(tae, SCALE)
    statuses = np.array([status.name.lower() for status in grey_dynamics.Status])
    columns = {
        "trend_terms": np.isfinite(tae).sum(axis=1),
        "trend_status": statuses[trend.status],
        "trend_growth": np.expm1(-trend.a),
        "trend_next": trend.forecast[:, 0],
        "is_trend_clipped": trend.is_clipped[:, 0],
        "is_trend_smooth": trend.is_smooth,
        "trend_mape": trend.checks.mape,
        "trend_spread_ratio": trend.checks.spread_ratio,
        "trend_small_error_share": trend.checks.small_error_share,
        "trend_fit_level": trend.checks.level,
        "trend_error": errors.grey,
        "last_value_error": errors.last_value,
        "mean_error": errors.mean,
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(
        pl.col("trend_fit_level").cast(pl.Int16),
        pl.when(pl.col("trend_status") == "fitted").then(pl.col("is_trend_clipped", "is_trend_smooth")),
    )


def driver_model(series: dict[str, np.ndarray], has_overall_item: bool) -> pl.DataFrame:
    """GM(1,N) of `overall` on the dimensions, with all teachers' equations pooled, or why there is none."""
    dimensions = [name for name in SCORED_DIMENSIONS if np.isfinite(series[name.lower()][:, -1]).any()]
    if not has_overall_item or not dimensions:
        return pl.DataFrame({"note": ["Not fitted: it needs both an overall item and scored dimensions."]})
    drivers = np.stack([series[name.lower()] for name in dimensions], axis=-1)
    try:
        model = grey_dynamics.gm1n(series["overall"], drivers, drivers[:, -1:], bounds=SCALE)
    except ValueError as error:
        return pl.DataFrame({"note": [f"Not fitted: {error}."]})
    checks = {name: float(value) for name, value in model.checks._asdict().items()}
    return pl.DataFrame(
        {"dimension": dimensions, "coefficient": model.b, "influence": model.influence}
    ).with_columns(
        development=model.a,
        count_equations=model.equations,
        fit_level=pl.lit(checks.pop("level")).fill_nan(None).cast(pl.Int16),
        note=pl.lit(
            "As many unknowns as equations, so the checks prove nothing." if model.is_exact else None
        ),
        **checks,
    )
