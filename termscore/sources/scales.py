"""Answer labels in common use, from lowest to highest, for drafting a mapping."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from termscore.campus.values import is_not_applicable, normalise_label, to_numbers

# A slash separates spellings of one step.
SCALES = {
    "agreement": "strongly disagree, disagree/somewhat disagree, "
    "neutral/neither agree nor disagree/undecided, agree/somewhat agree, strongly agree",
    "agreement_of_7": "strongly disagree, disagree, somewhat disagree/slightly disagree, "
    "neutral/neither agree nor disagree, somewhat agree/slightly agree, agree, strongly agree",
    "quality": "poor, fair, satisfactory/good, very good, excellent",
    "goodness": "very poor/terrible, poor, fair/average/acceptable, good, very good/excellent",
    "satisfaction": "very dissatisfied/extremely dissatisfied, dissatisfied/somewhat dissatisfied, "
    "neutral/neither satisfied nor dissatisfied, satisfied/somewhat satisfied, "
    "very satisfied/extremely satisfied",
    "frequency": "never, rarely/seldom, sometimes, often/usually, always",
    "yes_or_no": "no/否, yes/是",
    "满意度": "很不满意/非常不满意, 不满意/不太满意, 一般, 满意/比较满意, 很满意/非常满意",
    "同意度": "很不同意/非常不同意/完全不同意, 不同意/不太同意, 一般/不确定/中立, "
    "同意/比较同意, 很同意/非常同意/完全同意",
    "符合度": "很不符合/非常不符合/完全不符合, 不符合/不太符合, 一般/不确定, "
    "符合/比较符合, 很符合/非常符合/完全符合",
    "等级": "差/不及格, 较差/及格, 一般/中等/中, 良好/良, 优秀/优",
}
NUMERIC_RANGES = ((1, 5), (0, 1), (1, 7), (1, 10), (0, 10), (0, 100))


@dataclass(frozen=True)
class Scale:
    low: int
    high: int
    name: str | None = None
    labels: tuple[tuple[str, int], ...] = ()


def guess_scale(answers: Collection[str]) -> Scale | None:
    """The scale that explains every distinct answer of a column, if there is one."""
    cells = pl.Series(list(answers), dtype=pl.String)
    cells = cells.filter(~is_not_applicable(cells))
    if cells.is_empty():
        return None
    numbers = to_numbers(cells)
    if not numbers.has_nulls():
        fits = (
            Scale(low, high)
            for low, high in NUMERIC_RANGES
            if numbers.is_in(list(map(float, range(low, high + 1)))).all()
        )
        return next(fits, None)
    if cells.str.contains(r"^A(O0)?[1-7]$").all():
        prefix, high = cells[0][:-1], 7 if cells.str.contains("[67]").any() else 5
        return Scale(
            1, high, f"{prefix}_codes_of_{high}", tuple((f"{prefix}{n}", n) for n in range(1, high + 1))
        )
    # Option letters and numbers, as in "A.很满意" and "5 - Strongly agree", are no part of the wording.
    wording = {cell: re.sub(r"^[a-g1-7] ?[.、:=)-] ?| ?\(\d\)$", "", normalise_label(cell)) for cell in cells}
    for name, text in SCALES.items():
        steps = [step.split("/") for step in text.split(", ")]
        values = {spelling: value for value, step in enumerate(steps, 1) for spelling in step}
        seen = {cell: values[words] for cell, words in wording.items() if words in values}
        if len(seen) == len(wording) and len(set(seen.values())) == len(set(wording.values())):
            unseen = {step[0]: value for value, step in enumerate(steps, 1) if value not in seen.values()}
            return Scale(
                1, len(steps), name, tuple(sorted((seen | unseen).items(), key=lambda pair: pair[1]))
            )
    return None
