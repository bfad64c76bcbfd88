"""Assembles the tables of one term's release, named as in schema `release`."""

import polars as pl

from termscore.campus.settings import Policy, Weights
from termscore.ledger.releases import DECIMALS
from termscore.scoring import breakdown, dynamics, insights
from termscore.scoring.criteria import criteria_of, declared_weights
from termscore.scoring.grades import fuzzy_grades, grade_of
from termscore.scoring.inputs import Edition
from termscore.scoring.noise import with_noise
from termscore.scoring.norms import norms
from termscore.scoring.reliability import reliability_table
from termscore.scoring.sheet import MEASURES, Sheet, score_sheet
from termscore.scoring.units import KEYS, Units, units_of

Tables = dict[str, pl.DataFrame]


def record_tables(edition: Edition, policy: Policy, earlier: pl.DataFrame) -> Tables:
    """`earlier` holds the teachers' scores from the published terms before this one, oldest first."""
    units, pools = units_of(edition.classes), with_noise(edition.pools, edition.moments)
    final = pools.filter(stage="final")
    sheet = score_sheet(units, final, edition.items, policy)
    scores = _rounded(_graded(sheet, policy, earlier))
    classes, teachers, departments = (
        scores.filter(level=level) for level in ("class", "teacher", "department")
    )
    selections = _mid_term_selections(pools) + [
        ("final", part, final.filter(part=part)) for part in final["part"].drop_nulls().unique().sort()
    ]
    tables = {
        "class_scores": classes,
        "teacher_scores": teachers,
        "department_scores": departments,
        "breakdowns": _keyed(units, breakdown.breakdowns(sheet)),
        "partial_scores": _partial_scores(units, selections, edition, policy, sheet.weights),
        "norms": norms(classes),
        "reliability": reliability_table(teachers, edition.moments, policy.grade_cuts),
        "teacher_profiles": edition.profiles,
        **_analysis(units, teachers, sheet, edition, policy, earlier),
    }
    return {name: _rounded(table) for name, table in tables.items()}


def interim_tables(edition: Edition, policy: Policy, is_open: bool) -> Tables:
    """What may be seen before the record: mid-term scores, and for an open term, response rates."""
    selections = _mid_term_selections(with_noise(edition.pools, edition.moments))
    tables = {"partial_scores": _partial_scores(units_of(edition.classes), selections, edition, policy, None)}
    if is_open:
        tables["response_rates"] = edition.classes
    return {name: _rounded(table) for name, table in tables.items()}


def _graded(sheet: Sheet, policy: Policy, earlier: pl.DataFrame) -> pl.DataFrame:
    taught = earlier.group_by("teacher").agg(classes_before=pl.col("count_visible_classes").sum())
    classes_to_date = pl.col("count_visible_classes") + pl.col("classes_before").fill_null(0)
    has_enough_classes = (pl.col("level") != "teacher") | (classes_to_date >= policy.reliable_classes)
    return (
        breakdown.with_group_scores(sheet.scores, sheet, policy)
        .join(fuzzy_grades(sheet.tae_pools), on="unit", how="left", maintain_order="left")
        .join(taught, on="teacher", how="left", maintain_order="left")
        .with_columns(
            grade=grade_of(pl.col("tae"), policy.grade_cuts),
            is_reliable=(pl.col("responses") >= policy.reliable_responses)
            & pl.col("tae").is_not_null()
            & has_enough_classes,
        )
    )


def _analysis(
    units: Units,
    teachers: pl.DataFrame,
    sheet: Sheet,
    edition: Edition,
    policy: Policy,
    earlier: pl.DataFrame,
) -> Tables:
    tables, over = {}, policy.weights.over
    criteria: dict[str, tuple[dict, pl.DataFrame]] = {over: (sheet.weights, sheet.criteria)}
    if leaves := criteria_of(edition.items, "indicators"):
        weights = sheet.weights if over == "indicators" else declared_weights(leaves, Weights())
        nodes = breakdown.indicator_scores(sheet.pools, weights, policy)
        tables["indicator_scores"] = _keyed(units, nodes.rename({"low": "score_low", "high": "score_high"}))
        criteria.setdefault("indicators", (dict.fromkeys(leaves), nodes.rename({"indicator": "criterion"})))
    described = []
    for kind, (weights, estimates) in criteria.items():
        degrees = insights.grey_degrees(teachers, estimates, list(weights))
        columns = {"criterion": list(weights), "weight": list(weights.values()), "grey_degree": degrees}
        schema = {"criterion": pl.String, "weight": pl.Float64, "grey_degree": pl.Float64}
        described.append(
            pl.DataFrame(columns, schema=schema).with_columns(kind=pl.lit(kind.removesuffix("s")))
        )
    series = dynamics.latest_series(teachers, earlier)
    parts = [
        teachers.select("teacher", "department"),
        insights.standings(teachers, sheet, policy.confidence),
        # The finest criteria come last, and make the most useful advice.
        insights.focus(teachers, estimates, list(weights), degrees),
        dynamics.trends(series["tae"]),
    ]
    return {
        **tables,
        "criteria": pl.concat(described),
        "teacher_insights": pl.concat(parts, how="horizontal").filter(teachers["tae"].is_not_null()),
        "driver_models": dynamics.driver_model(series, "overall" in edition.items["dimension"]),
    }


def _mid_term_selections(pools: pl.DataFrame) -> list[tuple[str, str | None, pl.DataFrame]]:
    return [
        (stage, None, pools.filter(stage=stage))
        for stage in pools["stage"].unique().sort()
        if stage != "final"
    ]


def _partial_scores(
    units: Units,
    selections: list[tuple[str, str | None, pl.DataFrame]],
    edition: Edition,
    policy: Policy,
    weights: dict[str, float] | None,
) -> pl.DataFrame:
    sheets = [
        score_sheet(units, pools, edition.items, policy, weights)
        .scores.drop_nulls("tae")
        .select(
            *KEYS,
            *MEASURES.values(),
            "tae_low",
            "tae_high",
            stage=pl.lit(stage),
            part=pl.lit(part, pl.String),
        )
        for stage, part, pools in selections
    ]
    return pl.concat(sheets) if sheets else pl.DataFrame()


def _keyed(units: Units, rows: pl.DataFrame) -> pl.DataFrame:
    return units.rows.select("unit", *KEYS).join(rows, on="unit", maintain_order="left_right")


def _rounded(table: pl.DataFrame) -> pl.DataFrame:
    # Adding zero turns -0.0 into 0.0, which would otherwise hash differently.
    return table.with_columns(pl.col(pl.Float64).fill_nan(None).round(DECIMALS) + 0.0)
