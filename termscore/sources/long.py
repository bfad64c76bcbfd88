"""Turns a table with one answer a row into one with a row for each response."""

import polars as pl

from termscore.campus.sheets import ROW, normalise_header
from termscore.campus.values import distinct, translate
from termscore.errors import InputError
from termscore.sources.export import Export
from termscore.sources.settings import Long, Source


def widen(export: Export, source: Source, long: Long, field_columns: dict[str, list[str]]) -> Export:
    """Without a `response` field nothing ties answers together, so each keeps a row of its own."""
    asked = export.column(long.question)
    wanted = [*(item.column for item in source.items.values()), *source.comments]
    questions = {normalise_header(question): f"question {place}" for place, question in enumerate(wanted)}
    places = {text: questions.get(normalise_header(text)) for text in distinct(asked)}
    export.rows = export.rows.with_columns(
        question=translate(asked, places, pl.String), answer=export.column(long.answer)
    )
    export.leave_out(pl.col("question").is_null(), "answers to questions that are not mapped")

    times = field_columns.get("submitted_at", [])
    kept = list(dict.fromkeys(column for columns in field_columns.values() for column in columns))
    keys = [column for column in kept if column not in times]
    is_tied = pl.any_horizontal(
        pl.lit(False), *(pl.col(c).is_not_null() for c in field_columns.get("response", []))
    )
    rows = export.rows.with_columns(alone=pl.when(~is_tied).then(ROW))
    clashes = rows.filter(pl.col("answer").drop_nulls().n_unique().over(*keys, "alone", "question") > 1)
    if clashes.height:
        raise InputError(
            f"{export.name}, row {clashes[ROW][0]}: "
            f"{clashes[asked.name][0]!r} has two answers in one response"
        )
    present = {place: text for text, place in places.items() if place}
    export.rows = rows.group_by(*keys, "alone", maintain_order=True).agg(
        pl.col(ROW, *(column for column in kept if column in times)).first(),
        *(pl.col("answer").filter(pl.col("question") == p).drop_nulls().first().alias(p) for p in present),
    )
    export.names = {column: export.names[column] for column in kept} | {
        p: [text] for p, text in present.items()
    }
    export.rows = export.rows.select(*export.names, ROW)
    return export
