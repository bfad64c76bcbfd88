"""Two rounds of screening indicators by their mean importance (indicators, groups), from 1 to 5."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

RECOGNISED = 3.5
HIGH = 4.0
GENERAL = 3.0
# Means are compared unrounded; this only absorbs floating-point error in a mean that is exactly on a line.
TOLERANCE = 1e-9


class Screening(NamedTuple):
    first_round: NDArray[np.str_]  # recognised, disputed, dropped or unknown
    bands: NDArray[np.str_]  # for each group in the second round: high, general, low or unknown
    decision: NDArray[np.str_]  # keep, review or drop
    reason: NDArray[np.str_]  # empty where the indicator is kept


def screen(
    first_means: ArrayLike, second_means: ArrayLike, is_primary: ArrayLike, *, strict: bool = False
) -> Screening:
    """Screen on each round's means, NaN where a group gave no rating. `strict` drops disputed indicators.

    An indicator that nobody rated in the first round is judged on the second alone.
    """
    first, second = (np.asarray(means, dtype=float) + TOLERANCE for means in (first_means, second_means))
    is_backed, is_doubted = (first >= RECOGNISED).any(axis=1), (first < RECOGNISED).any(axis=1)
    is_asked = is_backed | is_doubted
    first_round = np.select(
        [is_backed & is_doubted, np.isnan(first).any(axis=1) | ~is_asked, is_backed],
        ["disputed", "unknown", "recognised"],
        "dropped",
    )
    bands = np.select(
        [second >= HIGH, second >= GENERAL, second < GENERAL], ["high", "general", "low"], "unknown"
    )
    is_weak_primary = np.asarray(is_primary, dtype=bool) & (second < HIGH).any(axis=1)
    is_unrated = np.isnan(second)
    # The first rule that holds decides.
    rules = [
        (first_round == "dropped", "drop", f"under {RECOGNISED} with every group"),
        (is_doubted & strict, "drop", f"under {RECOGNISED} with a group"),
        (is_weak_primary, "drop", f"primary, and under {HIGH} with a group"),
        ((second < GENERAL).any(axis=1), "review", f"under {GENERAL} with a group"),
        ((first_round == "unknown") & is_asked, "review", "a group did not rate it in round 1"),
        (is_unrated.all(axis=1), "review", "not rated in round 2"),
        (is_unrated.any(axis=1), "review", "a group did not rate it in round 2"),
    ]
    conditions, decisions, reasons = zip(*rules, strict=True)
    return Screening(
        first_round, bands, np.select(conditions, decisions, "keep"), np.select(conditions, reasons, "")
    )
