"""What is known of a class before its term starts. No column depends on the questionnaire."""

from collections.abc import Iterator

import numpy as np

from termscore_ml.baseline import ANSWER_VARIANCE, EFFECT_VARIANCES, Baseline, crossed_effects
from termscore_ml.meta_analysis import random_effects
from termscore_ml.methods.arrays import Floats, ratio
from termscore_ml.panel import KNOWN, OUTCOME, Ints, Panel
from termscore_ml.past import against_term, earlier_mean, earlier_rows, earlier_sums, first_rows

Columns = Iterator[tuple[str, Floats]]

SIZE_EDGES = [12, 20, 30, 50, 100]
NEW_FOR_YEARS = 0.6


def forecast_columns(baseline: Baseline) -> Columns:
    panel = baseline.panel
    yield from panel.prefixed(KNOWN).items()
    yield from _timetable(panel)
    yield from _effects(baseline)
    yield from _recent_form(baseline)
    yield from _habits(baseline)
    yield from _experience(panel)
    yield from _fit_to_setting(baseline)
    yield from _meta_analysis(baseline)


def log_size(panel: Panel) -> Floats:
    return np.log1p(panel.numbers("enrolled"))


def years_seen(panel: Panel, key: Ints) -> Floats:
    return panel.years - panel.years[first_rows(key)][key]


def _keys(panel: Panel) -> dict[str, Ints]:
    return {"teacher": panel.teacher, "pairing": panel.pairing, "course": panel.course}


def _timetable(panel: Panel) -> Columns:
    size = log_size(panel)
    yield "size", size
    yield "season_sine", np.sin(2 * np.pi * panel.calendar_years)
    yield "season_cosine", np.cos(2 * np.pi * panel.calendar_years)
    for name, columns in {
        "section": ["section"],
        "teacher": ["teacher"],
        "course": ["series"],
        "pairing": ["teacher", "series"],
    }.items():
        key = panel.codes("term", *columns)
        classes = np.bincount(key)[key]
        yield f"{name}_classes", np.log(classes)
        if name in ("teacher", "course"):
            yield f"size_within_{name}", size - np.bincount(key, size)[key] / classes
        if name == "teacher":
            yield "teacher_students", np.log1p(np.bincount(key, panel.numbers("enrolled"))[key])


def _effects(baseline: Baseline) -> Columns:
    panel = baseline.panel
    yield "expected_standing", baseline.expected - baseline.campus
    yield from zip((f"{name}_effect" for name in EFFECT_VARIANCES), baseline.effects.T, strict=True)
    # All the items together, over a shorter and a longer memory, as departures from the baseline's own.
    everything = against_term(panel, panel.pooled()[0], baseline.weights)
    for memory, half_life in {"recent": 0.7, "lasting": 8}.items():
        departures = crossed_effects(panel, everything, baseline.weights, half_life) - baseline.effects
        yield from zip((f"{name}_{memory}_effect" for name in EFFECT_VARIANCES), departures.T, strict=True)


def _recent_form(baseline: Baseline) -> Columns:
    panel = baseline.panel
    form = np.c_[baseline.standing, baseline.surprise]
    half_lives = {"teacher": (0.4, 1.5, 6), "pairing": (0.5, 3), "course": (0.7, 4), "department": (2,)}
    for name, lives in half_lives.items():
        for half_life in lives:
            sums, evidence = earlier_sums(panel, getattr(panel, name), form, baseline.weights, half_life)
            yield f"{name}_standing_{half_life}", sums[:, 0] / (evidence[:, 0] + 5)
            yield f"{name}_surprise_{half_life}", sums[:, 1] / (evidence[:, 1] + 5)
            yield f"{name}_evidence_{half_life}", np.log1p(evidence[:, 0])


def _habits(baseline: Baseline) -> Columns:
    """How earlier classes answered, beyond their mean."""
    panel = baseline.panel
    shares, size = panel.shares(np.ones(len(panel.items), bool)), log_size(panel)
    habits = {
        "lowest_share": shares[:, 0],
        "good_share": shares[:, 3],
        "highest_share": shares[:, 4],
        "response_rate": np.minimum(ratio(panel.answers, panel.numbers("enrolled")), 1.2),
        "squared_surprise": baseline.surprise**2,
        "answers": np.log(panel.answers),
        "size_change": size,
    }
    table = np.column_stack(list(habits.values()))
    for name, key in _keys(panel).items():
        means = earlier_mean(panel, key, table, baseline.weights, half_life=2)
        means[:, -1] = size - means[:, -1]
        yield from zip((f"{name}_{habit}" for habit in habits), means.T, strict=True)
    for name, values in panel.prefixed(OUTCOME).items():
        gap = values - panel.overall if name.endswith("_level") else values
        yield f"teacher_{name}", earlier_mean(panel, panel.teacher, gap, baseline.weights, half_life=2)


def _experience(panel: Panel) -> Columns:
    has_results = np.bincount(panel.term, panel.is_scored)[panel.term] > 0
    for name, key in _keys(panel).items():
        visible, taught = earlier_sums(panel, key, panel.is_scored * 1.0, has_results * 1.0, half_life=2)
        yield f"{name}_years", np.log1p(np.minimum(years_seen(panel, key), 8))
        yield f"{name}_taught", np.log1p(taught)
        yield f"{name}_visible_share", ratio(visible, taught)


def _fit_to_setting(baseline: Baseline) -> Columns:
    """Earlier surprises in a setting like this one: the season, the class's size, a newcomer in charge."""
    panel = baseline.panel
    season = (panel.calendar_years % 1 * 4 + 0.1).astype(int) % 4
    size = np.digitize(np.nan_to_num(panel.numbers("enrolled")), SIZE_EDGES)
    is_new = years_seen(panel, panel.teacher) < NEW_FOR_YEARS
    is_first_time = years_seen(panel, panel.pairing) == 0
    settings = {
        "department_newcomers": panel.department * 2 + is_new,
        "course_newcomers": panel.course * 2 + is_new,
        "course_first_timers": panel.course * 2 + is_first_time,
        "course_in_season": panel.course * 4 + season,
        "teacher_in_season": panel.teacher * 4 + season,
        "teacher_at_size": panel.teacher * 6 + size,
        "course_at_size": panel.course * 6 + size,
        "department_at_size": panel.department * 6 + size,
        "teacher_in_department": panel.codes("teacher", "department"),
    }
    for name, key in settings.items():
        yield name, earlier_mean(panel, key, baseline.surprise, baseline.weights, half_life=4, doubt=30)


def _meta_analysis(baseline: Baseline) -> Columns:
    panel = baseline.panel
    scored = np.flatnonzero(panel.is_scored)
    turn = panel.codes("teacher", "term")
    asked = first_rows(turn)
    window = earlier_rows(
        panel.teacher[scored], panel.term[scored], panel.teacher[asked], panel.term[asked], length=16
    )
    # A class in which everyone agreed has no variance of its own, so each borrows two typical answers.
    answers = panel.answers
    variance = (panel.numbers("spread") ** 2 * answers + 2 * ANSWER_VARIANCE) / (answers + 2) / answers
    studies = (np.append(values[scored], np.nan)[window] for values in (baseline.standing, variance))
    for name, values in random_effects(*studies)._asdict().items():
        yield f"meta_{name}", values[turn]
