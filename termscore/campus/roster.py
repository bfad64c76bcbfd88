"""sections/: who taught what. Resolves aliases, cross-listing and roles into classes."""

from dataclasses import dataclass

import polars as pl

from termscore.campus.calendar import with_known_terms
from termscore.campus.columns import by_distinct, folded, numbers, require, stacked, without_repeats
from termscore.campus.findings import Findings
from termscore.campus.identity import principals, with_one_spelling
from termscore.campus.settings import Settings
from termscore.campus.tables import Table, normalise_header
from termscore.campus.teachers import Staff

REQUIRED = ("term", "section", "teacher", "course", "department")
OPTIONAL = ("enrolled", "role", "same_as", "series")
MOST_STUDENTS = 1_000_000


@dataclass(frozen=True)
class Roster:
    classes: pl.DataFrame
    """The scored classes, numbered by `class_no` within each term."""
    listings: pl.DataFrame
    """Each (`term`, `section_key`, `teacher_key`) that feedback may name. `class_no` is null if not scored."""
    staff: Staff

    def of_term(self, term: str) -> "Roster":
        return Roster(self.classes.filter(term=term), self.listings.filter(term=term), self.staff)


def read_roster(
    tables: list[Table], calendar: pl.DataFrame, staff: Staff, settings: Settings, findings: Findings
) -> Roster:
    extras = [*settings.school_numbers, *settings.group_columns]
    rows = require(stacked(tables, [*REQUIRED, *OPTIONAL, *extras]), REQUIRED[:3], findings)
    require(rows, REQUIRED[3:], findings)
    rows = with_known_terms(rows, calendar, findings)
    rows = rows.with_columns(
        numbers(rows, "enrolled", findings, (0, MOST_STUDENTS), whole=True),
        *(numbers(rows, column, findings) for column in settings.school_numbers),
        teacher=staff.person("teacher"),
        role=folded("role"),
    ).join(calendar.select("term", "term_index"), on="term", maintain_order="left")
    rows = with_one_spelling(rows, "section", findings, within=("term",))
    for column in ("teacher", "course", "department", "series"):
        rows = with_one_spelling(rows, column, findings)
    rows = rows.with_columns(
        section_key=by_distinct(rows, "section", folded("section")),
        teacher_key=by_distinct(rows, "teacher", folded("teacher")),
        same_as=folded("same_as"),
    )
    rows = without_repeats(
        rows,
        ["term", "section_key", "teacher_key"],
        list(dict.fromkeys(["course", "department", *OPTIONAL, *extras])),
        "section {section} with teacher {teacher} in {term}",
        findings,
    )
    rows = _with_home_section(rows, findings)
    roles = rows["role"].drop_nulls().unique()
    unscored = [role for role in roles if normalise_header(role) in settings.unscored_roles]
    is_unscored = pl.col("role").is_in(pl.Series(unscored, dtype=pl.String).implode())
    classes = _classes(rows.remove(is_unscored), staff, settings)
    return Roster(classes, _listings(rows, classes), staff)


def _with_home_section(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """Adds `home`, the section under which all of a cross-listed class's codes are scored."""
    links = rows.drop_nulls("same_as")
    if links.is_empty():
        return rows.with_columns(home="section")
    sections = rows.select("term", "section_key", "section").unique()
    target = {"left_on": ["term", "same_as"], "right_on": ["term", "section_key"]}
    findings.refuse(
        links.join(sections, how="anti", **target),  # type: ignore[arg-type]
        "same_as",
        "section {section} is cross-listed with '{same_as}', which is no section of {term}",
    )
    known = links.join(sections, how="semi", **target).select("term", "section_key", "same_as")  # type: ignore[arg-type]
    heads = principals(((term, source), (term, to)) for term, source, to in known.iter_rows())
    homes = pl.DataFrame(
        [(term, section, head) for (term, section), (_, head) in heads.items()],
        schema=dict.fromkeys(["term", "section_key", "_head"], pl.String),
        orient="row",
    ).join(sections.select("term", _head="section_key", home="section"), on=["term", "_head"])
    rows = rows.join(homes.drop("_head"), on=["term", "section_key"], how="left", maintain_order="left")
    return rows.with_columns(pl.col("home").fill_null(pl.col("section")))


def _classes(rows: pl.DataFrame, staff: Staff, settings: Settings) -> pl.DataFrame:
    key = ["term", "home", "teacher"]
    is_away = pl.col("section") != pl.col("home")
    cross_listed = (
        rows.join(rows.filter(is_away), on=key, how="semi")
        .group_by(key)
        .agg(
            also_listed_as=pl.col("section").filter(is_away).sort(),
            _all_enrolled=pl.when(pl.col("enrolled").null_count() == 0).then(pl.col("enrolled").sum()),
            enrolled_if_copied=pl.col("enrolled").max(),
        )
    )
    classes = (
        rows.sort(*key, is_away, "section")
        .unique(key, keep="first", maintain_order=True)
        .join(cross_listed, on=key, how="left", maintain_order="left")
        .join(staff.people, on="teacher_key", how="left", maintain_order="left", suffix="_of_teacher")
    )
    groups = {name: pl.coalesce(name, f"{name}_of_teacher") for name in settings.group_columns}
    return classes.select(
        "term",
        pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("term").alias("class_no"),
        pl.col("home").alias("section"),
        "teacher",
        "course",
        pl.col("series").fill_null(pl.col("course")),
        "department",
        pl.when(pl.col("also_listed_as").is_null()).then("enrolled").otherwise("_all_enrolled"),
        "role",
        "also_listed_as",
        _as_json({name: pl.col(name) for name in settings.school_numbers}).alias("numbers"),
        _as_json(groups).alias("groups"),
        "enrolled_if_copied",
        "teacher_key",
    )


def _as_json(fields: dict[str, pl.Expr]) -> pl.Expr:
    if not fields:
        return pl.lit(None, pl.String)
    has_any = pl.any_horizontal(field.is_not_null() for field in fields.values())
    return pl.when(has_any).then(pl.struct(**fields).struct.json_encode())  # type: ignore[call-overload]


def _listings(rows: pl.DataFrame, classes: pl.DataFrame) -> pl.DataFrame:
    """Any of a section's codes leads to any of its teachers, under whichever code each is listed."""
    codes = rows.select("term", "home", "section_key").unique()
    teachers = rows.select("term", "home", "teacher_key").unique()
    numbered = classes.select("term", "teacher_key", "class_no", home="section")
    return (
        codes.join(teachers, on=["term", "home"])
        .join(numbered, on=["term", "home", "teacher_key"], how="left")
        .drop("home")
    )
