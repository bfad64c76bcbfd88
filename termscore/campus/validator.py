"""The one validator, behind both `check` and `load`: files in, each term's clean input out."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import polars as pl

from termscore.campus.calendar import read_calendar
from termscore.campus.findings import Findings
from termscore.campus.folder import WORKERS, Folder, Input
from termscore.campus.names import fold
from termscore.campus.parcels import parcels_of
from termscore.campus.questionnaire import read_questionnaire
from termscore.campus.roster import read_roster
from termscore.campus.settings import Settings
from termscore.campus.tables import Table
from termscore.campus.teachers import read_staff
from termscore.campus.term_input import TermInput, check_term
from termscore.errors import InputError
from termscore.scoring.criteria import check_weights

Part = TypeVar("Part")
Result = TypeVar("Result")
FILE_SCHEMA = {"path": pl.String(), "count_rows": pl.Int64(), "terms": pl.List(pl.String)}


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


def validate(folder: Folder, with_feedback: bool = True) -> Campus:
    """Raises InputError, listing every problem found."""
    findings, settings = Findings(), Settings()
    with findings.catching():
        settings = folder.settings()
    tables = folder.tables(findings)
    terms_table, items_table = (_only(kind, tables[kind], findings) for kind in ("terms", "items"))
    staff = read_staff(tables["teachers"] or [], settings.group_columns, findings)
    if tables["sections"] == []:
        findings.problems.append("sections/: no file lists the classes")
    if terms_table is None:
        raise _early_refusal(folder, findings)
    calendar = read_calendar(terms_table, findings)
    roster = read_roster(tables["sections"] or [], calendar, staff, settings, findings)
    questionnaire = read_questionnaire(items_table, calendar, findings) if items_table else None
    if questionnaire is None or not tables["sections"]:
        raise _early_refusal(folder, findings)
    if not findings.has_problems:
        with findings.catching("campus.yml, weights: "):
            check_weights(questionnaire, settings.weights)
    files = [_described(table, calendar) for of_kind in tables.values() for table in of_kind or []]

    # Feedback is read a file at a time and checked a term at a time, so little of it is ever held as text.
    def read(each: Input, found: Findings) -> dict[str, pl.DataFrame]:
        with found.catching():
            table = each.read()
            found.notices += table.notices
            files.append(_described(table, calendar))
            return parcels_of(table, each.kind, calendar, questionnaire, settings, found)
        return {}

    def check(term: str, found: Findings) -> TermInput:
        items, given = questionnaire.filter(term=term), parcels.pop(term, {})
        return check_term(term, given, roster.of_term(term), items, settings, folder.pulled_names(), found)

    parcels: dict[str, dict[str, list[pl.DataFrame]]] = defaultdict(lambda: defaultdict(list))
    for each, by_term in _side_by_side(read, folder.feedback() if with_feedback else [], findings):
        for term, parcel in by_term.items():
            parcels[term][each.kind].append(parcel)
    terms = dict(_side_by_side(check, sorted({*roster.classes["term"].unique(), *parcels}), findings))
    if findings.has_problems:
        raise findings.refusal()

    people = roster.classes.select("teacher", "teacher_key").unique()
    return Campus(
        settings,
        calendar,
        people.join(staff.people, on="teacher_key", how="left").select("teacher", "name"),
        {term: given for term, given in terms.items() if given.classes.height},
        pl.DataFrame(sorted(files), FILE_SCHEMA, orient="row"),
        findings.notice_lines(),
    )


def _side_by_side(
    work: Callable[[Part, Findings], Result], parts: list[Part], findings: Findings
) -> Iterator[tuple[Part, Result]]:
    """What is found is reported in the order of the parts, whichever ends first."""
    found = [Findings() for _ in parts]
    with ThreadPoolExecutor(WORKERS) as pool:
        for part, own, result in zip(parts, found, pool.map(work, parts, found), strict=True):
            findings.absorb(own)
            yield part, result


def _early_refusal(folder: Folder, findings: Findings) -> InputError:
    """Without the tables that feedback refers to, each of its rows would be reported in vain."""
    for each in folder.feedback():
        with findings.catching():
            each.read()
    return findings.refusal()


def _only(kind: str, tables: list[Table] | None, findings: Findings) -> Table | None:
    if tables == []:
        findings.problems.append(f"{kind}.csv is missing")
    elif tables and len(tables) > 1:
        findings.problems.append(f"{' and '.join(table.name for table in tables)}: keep just one")
    return tables[0] if tables else None


def _described(table: Table, calendar: pl.DataFrame) -> tuple[str, int, list[str]]:
    named = {
        fold(term) for term in table.rows.get_column("term", default=calendar["term"]).drop_nulls().unique()
    }
    return table.name, table.rows.height, [term for term in calendar["term"] if fold(term) in named]
