"""Each class's view of its teacher's last terms, for the recurrent networks."""

from dataclasses import dataclass, replace

import numpy as np

from termscore_ml.baseline import Baseline
from termscore_ml.features.forecast import log_size
from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import DIMENSIONS, KNOWN, OUTCOME, PARTS, Flags, Ints, Panel
from termscore_ml.past import earlier_rows, first_rows, group_mean

TERMS_REMEMBERED = 6
# Every sequence begins with these, on the 1-5 scale, whether or not the campus has them.
LEVELS = ("overall", *DIMENSIONS, *PARTS)


@dataclass(frozen=True)
class Sequences:
    """A step is one teacher's term. Classes point into the table of steps, which is shared."""

    steps: Floats  # (steps, columns)
    names: list[str]
    window: Ints  # (classes, TERMS_REMEMBERED): oldest first, then -1
    age: Floats  # the same shape: years from the step to the class
    has_course: Flags  # the same shape: the teacher gave this class's course then

    def take(self, rows: Flags | Ints | slice) -> "Sequences":
        return replace(self, window=self.window[rows], age=self.age[rows], has_course=self.has_course[rows])


def levels(panel: Panel) -> Floats:
    """Each class's own scores, in the order of LEVELS: (classes, levels)."""
    given = panel.prefixed(OUTCOME) | panel.prefixed(KNOWN)
    dimensions = (given.get(f"{name}_level", np.full(len(panel), np.nan)) for name in DIMENSIONS)
    parts = (panel.pooled(panel.item_flags("part", part))[0] for part in PARTS)
    return np.column_stack([panel.overall, *dimensions, *parts])


def sequences(baseline: Baseline, own: Floats, rows: Ints) -> Sequences:
    """Of the classes in `rows`. `own` has every class's `levels`."""
    panel = baseline.panel
    own_levels = {f"{name}_level" for name in DIMENSIONS}
    columns = {
        **dict(zip(LEVELS, own.T, strict=True)),
        "surprise": baseline.surprise,
        "spread": panel.numbers("spread"),
        "size": log_size(panel),
        **{name: v for name, v in panel.prefixed(OUTCOME).items() if name not in own_levels},
    }
    turn = panel.codes("teacher", "term")
    evidence = np.bincount(turn, baseline.weights)
    taken = np.flatnonzero(evidence > 0)
    table = [group_mean(turn, values, baseline.weights) for values in columns.values()]
    steps = np.column_stack([*table, np.log1p(evidence)])[taken].astype(np.float32)

    first = first_rows(turn)[taken]
    window = earlier_rows(
        panel.teacher[first], panel.term[first], panel.teacher[rows], panel.term[rows], TERMS_REMEMBERED
    )
    then = np.append(first, 0)[window]
    terms = len(panel.term_names)
    has_course = np.isin(
        panel.pairing[rows, None] * terms + panel.term[then], panel.pairing * terms + panel.term
    )
    age = np.where(window >= 0, panel.years[rows, None] - panel.years[then], 0).astype(np.float32)
    return Sequences(steps, [*columns, "evidence"], window, age, has_course & (window >= 0))
