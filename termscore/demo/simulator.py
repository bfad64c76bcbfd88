"""Writes the campus folder of a simulated university whose teachers' true quality is known."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import polars as pl

from termscore.demo.simulator_feedback import (
    ITEMS,
    RATERS,
    Forms,
    collect_forms,
    expected_scores,
    mean_opinions,
)
from termscore.demo.simulator_roster import University
from termscore.errors import InputError

SEASONS = (("spring", (1, 12), (5, 10)), ("fall", (8, 25), (12, 12)))
RELEASE_DELAY = timedelta(days=14)
SETTINGS = """\
# A simulated university: no row in this folder describes a real person.
# Every setting has a default, so this file may stay empty.
"""


@dataclass(frozen=True)
class Truth:
    """What the feedback is evidence of. It is never written into the campus folder.

    `teachers` has term, teacher and quality, for every term; quality has a mean near 0 and a spread near 1.
    `classes` has term, section, teacher, rater, and the final overall, te, ss, cf and cr that unlimited
    raters of that group would give, for every class of every term, whether or not the group rated it.
    """

    teachers: pd.DataFrame
    classes: pd.DataFrame


def simulate(
    folder: Path,
    *,
    seed: int = 0,
    departments: int = 4,
    teachers_per_department: int = 15,
    past_terms: int = 12,
    today: date | None = None,
    feedback: Literal["responses", "counts", "mixed"] = "mixed",
) -> Truth:
    """Fill a new or empty folder with released terms and one upcoming term, of about two classes a teacher.

    `mixed` writes the older half of the terms as counts. Neither `feedback` nor `today` changes an answer.
    """
    if min(departments, teachers_per_department) < 1 or past_terms < 0 or seed < 0:
        raise InputError("a university needs a department and a teacher; past terms and the seed start at 0")
    terms_as_counts = {"responses": 0, "counts": past_terms + 1, "mixed": past_terms // 2}.get(feedback)
    if terms_as_counts is None:
        raise InputError(f"feedback must be responses, counts or mixed, not {feedback!r}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder, and simulating there could overwrite your files")

    rng = np.random.default_rng(seed)
    terms = _calendar(past_terms, today or date.today())
    university = University(rng, departments, teachers_per_department, len(terms))
    items = pl.DataFrame(ITEMS, orient="row").with_columns(low=1)
    columns = ["item", "dimension", "low", "high", "text", "reverse", "indicator", "part"]
    _write(items.select(columns), folder / "items.csv")
    _write(terms, folder / "terms.csv")
    _write(university.profiles(), folder / "teachers.csv")
    (folder / "campus.yml").write_text(SETTINGS, encoding="utf-8")

    qualities, expectations = [], []
    for index, term in enumerate(terms["term"]):
        is_finished = index < past_terms
        timetable = university.timetable(index, term, is_finished=is_finished)
        classes = timetable.classes
        opinions = {group: mean_opinions(rng, classes, group) for group in RATERS}
        halfway = opinions["student"] + rng.normal(-0.05, 0.2, (len(classes.keys), 1))
        forms = [collect_forms(rng, classes, "student", "midterm", halfway)]
        if is_finished:
            forms += [collect_forms(rng, classes, group, "final", opinions[group]) for group in RATERS]

        _write(timetable.sections, folder / "sections" / f"{term}.csv")
        if index < terms_as_counts:
            _write(pl.concat(batch.as_counts() for batch in forms), folder / "counts" / f"{term}.csv")
        else:
            _write(_numbered_responses(forms), folder / "responses" / f"{term}.csv")
        qualities.append(timetable.quality.to_pandas())
        expectations.append(
            pl.concat(expected_scores(classes, *pair) for pair in opinions.items()).to_pandas()
        )
    return Truth(pd.concat(qualities, ignore_index=True), pd.concat(expectations, ignore_index=True))


def _calendar(past_terms: int, today: date) -> pl.DataFrame:
    terms = pl.DataFrame(
        {"term": f"{year}-{season}", "starts_on": date(year, *starts), "ends_on": date(year, *ends)}
        for year in range(today.year - past_terms // 2 - 1, today.year + 2)
        for season, starts, ends in SEASONS
    ).with_columns(release_on=pl.col("ends_on") + RELEASE_DELAY)
    released = terms.filter(pl.col("release_on") < today).height
    return terms.slice(released - past_terms, past_terms + 1)


def _numbered_responses(forms: list[Forms]) -> pl.DataFrame:
    responses = pl.concat(batch.as_responses() for batch in forms)
    return responses.insert_column(responses.get_column_index("stage"), pl.row_index("response") + 1)


def _write(table: pl.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    table.write_csv(path)
