"""The simulated university's staff, courses and timetable, moving on term by term."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termscore.demo.simulator_feedback import DIMENSIONS, RATERS, Classes

Indices = NDArray[np.integer]

TURNOVER = 0.04
ON_LEAVE = 0.07
REPERTOIRE = 4
DRIFT_MEMORY = 0.8
DRIFT_SPREAD = 0.45


@dataclass(frozen=True)
class Timetable:
    """One term: the rows of its sections file, its scored classes, and its teachers' true quality."""

    sections: pl.DataFrame
    classes: Classes
    quality: pl.DataFrame


class University:
    """Each department has a fixed number of posts; a newcomer takes the post of whoever leaves."""

    def __init__(self, rng: np.random.Generator, departments: int, posts_each: int, terms: int) -> None:
        self.rng = rng
        self.posts_each = posts_each
        self.courses_each = 2 * posts_each
        self.department = np.repeat(np.arange(departments), posts_each)
        posts, courses = len(self.department), departments * self.courses_each

        self.course_size = rng.lognormal(np.log(24), 0.75, courses)
        subject_appeal = np.repeat(rng.normal(0, 0.1, departments), self.courses_each)
        self.course_appeal = subject_appeal + rng.normal(0, 0.2, courses)
        self.course_renamed_in = np.where(
            rng.random(courses) < 0.05, rng.integers(1, terms + 1, courses), terms
        )

        leaves = rng.random((terms, posts)) < TURNOVER
        leaves[0] = True
        # (terms, posts): who holds each post. Teachers are numbered as they join.
        self.holder = np.maximum.accumulate(np.where(leaves, leaves.cumsum().reshape(terms, posts) - 1, 0))
        self.joined_in, post = np.nonzero(leaves)
        staff = len(post)
        self.years_on_joining = rng.gamma(2, np.where(self.joined_in == 0, 6, 1.5)).clip(max=32)
        self.talent = rng.normal(0, 0.85, staff)
        self.strengths = rng.normal(0, 0.4, (staff, len(DIMENSIONS)))
        self.strengths -= self.strengths.mean(axis=1, keepdims=True)
        self.impressions = rng.normal(size=(staff, len(RATERS)))
        self.load = rng.beta(4, 6, staff)
        first_course = self.department[post, None] * self.courses_each
        self.repertoire = first_course + rng.integers(self.courses_each, size=(staff, REPERTOIRE))
        self.course_fit = rng.normal(0, 0.3, (staff, REPERTOIRE))
        self.drift = rng.normal(0, DRIFT_SPREAD, staff)

    def profiles(self) -> pl.DataFrame:
        """The teachers file, as of each teacher's last term."""
        years = self.years_on_joining + (np.bincount(self.holder.ravel()) - 1) / 2
        # Doctorates have become more common, so long-serving staff hold fewer.
        schooling = self.rng.normal(0.9 - 0.04 * years, 1)
        return pl.DataFrame(
            {
                "teacher": _codes("T", np.arange(len(years))),
                "experience_years": years.astype(int),
                "education": np.array(["bachelor", "master", "doctorate"])[
                    np.digitize(schooling, [-1.2, 0.1])
                ],
                "workload": np.round(4 * (1 + 3 * self.load)).astype(int),
                "leadership": (self.rng.random(len(years)) < 0.015 * years).astype(int),
            }
        )

    def timetable(self, index: int, term: str, *, is_finished: bool) -> Timetable:
        """Call once for each term, in order."""
        rng, holder = self.rng, self.holder[index]
        quality = self._advance_quality(index)
        is_away = rng.random(len(holder)) < ON_LEAVE
        is_away[0] = False
        lead = np.repeat(np.arange(len(holder)), np.where(is_away, 0, 1 + rng.binomial(3, self.load[holder])))
        choice = rng.integers(REPERTOIRE, size=len(lead))
        course = self.repertoire[holder[lead], choice]
        enrolled = 2 + rng.poisson(self.course_size[course] * rng.lognormal(-0.1, 0.3, len(lead)))

        # Three separate sets of sections, each with at least one member where the university has room.
        ends = np.ceil(np.array([0.02, 0.01, 0.06]) * len(lead)).astype(int).cumsum()
        cross_listed, coordinated, co_taught, _ = np.split(rng.permutation(len(lead)), ends)
        if self.posts_each == 1:
            coordinated, co_taught = coordinated[:0], co_taught[:0]

        section = np.concatenate([np.arange(len(lead)), co_taught])
        teacher = holder[np.concatenate([lead, self._colleague(lead[co_taught])])]
        fit = np.concatenate([self.course_fit[holder[lead], choice], rng.normal(0, 0.3, len(co_taught))])
        class_quality = quality[teacher] + fit

        def listing(rows: Indices, teachers: Indices, role: str = "instructor") -> pl.DataFrame:
            is_renamed = self.course_renamed_in[course[rows]] <= index
            return pl.DataFrame(
                {
                    "term": pl.repeat(term, len(rows), eager=True),
                    "section": _codes("S", rows),
                    "teacher": _codes("T", teachers),
                    "course": _codes("C", course[rows] + is_renamed * len(self.course_size)),
                    "department": _codes("D", self.department[lead[rows]], digits=2),
                    "enrolled": enrolled[rows],
                    "role": pl.repeat(role, len(rows), eager=True),
                    "same_as": pl.repeat(None, len(rows), dtype=pl.String, eager=True),
                    "series": _codes("C", course[rows]),
                }
            )

        taught = listing(section, teacher)
        records = self._school_records(section, class_quality, course)
        taught = taught.hstack(records if is_finished else records.clear(len(records)))
        coordinators = listing(coordinated, holder[self._colleague(lead[coordinated])], "coordinator")
        # A second code for the same class. Its students and their feedback are filed under the first.
        second_codes = listing(cross_listed, holder[lead[cross_listed]]).with_columns(
            pl.col("section", "course", "series") + "X",
            same_as=pl.col("section"),
            enrolled=pl.lit(0, pl.Int64),
        )
        teaching = np.unique(teacher)
        return Timetable(
            sections=pl.concat([taught, coordinators, second_codes], how="diagonal").sort(
                "section", "teacher"
            ),
            classes=Classes(
                keys=taught.select("term", "section", "teacher"),
                enrolled=enrolled[section],
                quality=class_quality,
                strengths=self.strengths[teacher],
                impressions=self.impressions[teacher],
                course_appeal=self.course_appeal[course[section]],
            ),
            quality=pl.DataFrame(
                {"term": term, "teacher": _codes("T", teaching), "quality": quality[teaching]}
            ),
        )

    def _advance_quality(self, index: int) -> NDArray[np.floating]:
        step = self.rng.normal(0, DRIFT_SPREAD * np.sqrt(1 - DRIFT_MEMORY**2), len(self.drift))
        self.drift = DRIFT_MEMORY * self.drift + step
        years = self.years_on_joining + np.maximum(index - self.joined_in, 0) / 2
        # Teachers improve over their first years, then level off.
        return self.talent + self.drift + 0.15 - 0.7 * np.exp(-years / 4)

    def _colleague(self, posts: Indices) -> Indices:
        step = self.rng.integers(1, max(self.posts_each, 2), len(posts))
        return self.department[posts] * self.posts_each + (posts + step) % self.posts_each

    def _school_records(
        self, section: Indices, quality: NDArray[np.floating], course: Indices
    ) -> pl.DataFrame:
        """Shares from 0 to 1 that follow the teaching only loosely. Co-teachers have the same ones."""
        teaching = np.bincount(section, quality) / np.bincount(section)
        log_odds = {
            "progress": 2.6 + 0.2 * teaching,
            "homework_completion": 1.6 + 0.2 * teaching + 0.6 * self.course_appeal[course],
            "pass_rate": 2.0 + 0.15 * teaching + 1.5 * self.course_appeal[course],
        }
        return pl.DataFrame(
            {
                name: (1 / (1 + np.exp(-self.rng.normal(x, 0.5)))).round(2)[section]
                for name, x in log_odds.items()
            }
        )


def _codes(prefix: str, numbers: Indices, digits: int = 4) -> pl.Series:
    return prefix + pl.Series(numbers + 1).cast(pl.String).str.zfill(digits)
