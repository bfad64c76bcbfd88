"""The one validator, behind both `check` and `load`: files in, each term's clean input out."""

from dataclasses import dataclass

import polars as pl

from termscore.campus import counts, feedback, responses
from termscore.campus.calendar import read_calendar
from termscore.campus.findings import FILE, Findings
from termscore.campus.folder import Folder
from termscore.campus.names import fold
from termscore.campus.questionnaire import DEFINITION, read_questionnaire
from termscore.campus.roster import Roster, read_roster
from termscore.campus.settings import Settings
from termscore.campus.tables import Table
from termscore.campus.teachers import PROFILE, read_staff
from termscore.scoring.criteria import check_weights


@dataclass(frozen=True)
class TermInput:
    """One term's rows in a fixed order, with the columns of the `raw` table of the same name."""

    items: pl.DataFrame
    classes: pl.DataFrame
    teachers: pl.DataFrame
    counts: pl.DataFrame
    responses: pl.DataFrame
    comments: pl.DataFrame
    """Not yet redacted."""


@dataclass(frozen=True)
class Campus:
    settings: Settings
    calendar: pl.DataFrame
    teachers: pl.DataFrame
    terms: dict[str, TermInput]
    """The terms that have classes."""
    files: pl.DataFrame
    """`path`, `count_rows` and `terms` of each table read."""
    notices: list[str]


def validate(folder: Folder) -> Campus:
    """Raises InputError, listing every problem found."""
    findings, settings = Findings(), Settings()
    with findings.catching():
        settings = folder.settings()
    tables = folder.tables(findings)
    terms_table, items_table = (_only(kind, tables[kind], findings) for kind in ("terms", "items"))
    staff = read_staff(tables["teachers"] or [], settings.group_columns, findings)
    if tables["sections"] == []:
        findings.problems.append("sections/: no file lists the classes")
    # Without the tables that feedback refers to, each of its rows would be reported in vain.
    if terms_table is None:
        raise findings.refusal()
    calendar = read_calendar(terms_table, findings)
    roster = read_roster(tables["sections"] or [], calendar, staff, settings, findings)
    questionnaire = read_questionnaire(items_table, calendar, findings) if items_table else None
    if questionnaire is None or not tables["sections"]:
        raise findings.refusal()
    if not findings.problems:
        with findings.catching("campus.yml, weights: "):
            check_weights(questionnaire, settings.weights)

    # The feedback's text is let go as soon as it is read, since it is most of a load's memory.
    files = _files(tables, calendar)
    counted = counts.gather_counts(tables.pop("counts") or [], findings)
    counted = feedback.with_origin(counted, calendar, roster, settings, findings)
    counted = counts.check_counts(counted, questionnaire, findings)
    answered = responses.gather_responses(tables.pop("responses") or [], questionnaire, findings)
    answered = feedback.with_origin(answered, calendar, roster, settings, findings)
    answered = responses.check_responses(answered, calendar, questionnaire, settings, findings)
    counted, answered = (feedback.with_class(rows, roster, findings) for rows in (counted, answered))
    counted, copied = feedback.without_cross_listed_copies(counted, counts.CONTENT, roster, findings)
    answered, more = feedback.without_cross_listed_copies(answered, responses.CONTENT, roster, findings)
    counted = _not_also_in_responses(counts.add_up(counted), answered, questionnaire, roster, findings)
    if findings.problems:
        raise findings.refusal()

    classes = _with_enrolment_once(roster.classes, pl.concat([copied, more]).unique())
    people = classes.select("term", "teacher", "teacher_key").unique()
    people = people.join(staff.people, on="teacher_key", how="left")
    return Campus(
        settings,
        calendar,
        people.select("teacher", "name").unique(),
        _by_term(questionnaire, classes, people, counted, answered),
        files,
        findings.notices,
    )


def _only(kind: str, tables: list[Table] | None, findings: Findings) -> Table | None:
    if tables == []:
        findings.problems.append(f"{kind}.csv is missing")
    elif tables and len(tables) > 1:
        findings.problems.append(f"{' and '.join(table.name for table in tables)}: keep just one")
    return tables[0] if tables else None


def _not_also_in_responses(
    counted: pl.DataFrame, answered: pl.DataFrame, items: pl.DataFrame, roster: Roster, findings: Findings
) -> pl.DataFrame:
    """Counts that only restate responses are dropped, and counts that contradict them refused."""
    group = list(feedback.GROUP)
    both = answered.join(counted, on=group, how="semi")
    if both.is_empty():
        return counted
    tallied = responses.tally(both, items, group).join(
        both.group_by(group).agg(other=pl.col(FILE).min()), on=group
    )
    twice = counted.join(tallied, on=counts.KEY).join(roster.classes, on=["term", "class_no"])
    twice = findings.drop(
        twice.join(items.select("term", "item_no", "item"), on=["term", "item_no"]),
        pl.col("counts") != pl.col("counts_right"),
        "item",
        "the {rater} count of {item} for section {section}, teacher {teacher} in {term} disagrees "
        "with the responses in {other}",
    )
    findings.note(twice, "repeats the responses in {other}; counted once")
    return counted.join(tallied, on=counts.KEY, how="anti")


def _with_enrolment_once(classes: pl.DataFrame, copied: pl.DataFrame) -> pl.DataFrame:
    """Where each code of a cross-listed class repeats the whole feedback, each repeats its students too."""
    marked = classes.join(copied.with_columns(_is_copied=True), on=["term", "class_no"], how="left")
    enrolled = pl.when("_is_copied").then("enrolled_if_copied").otherwise("enrolled")
    return marked.with_columns(enrolled=enrolled).drop("_is_copied", "enrolled_if_copied")


def _by_term(
    items: pl.DataFrame,
    classes: pl.DataFrame,
    people: pl.DataFrame,
    counted: pl.DataFrame,
    answered: pl.DataFrame,
) -> dict[str, TermInput]:
    group = ["class_no", "rater", "stage"]
    has_profile = pl.any_horizontal(pl.col(PROFILE).is_not_null())
    is_used = pl.col("counts").list.sum() + pl.col("not_applicable") > 0
    # A comment alone is no response, so adding or purging one leaves the record as it is.
    has_answer = pl.col("options").list.max().is_not_null()
    # Sorted by content: the order of a file could tell who answered what.
    tables = {
        "items": (items.select("term", "item_no", "item", *DEFINITION, "version"), ["item_no"]),
        "classes": (classes.drop("teacher_key"), ["class_no"]),
        "teachers": (people.filter(has_profile).select("term", "teacher", *PROFILE), ["teacher"]),
        "counts": (
            counted.select(*counts.KEY, "not_applicable", "counts").filter(is_used),
            [*group, "item_no"],
        ),
        "responses": (answered.select("term", *group, "options").filter(has_answer), [*group, "options"]),
        "comments": (answered.select("term", *group, "comment").drop_nulls(), [*group, "comment"]),
    }
    terms: dict[str, dict[str, pl.DataFrame]] = {term: {} for term in classes["term"].unique().sort()}
    for name, (rows, order) in tables.items():
        parts = rows.partition_by("term", as_dict=True)
        for term, frames in terms.items():
            frames[name] = parts.get((term,), rows.clear()).drop("term").sort(order)
    return {term: TermInput(**frames) for term, frames in terms.items()}


def _files(tables: dict[str, list[Table] | None], calendar: pl.DataFrame) -> pl.DataFrame:
    def terms_in(table: Table) -> list[str]:
        named = {
            fold(term)
            for term in table.rows.get_column("term", default=calendar["term"]).drop_nulls().unique()
        }
        return [term for term in calendar["term"] if fold(term) in named]

    rows = [(one.name, one.rows.height, terms_in(one)) for kind in tables.values() for one in kind or []]
    schema = {"path": pl.String(), "count_rows": pl.Int64(), "terms": pl.List(pl.String)}
    return pl.DataFrame(rows, schema=schema, orient="row")
