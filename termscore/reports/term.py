"""All that a term's pages show, read from the published views at one moment."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from termscore.campus.names import fold
from termscore.errors import TermscoreError
from termscore.warehouse.connection import Connection, scalar

TERMS_SHOWN = 12
# From the mean of fewer teachers, each could work out too much about the others.
FEWEST_TO_COMPARE = 5
MEASURES = ("overall", "te", "ss", "cf", "cr", "cs", "tae")

IN_TERM = "term = %(term)s"
SHOWN = "inner join scores.terms using (term) where term = any(%(shown)s)"
CHOSEN = "(%(is_everyone)s or teacher = any(%(teachers)s))"
OWN = f"{IN_TERM} and {CHOSEN}"
TEACHER_ROWS = {
    "classes": f"select * from scores.class_scores where {IN_TERM} order by course, section",
    "results": f"select * from scores.item_results where {OWN} and stage = 'final' order by rater, item",
    "trend": f"""
        select term, teacher, tae, tae_low, tae_high, responses from scores.teacher_scores {SHOWN}
        and {CHOSEN} order by term_index
    """,
    "breakdown": f"select * from scores.score_breakdown where {OWN} and level = 'teacher'",
    "insights": f"select * from scores.teacher_insights where {OWN}",
    "stages": f"select * from scores.stage_scores where {OWN} and level = 'teacher' order by stage",
    "parts_of_term": f"select * from scores.part_scores where {OWN} and level = 'teacher' order by part",
    "assessments": f"select * from scores.assessments where {OWN} and is_chosen",
    "themes": f"""
        select teacher, theme, sum(positive) as positive, sum(neutral) as neutral, sum(negative) as negative
        from scores.comment_results
        where {OWN} and rater = 'student' and stage = 'final' and theme is not null
        group by teacher, theme order by theme
    """,
    "forecasts": f"""
        select forecasts.* from scores.forecasts inner join scores.terms using (term)
        where is_chosen and state in ('upcoming', 'open') and %(is_latest)s and {CHOSEN}
        order by term_index, course, section
    """,
}
DEPARTMENT_ROWS = {
    "trend": f"select department_scores.* from scores.department_scores {SHOWN} order by term_index",
    "item_norms": f"select * from scores.item_norms where {IN_TERM} and rater = 'student' order by item",
    "flags": f"select * from scores.model_flags where {IN_TERM} and size < 0 order by teacher, section",
}
CAMPUS_TREND = f"""
    select term, count(*) as count_classes, avg(tae) as tae,
        sum(responses) filter (where enrolled > 0)::float8 / sum(nullif(enrolled, 0)) as response_rate
    from scores.class_scores {SHOWN} group by term, term_index order by term_index
"""


def grouped(rows: Iterable[Any], column: str) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return groups


class TermPages:
    """`teachers` and `departments` are those whose pages were asked for."""

    def __init__(
        self, db: Connection, asked: str | None, teacher: str | None, department: str | None
    ) -> None:
        with db.transaction():
            db.execute("set transaction isolation level repeatable read")
            self._read(db, asked, teacher, department)
        self.teachers_of_department = grouped(self.teachers, "department")
        self.classes = [row for rows in self.of_teacher["classes"].values() for row in rows]
        self.classes_of_department = grouped(self.classes, "department")
        self.yardsticks = {name: _yardstick(rows) for name, rows in self.classes_of_department.items()}
        self.campus_yardstick = _yardstick(self.classes)

    def _read(self, db: Connection, asked: str | None, teacher: str | None, department: str | None) -> None:
        terms = db.execute(
            "select * from scores.terms where state = 'published' order by term_index"
        ).fetchall()
        matching = [
            place for place, row in enumerate(terms) if asked is None or fold(row.term) == fold(asked)
        ]
        if not matching:
            raise TermscoreError(f"No term {f'named {asked} ' if asked else ''}is published.")
        self.term = terms[matching[-1]]
        values = {
            "term": self.term.term,
            "shown": [row.term for row in terms[: matching[-1] + 1][-TERMS_SHOWN:]],
            "is_latest": self.term is terms[-1],
        }

        def rows(query: str) -> list[Any]:
            return db.execute(query, values).fetchall()

        self.policy = scalar(db, "select policy from scores.releases where release = %s", [self.term.release])
        self.campus_name = scalar(
            db, "select settings ->> 'name' from ledger.runs where settings is not null order by run_id desc"
        )
        self.names = {
            row.teacher: row.name or row.teacher for row in db.execute("select * from ledger.teachers")
        }
        self.items = {row.item: row for row in rows(f"select * from scores.items where {IN_TERM}")}
        teachers = rows(f"select * from scores.teacher_scores where {IN_TERM}")
        self.teachers = _only(_only(teachers, "department", department), "teacher", teacher)
        self.teachers.sort(key=lambda row: fold(self.names[row.teacher]))
        departments = rows(f"select * from scores.department_scores where {IN_TERM} order by department")
        self.departments = [] if teacher else _only(departments, "department", department)
        values |= {
            "is_everyone": len(self.teachers) == len(teachers),
            "teachers": [row.teacher for row in self.teachers],
        }
        self.of_teacher = {name: grouped(rows(query), "teacher") for name, query in TEACHER_ROWS.items()}
        self.of_department = {
            name: grouped(rows(query), "department") for name, query in DEPARTMENT_ROWS.items()
        }
        self.campus_trend = rows(CAMPUS_TREND)
        self.lowest_tenth = scalar(
            db,
            f"select p10 from scores.norms where {IN_TERM} and department is null and measure = 'tae'",
            values,
        )

    def about_teacher(self, scored: Any) -> dict[str, Any]:
        """That teacher's rows alone, and a mean of enough others to compare with."""
        own = self.yardsticks[scored.department]
        return {
            "scored": scored,
            "name": self.names[scored.teacher],
            "yardstick": own or self.campus_yardstick,
            "compared_with": "Department" if own else "Campus",
            **{name: rows.get(scored.teacher, []) for name, rows in self.of_teacher.items()},
        }

    def needing_support(self, department: str | None) -> list[tuple[str, str]]:
        """Each teacher, and why."""
        reasons = [
            (row.teacher, "The whole interval lies among the campus's lowest tenth of classes.")
            for row in (self.teachers if department is None else self.teachers_of_department[department])
            if row.is_reliable and row.tae_high < self.lowest_tenth
        ]
        reasons += [
            (
                flag.teacher,
                f"Model: section {flag.section} is {-flag.size:.2f} under what was expected."
                if flag.section
                else f"Model: scores have been falling by {-flag.size:.2f} a year.",
            )
            for name, flags in self.of_department["flags"].items()
            if department in (None, name)
            for flag in flags
        ]
        return sorted(reasons, key=lambda reason: fold(self.names[reason[0]]))


def _only(rows: list[Any], column: str, wanted: str | None) -> list[Any]:
    return [row for row in rows if wanted is None or fold(getattr(row, column)) == fold(wanted)]


def _yardstick(classes: list[Any]) -> dict[str, float]:
    """The mean class, on each measure that enough teachers have."""
    means = {}
    for measure in MEASURES:
        scored = [row for row in classes if getattr(row, measure) is not None]
        if len({row.teacher for row in scored}) >= FEWEST_TO_COMPARE:
            means[measure] = sum(getattr(row, measure) for row in scored) / len(scored)
    return means if "tae" in means else {}
