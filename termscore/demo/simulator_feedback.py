"""The simulated questionnaire, and how each rater group answers it.

An answer is a normal opinion cut at fixed points, so its expected value has a closed form.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtr

from termscore_ml.methods.arrays import Floats

DIMENSIONS = ("TE", "SS", "CF", "CR")


class Item(NamedTuple):
    item: str
    dimension: str
    text: str
    indicator: str | None
    part: str | None = "classroom"
    high: int = 5
    reverse: bool = False
    generosity: float = 0.0


# fmt: off
ITEMS = (
    Item("overall", "overall", "Overall, the teaching was good.", None, None),
    Item("clarity", "TE", "Hard ideas were explained clearly.", "Skills > Explanation", generosity=-0.05),
    Item("confusing", "TE", "Lessons were hard to follow.", "Skills > Explanation", reverse=True,
         generosity=-0.25),
    Item("examples", "TE", "Examples showed how to use the ideas.", "Skills > Application"),
    Item("respect", "SS", "Students were treated with respect.", "Attitude > Care", generosity=0.45),
    Item("recommend", "SS", "I would recommend this teacher.", "Attitude > Motivation", high=7),
    Item("availability", "SS", "Help was available outside class.", "Attitude > Care", "extracurricular",
         generosity=0.3),
    Item("discussion", "CF", "Questions in class got useful replies.", "Skills > Interaction"),
    Item("marking", "CF", "Homework comments showed how to improve.", "Skills > Feedback", "extracurricular",
         generosity=-0.1),
    Item("preparation", "CR", "Lessons were well prepared.", "Knowledge > Preparation", generosity=0.2),
    Item("materials", "CR", "The reading was up to date.", "Knowledge > Materials", "extracurricular",
         generosity=0.1),
    Item("room", "context", "The room suited the class.", None, generosity=-0.3),
)
# fmt: on
CUTS = {5: np.array([-2.1, -1.55, -0.9, -0.05]), 7: np.array([-2.25, -1.85, -1.45, -0.95, -0.4, 0.25])}
OPTIONS = max(CUTS)
SKIP_RATE = 0.02
NO_ANSWER = 0


class Rater(NamedTuple):
    """How a group sees a class. Effects are in standard deviations of one rater's opinion."""

    leniency: float
    insight: float  # the effect of true quality
    prejudice: float  # a lasting impression of the teacher, which no other group shares
    occasion: float  # the chemistry of this one class, or the luck of the day visited
    reach: float  # the share of classes rated
    items: tuple[str, ...]


OBSERVABLE = ("overall", "clarity", "examples", "respect", "discussion", "preparation", "materials")
RATERS = {
    "student": Rater(0.1, 0.35, 0.28, 0.22, 0.98, tuple(item.item for item in ITEMS)),
    "peer": Rater(0.25, 0.35, 0.25, 0.25, 0.4, OBSERVABLE),
    "expert": Rater(-0.3, 0.45, 0.2, 0.25, 0.2, OBSERVABLE),
    "self": Rater(0.2, 0.15, 0.5, 0.15, 0.7, (*OBSERVABLE, "availability", "marking")),
}
MIDTERM_REACH = 0.35


@dataclass(frozen=True)
class Classes:
    """What raters respond to, a row for each class."""

    keys: pl.DataFrame
    enrolled: NDArray[np.integer]
    quality: Floats
    strengths: Floats  # (classes, dimensions)
    impressions: Floats  # (classes, rater groups)
    course_appeal: Floats


@dataclass(frozen=True)
class Forms:
    """The forms that one rater group returned at one stage."""

    keys: pl.DataFrame  # a row for each class
    owner: NDArray[np.integer]  # each form's row in keys
    answers: NDArray[np.int8]  # (forms, items), on each item's own scale

    def as_responses(self) -> pl.DataFrame:
        answers = pl.DataFrame(self.answers, schema=[item.item for item in ITEMS], orient="row")
        return self.keys[self.owner].hstack(answers.select(pl.all().replace(NO_ANSWER, None)))

    def as_counts(self) -> pl.DataFrame:
        shape = (len(self.keys) * len(ITEMS), OPTIONS + 1)
        cells = (self.owner[:, None] * len(ITEMS) + np.arange(len(ITEMS))) * shape[1] + self.answers
        tallies = np.bincount(cells.ravel(), minlength=shape[0] * shape[1]).reshape(shape)[:, 1:]
        answered = np.flatnonzero(tallies.any(axis=1))
        row, item = np.divmod(answered, len(ITEMS))
        high = pl.Series([item.high for item in ITEMS]).gather(item)
        return self.keys[row].with_columns(
            pl.Series("item", [item.item for item in ITEMS]).gather(item),
            *(
                pl.when(high >= option).then(pl.Series(tallies[answered, option - 1])).alias(f"n{option}")
                for option in range(1, OPTIONS + 1)
            ),
        )


def mean_opinions(rng: np.random.Generator, classes: Classes, group: str) -> Floats:
    """The opinion around which a group's raters scatter: (classes, items)."""
    rater, count = RATERS[group], len(classes.keys)
    shared = (
        rater.leniency
        + rater.insight * classes.quality
        + rater.prejudice * classes.impressions[:, list(RATERS).index(group)]
        + rng.normal(0, rater.occasion, count)
    )
    if group == "student":
        shared += classes.course_appeal - 0.1 * np.log(classes.enrolled / 24)
    loadings = np.array([[item.dimension == name for item in ITEMS] for name in DIMENSIONS], dtype=float)
    opinions = shared[:, None] + rater.insight * classes.strengths @ loadings
    is_context = [item.dimension == "context" for item in ITEMS]
    opinions[:, is_context] = rng.normal(0.2 * shared, 0.5)[:, None]
    return opinions + rng.normal([item.generosity for item in ITEMS], 0.07, opinions.shape)


def expected_scores(classes: Classes, group: str, opinions: Floats) -> pl.DataFrame:
    """What unlimited raters of a group would give each class on the items put to them, from 1 to 5."""
    scores = {}
    for dimension in ("overall", *DIMENSIONS):
        steps_passed = [
            ndtr(opinions[:, column, None] - CUTS[item.high]).mean(axis=1)
            for column, item in enumerate(ITEMS)
            if item.dimension == dimension and item.item in RATERS[group].items
        ]
        scores[dimension.lower()] = 1 + 4 * np.mean(steps_passed, axis=0)
    return classes.keys.with_columns(rater=pl.lit(group)).hstack(pl.DataFrame(scores))


def collect_forms(
    rng: np.random.Generator, classes: Classes, group: str, stage: str, opinions: Floats
) -> Forms:
    count = len(classes.keys)
    if group == "student":
        raters = rng.binomial(classes.enrolled, rng.beta(6, 4, count) * (1 if stage == "final" else 0.7))
    else:
        raters = rng.integers(1, 2 if group == "self" else 4, count)
    reach = RATERS[group].reach if stage == "final" else MIDTERM_REACH
    owner = np.repeat(np.arange(count), raters * (rng.random(count) < reach))

    # Some raters carry one feeling through the whole form. The variance is 1 either way.
    halo = np.where(rng.random(len(owner)) < 0.25, 0.97, 0.55)
    mood = np.sqrt(halo) * rng.normal(size=len(owner))
    scatter = np.sqrt(1 - halo)
    answers = np.full((len(owner), len(ITEMS)), NO_ANSWER, dtype=np.int8, order="F")
    for column, item in enumerate(ITEMS):
        if item.item in RATERS[group].items:
            opinion = opinions[owner, column] + mood + scatter * rng.normal(size=len(owner))
            steps = sum((opinion > cut).view(np.int8) for cut in CUTS[item.high])
            answer = item.high - steps if item.reverse else 1 + steps
            answers[:, column] = np.where(rng.random(len(owner)) < SKIP_RATE, NO_ANSWER, answer)
    return Forms(classes.keys.with_columns(rater=pl.lit(group), stage=pl.lit(stage)), owner, answers)
