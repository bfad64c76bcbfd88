"""What a class's other items, and the history, say of its overall score."""

import numpy as np

from termscore_ml.baseline import Baseline
from termscore_ml.features.forecast import Columns, log_size
from termscore_ml.methods.arrays import Floats, observed_mean, ratio
from termscore_ml.panel import HIGHEST, LOWEST, OUTCOME, Panel
from termscore_ml.past import earlier_mean, earlier_regression


class OtherItems:
    """The items that are not `overall`, and the baseline assessment: a regression on their means."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.items = ~panel.overall_items
        # Those who answered the other items are the best guess at who would answer the overall one.
        self.level, answers = panel.pooled(self.items)
        self.answers = np.round(answers)
        self.profile = panel.means[:, self.items] - self.level[:, None]
        self.weights = np.nan_to_num(self.answers**0.5)
        inputs = np.c_[np.ones(len(panel)), self.level - 4, np.nan_to_num(self.profile)]
        start = np.zeros(inputs.shape[1])
        gap = earlier_regression(
            panel, inputs, panel.asked_overall - self.level, self.weights, start, doubt=10
        )
        self.expected = np.clip(self.level + gap, LOWEST, HIGHEST)


def assessment_columns(others: OtherItems, baseline: Baseline) -> Columns:
    panel = others.panel
    yield "level", others.level
    yield "expected_gap", others.expected - others.level
    yield "forecast_gap", baseline.expected - others.level
    yield "answers", np.log(others.answers)
    yield "size", log_size(panel)
    yield "response_rate", np.minimum(ratio(others.answers, panel.numbers("enrolled")), 1.2)
    yield "weakest_item", np.fmin.reduce(others.profile, axis=1, initial=np.nan)
    yield "strongest_item", np.fmax.reduce(others.profile, axis=1, initial=np.nan)
    yield "item_spread", np.sqrt(observed_mean(others.profile**2))
    for name, values in panel.prefixed(OUTCOME).items():
        yield name, values - others.level if name.endswith("_level") else values
    yield from _distributions(others)
    missed: Floats = np.c_[panel.asked_overall - others.expected, panel.asked_overall - others.level]
    for name, doubt in {"teacher": 25, "pairing": 25, "course": 40, "department": 80}.items():
        means = earlier_mean(panel, getattr(panel, name), missed, others.weights, half_life=3, doubt=doubt)
        yield from zip((f"{name}_missed", f"{name}_gap"), means.T, strict=True)


def _distributions(others: OtherItems) -> Columns:
    """The share of answers at or under each grade: for all items, and each item's departure from that."""
    panel = others.panel
    usual = np.cumsum(panel.shares(others.items), axis=1)[:, :-1]
    lowest, highest = np.full_like(usual, np.nan), np.full_like(usual, np.nan)
    for place, item in enumerate(np.flatnonzero(others.items)):
        name = panel.item_names[item]
        up_to = (
            ratio(np.cumsum(panel.counts[:, item, :-1], axis=1), panel.item_answers[:, item, None]) - usual
        )
        lowest, highest = np.fmin(lowest, up_to), np.fmax(highest, up_to)
        yield f"item:{name}", others.profile[:, place]
        yield from ((f"item:{name}:up_to_{grade}", shares) for grade, shares in enumerate(up_to.T, 1))
    for name, table in {"all": usual, "lowest": lowest, "highest": highest}.items():
        yield from ((f"{name}_up_to_{grade}", shares) for grade, shares in enumerate(table.T, 1))
