"""Which terms a model learns from, and which judge it. Light to import, so that a skip is quick."""

from collections.abc import Sequence
from typing import Literal

from termscore_ml.settings import ModelSettings

Task = Literal["forecast", "assessment"]
TASKS: tuple[Task, ...] = ("forecast", "assessment")


class TooLittleHistory(Exception):
    """The message says what is lacking."""


def first_held_out(
    classes_by_term: Sequence[int], settings: ModelSettings, is_pretrained: bool = False
) -> int:
    """The first of the newest terms that are kept from training. At most half the terms are."""
    terms = [term for term, classes in enumerate(classes_by_term) if classes]
    for count in range(min(settings.holdout_terms, len(terms) // 2), 0, -1):
        if sum(classes_by_term[: terms[-count]]) >= settings.min_training_classes:
            return terms[-count]
    if terms and is_pretrained:
        return terms[-1]
    raise TooLittleHistory(
        f"they need {settings.min_training_classes:,} scored classes to learn from and a later term to be "
        f"judged on, and have {sum(classes_by_term[: terms[-1]]) if terms else 0:,}"
    )
