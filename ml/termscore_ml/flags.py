"""Prompts for a conversation: a class far from its forecast, and a teacher whose scores are sliding."""

import numpy as np
import polars as pl
from scipy import special

from termscore_ml.baseline import Baseline
from termscore_ml.intervals import beta_shape
from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import HIGHEST, LOWEST
from termscore_ml.past import earlier_rows, first_rows, group_mean

RARE = 0.005
TREND_TERMS, FEWEST_TREND_TERMS = 6, 4
TREND_ERRORS = 2.33  # one-sided 1%
BELOW_CAMPUS = 0.25
# What a teacher's whole term shares, good or bad, and more classes do not average away.
TERM_VARIANCE = 0.02


def surprises(baseline: Baseline, term: int, expected: Floats) -> pl.DataFrame:
    """Classes in the outer 0.5% of what was expected, given how many answered. `size` is the gap."""
    panel, rows = baseline.panel, baseline.panel.term_rows[term]
    overall, answers = panel.overall[rows], panel.answers[rows]
    shape = beta_shape(expected, baseline.uncertainty.take(rows).variance(expected, answers))

    def share_under(score: Floats) -> Floats:
        return special.betainc(*shape, np.clip((score - LOWEST) / (HIGHEST - LOWEST), 0, 1))

    # Half a step's grace: a small class's perfect 5 stands for anything that would round to it.
    far = [share_under(overall + 0.5 / answers) < RARE, share_under(overall - 0.5 / answers) > 1 - RARE]
    flag = np.select(far, ["far_below_forecast", "far_above_forecast"], "")
    flagged = panel.classes[rows].select(
        "section", "teacher", "department", flag=pl.Series(flag), size=pl.Series(overall - expected)
    )
    return flagged.filter(flag != "")


def declines(baseline: Baseline) -> pl.DataFrame:
    """Teachers whose standing, allowing for their courses, has fallen clearly and is now well under the
    campus's. A row for each term in which that held; `size` is the change a year.
    """
    panel = baseline.panel
    department, _, course, _ = baseline.effects.T
    turn = panel.codes("teacher", "term")
    evidence = np.bincount(turn, baseline.weights)
    first = first_rows(turn)[evidence > 0]
    standing = group_mean(turn, baseline.standing - department - course, baseline.weights)[evidence > 0]
    teacher, term = panel.teacher[first], panel.term[first]
    window = earlier_rows(teacher, term, teacher, term + 1, TREND_TERMS)
    is_long = (window >= 0).sum(axis=1) >= FEWEST_TREND_TERMS
    window = window[is_long]
    weight = np.where(window >= 0, 1 / (1 / evidence[evidence > 0][window] + TERM_VARIANCE), 0)
    years = panel.years[first][window]
    years = years - np.average(years, axis=1, weights=weight, keepdims=True) if len(years) else years
    precision = (weight * years**2).sum(axis=1) + 1e-9
    slope = (weight * years * standing[window]).sum(axis=1) / precision
    is_sliding = (slope * np.sqrt(precision) < -TREND_ERRORS) & (standing[is_long] < -BELOW_CAMPUS)
    return panel.classes[first[is_long][is_sliding]].select(
        "term", "teacher", "department", flag=pl.lit("may_need_support"), size=pl.Series(slope[is_sliding])
    )
