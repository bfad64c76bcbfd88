"""Screens candidate indicators on how important students, teachers and experts find them."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from rich.table import Table
from rich.text import Text

from termscore.campus.columns import folded, one_of, require, stacked
from termscore.campus.findings import Findings
from termscore.campus.questionnaire import LEVEL_SEPARATOR
from termscore.campus.tables import read_table
from termscore.campus.values import is_not_applicable, to_numbers
from termscore.errors import InputError
from termscore_ml.methods.screening import HIGH, RECOGNISED, screen

REQUIRED = ("group", "indicator", "rating")
MARKERS = {"student": "o", "teacher": "s", "expert": "^"}
GROUPS = tuple(MARKERS)
ROUNDS = ("1", "2")
MOST_INDICATORS = 300
LONGEST_NAME = 200


@dataclass(frozen=True)
class Screened:
    decisions: pl.DataFrame
    """indicator, first_round, decision and reason, in the file's order."""
    means: pl.DataFrame
    """round, group, indicator, mean, n and band. `round` is null where one survey serves both rounds."""
    notices: tuple[str, ...]


def screen_file(path: Path, *, strict: bool = False) -> Screened:
    table = read_table(path, REQUIRED)
    ratings = _checked(stacked([table], (*REQUIRED, "round")), table.name)
    indicators = ratings.select("indicator").unique(maintain_order=True)
    means = (
        ratings.select("round", "group")
        .unique()
        .sort("round", pl.col("group").cast(pl.Enum(GROUPS)))
        .join(indicators, how="cross", maintain_order="left_right")
        .join(
            ratings.group_by("round", "group", "indicator").agg(
                mean=pl.col("rating").mean(), n=pl.col("rating").count()
            ),
            on=["round", "group", "indicator"],
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        .with_columns(pl.col("n").fill_null(0))
    )
    in_first, in_second = ((means["round"] == name).fill_null(True).to_numpy() for name in ROUNDS)
    first, second = (
        means["mean"].to_numpy()[rows].reshape(-1, indicators.height).T for rows in (in_first, in_second)
    )
    is_primary = ~indicators["indicator"].str.contains(LEVEL_SEPARATOR, literal=True)
    result = screen(first, second, is_primary.to_numpy(), strict=strict)
    bands = np.full(means.height, "", dtype="U8")
    bands[in_second] = result.bands.T.ravel()
    decisions = indicators.with_columns(
        first_round=pl.Series(result.first_round),
        decision=pl.Series(result.decision),
        reason=pl.Series(result.reason).replace("", None),
    )
    return Screened(
        _with_orphans_reviewed(decisions),
        means.with_columns(band=pl.Series(bands).replace("", None)),
        table.notices,
    )


def _checked(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    findings = Findings()
    rows = require(rows, ["group", "indicator", *(["round"] if rows["round"].count() else [])], findings)
    spellings = {group + ending: group for group in GROUPS for ending in ("", "s")}
    rows = one_of(rows, "group", spellings, "student, teacher or expert", findings)
    rows = one_of(rows, "round", {number: number for number in ROUNDS}, "1 or 2", findings)
    rows = rows.with_columns(
        is_answered=rows["rating"].is_not_null() & ~is_not_applicable(rows["rating"]),
        rating=to_numbers(rows["rating"]),
        indicator=pl.col("indicator")
        .str.replace_all(r"[\s\p{Cc}]+", " ")
        .str.replace_all(" ?> ?", LEVEL_SEPARATOR),
    )
    is_off_scale = pl.col("is_answered") & ~pl.col("rating").is_between(1, 5).fill_null(False)
    findings.refuse(rows.filter(is_off_scale), "rating", "is not a number from 1 to 5")
    is_too_long = pl.col("indicator").str.len_chars() > LONGEST_NAME
    findings.refuse(rows.filter(is_too_long), "indicator", f"is longer than {LONGEST_NAME} characters")
    if findings.has_problems:
        raise findings.refusal()
    rows = rows.with_columns(pl.col("indicator").first().over(folded("indicator")))
    if not rows["rating"].count():
        raise InputError(f"{name}: there are no ratings")
    if rows["indicator"].n_unique() > MOST_INDICATORS:
        raise InputError(f"{name}: more than {MOST_INDICATORS} indicators; screen them in parts")
    return rows


def _with_orphans_reviewed(decisions: pl.DataFrame) -> pl.DataFrame:
    is_dropped = pl.col("decision") == "drop"
    parents = decisions.filter(is_dropped).select(folded("indicator") + LEVEL_SEPARATOR).to_series()
    is_orphan = ~is_dropped & pl.any_horizontal(False, *map(folded("indicator").str.starts_with, parents))
    return decisions.with_columns(
        decision=pl.when(is_orphan).then(pl.lit("review")).otherwise("decision"),
        reason=pl.when(is_orphan).then(pl.lit("its parent is dropped")).otherwise("reason"),
    )


def terminal_table(screened: Screened) -> Table:
    table = Table(box=None, pad_edge=False)
    surveys = screened.means.partition_by("round", as_dict=True)
    groups = [group for group in GROUPS if group in screened.means["group"]]
    for heading in ("indicator", *(f"{group} (n)" for group in groups), "round 1", "decision"):
        table.add_column(heading, overflow="fold", no_wrap=heading not in ("indicator", "decision"))
    cells = {}
    for (name,), means in surveys.items():
        for group, indicator, mean, n in means.select("group", "indicator", "mean", "n").iter_rows():
            # Rounded down, so that a mean just under a line is never shown on it.
            shown = f"{math.floor(mean * 100 + 1e-7) / 100:.2f} ({n})" if n else "unknown"
            cells[name, group, indicator] = f"{name}: {shown}" if name else shown
    for indicator, first_round, decision, reason in screened.decisions.iter_rows():
        means_shown = (
            "\n".join(cells.get((*key, group, indicator), "") for key in surveys) for group in groups
        )
        table.add_row(
            Text(indicator), *means_shown, first_round, f"{decision}: {reason}" if reason else decision
        )
    return table


def write_table(screened: Screened, path: Path) -> None:
    rows = screened.decisions.join(screened.means, on="indicator", maintain_order="left_right")
    # A leading apostrophe stops a spreadsheet from running a name as a formula.
    rows.with_columns(pl.col("indicator").str.replace(r"^([=+\-@])", "'$1")).write_csv(path)


def write_chart(screened: Screened, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    surveys = screened.means.partition_by("round", as_dict=True)
    count = screened.decisions.height
    figure = Figure(figsize=(5 * len(surveys), 1 + 0.3 * count))
    panels = figure.subplots(1, len(surveys), sharey=True, squeeze=False)[0]
    for panel, ((name,), means) in zip(panels, surveys.items(), strict=True):
        for (group,), rows in means.partition_by("group", as_dict=True).items():
            place = GROUPS.index(group)
            heights = np.arange(count) + 0.15 * (place - 1)
            panel.scatter(rows["mean"].to_numpy(), heights, c=f"C{place}", marker=MARKERS[group], label=group)
        for line, other_round, style in ((RECOGNISED, "2", "--"), (HIGH, "1", ":")):
            if name != other_round:
                panel.axvline(line, color="0.3", linestyle=style, linewidth=1)
        panel.set(xlim=(0.9, 5.1), xlabel=f"Mean importance, round {name}" if name else "Mean importance")
        panel.grid(axis="y", color="0.92")
        panel.set_axisbelow(True)
        panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(GROUPS), frameon=False)
    labels = [
        f"{row[0]} ({row[1]})" for row in screened.decisions.select("indicator", "decision").iter_rows()
    ]
    panels[0].set_yticks(range(count), labels, parse_math=False)
    panels[0].set_ylim(count - 0.5, -0.5)
    # Text stays text, so the reader's own fonts draw scripts that Matplotlib's lack.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path, bbox_inches="tight")
