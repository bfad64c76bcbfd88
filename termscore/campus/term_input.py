"""One term's input: its feedback checked against its roster and items, and against itself."""

from dataclasses import dataclass

import polars as pl

from termscore.campus import counts, feedback, responses
from termscore.campus.feedback import GROUP
from termscore.campus.findings import FILE, Findings
from termscore.campus.names import fold
from termscore.campus.parcels import unpacked
from termscore.campus.questionnaire import DEFINITION
from termscore.campus.roster import Roster
from termscore.campus.settings import Settings
from termscore.campus.teachers import PROFILE

GROUP_SCHEMA = {"class_no": pl.Int32, "rater": pl.String, "stage": pl.String}
NO_COUNTS = pl.DataFrame(
    schema={**GROUP_SCHEMA, "item_no": pl.Int16, "not_applicable": pl.Int32, "counts": pl.List(pl.Int32)}
)
NO_RESPONSES = pl.DataFrame(schema={**GROUP_SCHEMA, "options": pl.List(pl.Int16), "comment": pl.String})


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


def check_term(
    term: str,
    parcels: dict[str, list[pl.DataFrame]],
    roster: Roster,
    items: pl.DataFrame,
    settings: Settings,
    pulled: list[str],
    findings: Findings,
) -> TermInput:
    """`parcels` are by kind. `roster` and `items` are the term's own, and `pulled` names the inputs that were."""
    moves = [move for move in settings.reassignments if fold(move.term) == fold(term)]
    counted, answered = NO_COUNTS, NO_RESPONSES
    copied: set[int] = set()
    if "responses" in parcels:
        answered = feedback.with_origin(unpacked(parcels["responses"]), roster, moves)
        if pulled:
            responses.note_pulled_and_filed(answered, pulled, findings)
        answered = feedback.with_class(responses.check_responses(answered, items, findings), roster, findings)
        answered, copied = feedback.without_cross_listed_copies(answered, responses.CONTENT, roster, findings)
    if "counts" in parcels:
        counted = feedback.with_origin(unpacked(parcels["counts"]), roster, moves)
        counted = feedback.with_class(counts.check_counts(counted, items, findings), roster, findings)
        counted, more = feedback.without_cross_listed_copies(counted, counts.CONTENT, roster, findings)
        counted, copied = counts.add_up(counted), copied | more
        if answered.height:
            counted = _not_also_in_responses(counted, answered, items, roster, findings)
    return _in_order(items, roster, copied, counted, answered)


def _not_also_in_responses(
    counted: pl.DataFrame, answered: pl.DataFrame, items: pl.DataFrame, roster: Roster, findings: Findings
) -> pl.DataFrame:
    """Counts that only restate responses are dropped, and counts that contradict them refused."""
    group = list(GROUP)
    both = answered.join(counted, on=group, how="semi")
    if both.is_empty():
        return counted
    tallied = responses.tally(both, items, group).join(
        both.group_by(group).agg(other=pl.col(FILE).min()), on=group
    )
    twice = counted.join(tallied, on=counts.KEY).join(roster.classes, on="class_no")
    twice = findings.drop(
        twice.join(items.select("item_no", "item"), on="item_no"),
        pl.col("counts") != pl.col("counts_right"),
        "item",
        "the {rater} count of {item} for section {section}, teacher {teacher} in {term} disagrees "
        "with the responses in {other}",
    )
    findings.note(twice, "repeats the responses in {other}; counted once")
    return counted.join(tallied, on=counts.KEY, how="anti")


def _in_order(
    items: pl.DataFrame, roster: Roster, copied: set[int], counted: pl.DataFrame, answered: pl.DataFrame
) -> TermInput:
    # Where each code of a cross-listed class repeats the whole feedback, each repeats its students too.
    enrolled = (
        pl.when(pl.col("class_no").is_in(list(copied))).then("enrolled_if_copied").otherwise("enrolled")
    )
    people = roster.staff.people.filter(pl.any_horizontal(pl.col(PROFILE).is_not_null()))
    teachers = roster.classes.select("teacher", "teacher_key").join(people, on="teacher_key")
    is_used = pl.col("counts").list.sum() + pl.col("not_applicable") > 0
    # A comment alone is no response, so adding or purging one leaves the record as it is.
    has_answer = pl.col("options").list.max().is_not_null()
    # Sorted by content: the order of a file could tell who answered what.
    return TermInput(
        items.select("item_no", "item", *DEFINITION, "version").sort("item_no"),
        roster.classes.with_columns(enrolled=enrolled).drop("term", "teacher_key", "enrolled_if_copied"),
        teachers.select("teacher", *PROFILE).unique("teacher").sort("teacher"),
        counted.select(NO_COUNTS.columns).filter(is_used).sort(*GROUP, "item_no"),
        answered.select(*GROUP, "options").filter(has_answer).sort(*GROUP, "options"),
        answered.select(*GROUP, "comment").drop_nulls().sort(*GROUP, "comment"),
    )
