"""Keeps pulls in Postgres, de-identified, for `load` to read as it reads files."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from termscore.campus.columns import folded
from termscore.campus.names import fold
from termscore.campus.tables import ROW, Table
from termscore.comments.redaction import Redactor
from termscore.comments.settings import CommentSettings
from termscore.errors import InputError
from termscore.sources.settings import Kind, Source
from termscore.warehouse.connection import Connection, connect

WHOSE = ("term", "section", "teacher", "rater", "stage")


@dataclass(frozen=True)
class Pull:
    source: str
    name: str
    kind: Kind
    parts: list[bytes]
    notices: list[str]

    def sha256(self) -> str:
        return hashlib.sha256(b"".join(self.parts)).hexdigest()

    def table(self) -> Table:
        rows = pl.concat(map(pl.read_parquet, self.parts), how="diagonal")
        rows = rows.with_columns(pl.int_range(1, pl.len() + 1).alias(ROW))
        if self.kind == "responses":
            # Each is a different rater, which the validator must not doubt for want of an id.
            rows = rows.with_columns(response=pl.lit(f"{self.name}#") + pl.col(ROW).cast(pl.String))
        return Table(self.name, rows, tuple(self.notices))


def stored_pulls(sources: Mapping[str, Source]) -> list[Pull]:
    with connect() as db:
        rows = db.execute(
            "select * from sources.pulls where source = any(%s) order by source, survey, term",
            [list(sources)],
        ).fetchall()
    return [
        Pull(
            row.source,
            f"{row.survey}/{row.term}",
            row.kind,
            list(filter(None, [row.answers, row.comments])),
            row.notices,
        )
        for row in rows
        if row.kind == sources[row.source].into
    ]


def store_pull(
    db: Connection, name: str, kind: Kind, tables: list[Table], settings: CommentSettings
) -> list[str]:
    """Replaces only the surveys and terms that came back, all or none. Returns what to tell the user."""
    purged = {
        fold(row.term) for row in db.execute("select term from comments.terms where purged_at is not null")
    }
    redact = Redactor(settings.redact_words, settings.keep_words)
    records = []
    for table in tables:
        if table.rows["term"].has_nulls():
            row = table.rows.filter(pl.col("term").is_null())[ROW][0]
            raise InputError(
                f"{table.name}, row {row}: no term; give it a default, or leave such rows out with skip"
            )
        for place, ((term,), rows) in enumerate(table.rows.group_by(folded("term"), maintain_order=True)):
            answers, comments = (
                _de_identified(rows, table.name) if kind == "responses" else (rows.drop(ROW), None)
            )
            if comments is not None and settings.store and term not in purged:
                comments = comments.with_columns(
                    comment=pl.Series(list(map(redact, comments["comment"])), dtype=pl.String)
                )
                written = _parquet(comments)
            else:
                written = None
            notices = [] if place else list(table.notices)
            records.append((name, table.name, term, kind, _parquet(answers), written, notices))
    with db.transaction(), db.cursor() as cursor:
        cursor.executemany(
            """
            insert into sources.pulls (source, survey, term, kind, answers, comments, notices)
            values (%s, %s, %s, %s, %s, %s, %s)
            on conflict (source, survey, term) do update set
                kind = excluded.kind, pulled_at = now(), answers = excluded.answers,
                comments = excluded.comments, notices = excluded.notices
            """,
            records,
        )
        kept = db.execute(
            "select distinct term from sources.pulls where source = %s and pulled_at < now() order by term",
            [name],
        ).fetchall()
    report = [f"Pulled {name}: {sum(table.rows.height for table in tables):,} rows"]
    if kept:
        report.append(
            f"Source {name}: rows of {', '.join(row.term for row in kept)} that did not come back are kept"
        )
    return report


def forget_term(db: Connection, name: str, term: str) -> int:
    return db.execute(
        "delete from sources.pulls where source = %s and term = %s", [name, fold(term)]
    ).rowcount


def _de_identified(rows: pl.DataFrame, name: str) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """Repeats are removed here, so that no respondent key is kept at all, not even hashed."""
    whose = [column for column in WHOSE if column in rows]
    if "response" in rows:
        has_id = pl.col("response").is_not_null()
        rows = rows.filter(~has_id | pl.struct(pl.exclude(ROW, "submitted_at")).is_first_distinct())
        clashes = rows.filter(has_id & ~pl.struct(*whose, "response").is_first_distinct())
        if clashes.height:
            raise InputError(
                f"{name}, row {clashes[ROW][0]}: an earlier row has this response id, with other answers"
            )
    days = rows.get_column("submitted_at", default=pl.Series(dtype=pl.String)).str.head(10)
    answers = rows.drop(ROW, "response", "submitted_at", "comment", strict=False)
    # The term's window is checked against the first and last day alone, on rows picked by their content.
    place = pl.int_range(pl.len())
    span = (
        pl.when(place == 0)
        .then(pl.lit(days.min(), pl.String))
        .when(place == pl.len() - 1)
        .then(pl.lit(days.max(), pl.String))
    )
    answers = answers.sort(pl.all(), nulls_last=True)
    is_answered = pl.any_horizontal(pl.lit(False), pl.exclude(whose).is_not_null())
    answers = answers.filter(is_answered).with_columns(submitted_at=span)
    return answers, rows.select(*whose, "comment").drop_nulls("comment") if "comment" in rows else None


def _parquet(rows: pl.DataFrame) -> bytes:
    """Sorted by content: the server's order could tell who answered what, and may differ between pulls."""
    stream = io.BytesIO()
    rows.sort(pl.all(), nulls_last=True).write_parquet(stream)
    return stream.getvalue()
