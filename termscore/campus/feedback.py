"""What counts and responses share: whose feedback a row is, and which class it belongs to."""

from collections.abc import Sequence

import polars as pl

from termscore.campus.calendar import with_known_terms
from termscore.campus.columns import by_distinct, folded, one_of, require
from termscore.campus.findings import Findings
from termscore.campus.names import fold
from termscore.campus.roster import Roster
from termscore.campus.settings import RATERS, Reassignment

REQUIRED = ("term", "section", "teacher", "rater")
ORIGIN = ("section_key", "teacher_key", "rater", "stage")
GROUP = ("class_no", "rater", "stage")
RATER_SPELLINGS = {spelling: rater for rater in RATERS for spelling in (rater, f"{rater}s")}


def with_term_and_rater(rows: pl.DataFrame, calendar: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    rows = with_known_terms(require(rows, ["term", "section", "rater"], findings), calendar, findings)
    return one_of(rows, "rater", RATER_SPELLINGS, "student, peer, expert or self", findings)


def with_origin(rows: pl.DataFrame, roster: Roster, moves: Sequence[Reassignment]) -> pl.DataFrame:
    """A term's rows with the columns of ORIGIN in their one spelling. An empty teacher stays empty."""
    rows = rows.with_columns(
        section_key=by_distinct(rows, "section", folded("section")),
        teacher_key=by_distinct(rows, "teacher", folded(roster.staff.person("teacher"))),
        stage=by_distinct(rows, "stage", folded("stage")).fill_null("final"),
    )
    for move in moves:
        names = pl.DataFrame({"teacher": [move.from_teacher, move.to_teacher]})
        old, new = names.select(folded(roster.staff.person("teacher"))).to_series()
        is_moved = (pl.col("section_key") == fold(move.section)) & (pl.col("teacher_key") == old)
        rows = rows.with_columns(teacher_key=pl.when(is_moved).then(pl.lit(new)).otherwise("teacher_key"))
    return rows


def with_class(rows: pl.DataFrame, roster: Roster, findings: Findings) -> pl.DataFrame:
    """Adds `class_no` to a term's rows. A row that names no teacher is repeated for each teacher of its section."""
    listings = roster.listings.drop("term").with_columns(_is_listed=True)
    shared = listings.drop_nulls("class_no").with_columns(teacher_key=pl.lit(None, pl.String))
    key = ["section_key", "teacher_key"]
    lookup = pl.concat([listings, shared]) if rows["teacher_key"].has_nulls() else listings
    rows = rows.join(lookup, on=key, how="left", nulls_equal=True, maintain_order="left")
    if rows["class_no"].has_nulls():
        lost = rows.filter(pl.col("class_no").is_null())
        unknown = lost.filter(pl.col("_is_listed").is_null()).unique(key, keep="first")
        findings.refuse(
            unknown.join(listings, on="section_key", how="anti"),
            "section",
            "{term} has no section {section} in sections/ (teacher {teacher})",
        )
        findings.refuse(
            unknown.join(listings, on="section_key", how="semi"),
            "teacher",
            "sections/ lists no teacher {teacher} for section {section} in {term}; if the section "
            "changed hands, add it to `reassignments` in campus.yml",
        )
        findings.note(lost.filter("_is_listed"), "{teacher} has a role in {section} that is not scored")
    return rows.drop_nulls("class_no").drop("_is_listed")


def split_copies(
    rows: pl.DataFrame, within: Sequence[str], source: str, content: Sequence[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The originals, and the copies: rows of a source whose whole content an earlier source also has."""
    signatures = (
        rows.with_columns(_hash=rows.select(content).hash_rows())
        .group_by(*within, source)
        .agg(pl.col("_hash").sum(), pl.len())
        .sort(source)
    )
    copied = signatures.filter(~pl.struct(*within, "_hash", "len").is_first_distinct())
    on = [*within, source]
    return rows.join(copied, on=on, how="anti"), rows.join(copied, on=on, how="semi")


def without_cross_listed_copies(
    rows: pl.DataFrame, content: Sequence[str], roster: Roster, findings: Findings
) -> tuple[pl.DataFrame, set[int]]:
    """Results repeated under each code of a class count once. Also gives the classes where they were."""
    key = "class_no"
    cross_listed = roster.classes.drop_nulls("also_listed_as")
    if cross_listed.is_empty():
        return rows, set()
    originals, copies = split_copies(
        rows.join(cross_listed, on=key, how="semi"), GROUP, "section_key", content
    )
    findings.note(copies, "section {section} repeats the feedback of its cross-listing; counted once")
    copied_classes = set(copies.filter(rater="student")["class_no"].unique())
    return pl.concat([rows.join(cross_listed, on=key, how="anti"), originals]), copied_classes
