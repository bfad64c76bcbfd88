"""Reads the models' input from dbt's tables, a panel for each term."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from termscore.warehouse.frames import Reader
from termscore_ml.panel import COUNT_COLUMNS, GROUP, ITEM_COLUMNS, KNOWN, OUTCOME, Panel

CLASS = ["edition_id", "class_no"]
RATED = ("te", "ss", "cf", "cr")
COLLEAGUES = ("peer", "expert", "self")


def read_terms(read: Reader, terms: list[Any]) -> Iterator[Panel]:
    """`terms` are rows of the manifest. Only a published one has answers."""
    every = [term.edition_id for term in terms]
    published = [term.edition_id for term in terms if term.state == "published"]
    classes = read(
        """
        select edition_id, class_no, term, section, teacher, course, series, department, enrolled,
            numbers::text, groups::text
        from build.int_classes where edition_id = any({every}::integer[])
        """,
        every=every,
    )
    overall = read(
        """
        select edition_id, class_no, level as overall, evidence::float8 / count_items as answers, spread
        from build.int_class_dimensions
        where dimension = 'overall' and evidence > 0 and edition_id = any({published}::integer[])
        """,
        published=published,
    )
    more = [overall, *_dimensions(read, every), _colleagues(read, published)]
    for term in terms:
        rows = classes.filter(edition_id=term.edition_id)
        for frame in more:
            rows = rows.join(frame.filter(edition_id=term.edition_id), on=CLASS, how="left")
        rows = _unpacked(
            _unpacked(rows, "numbers", f"{OUTCOME}school_", pl.Float64), "groups", GROUP, pl.String
        )
        # A lone answer has no spread of its own.
        rows = rows.with_columns(pl.col("spread").fill_null(0))
        yield Panel.of_term(rows, *_item_results(read, term))


def read_comments(read: Reader) -> pl.DataFrame:
    """What the students wrote, as further CF features."""
    return read(
        f"""
        select term, section, teacher, sentiment as "{OUTCOME}cf_sentiment_level",
            negative::float8 / comments as "{OUTCOME}cf_negative_share"
        from scores.comment_results where rater = 'student' and stage = 'final' and theme is null
        """
    )


def _item_results(read: Reader, term: Any) -> tuple[pl.DataFrame, pl.DataFrame]:
    values = {"delivery": term.delivery_id, "edition": term.edition_id, "is_shown": term.state == "published"}
    asked = read(
        """
        select item_no, item, dimension, part from raw.items
        where delivery_id = {delivery} and dimension <> 'context' and {is_shown} order by item_no
        """,
        **values,
    ).with_row_index("item_place")
    results = read(
        """
        select class_no, item_no, mean, n1, n2, n3, n4, n5 from build.int_item_results
        where edition_id = {edition} and not is_hidden and rater = 'student' and stage = 'final' and {is_shown}
        """,
        **values,
    ).rename({f"n{grade}": name for grade, name in enumerate(COUNT_COLUMNS, 1)})
    return asked.select(ITEM_COLUMNS), results.join(asked.select("item_no", "item_place"), on="item_no")


def _dimensions(read: Reader, every: list[int]) -> list[pl.DataFrame]:
    """TE, SS, CF, CR and CS: the class's level and spread, and the teacher's history before its term."""
    frames = []
    for name in (*RATED, "cs"):
        rows = read(
            f"""
            select edition_id, class_no, level, spread, history_level, previous_level
            from build.feature_{name} where edition_id = any({{every}}::integer[])
            """,
            every=every,
        )
        # Class size is known in advance. Ratings are not.
        own = KNOWN if name == "cs" else OUTCOME
        prefixes = {"level": own, "spread": own, "history_level": KNOWN, "previous_level": KNOWN}
        frames.append(
            rows.rename({column: f"{prefix}{name}_{column}" for column, prefix in prefixes.items()})
        )
    return frames


def _colleagues(read: Reader, published: list[int]) -> pl.DataFrame:
    pools = read(
        """
        select edition_id, class_no, rater, (sum(points) / sum(answers))::float8 as level
        from build.int_answer_pools
        where rater <> 'student' and stage = 'final' and edition_id = any({published}::integer[])
        group by edition_id, class_no, rater
        """,
        published=published,
    )
    return pools.group_by(CLASS).agg(
        pl.col("level").filter(pl.col("rater") == rater).first().alias(f"{OUTCOME}{rater}_level")
        for rater in COLLEAGUES
    )


def _unpacked(classes: pl.DataFrame, column: str, prefix: str, kind: type[pl.DataType]) -> pl.DataFrame:
    """A column for each key that any class's JSON object has."""
    names = sorted({name for text in classes[column].drop_nulls().unique() for name in json.loads(text)})
    if not names:
        return classes.drop(column)
    fields = classes[column].str.json_decode(pl.Struct(dict.fromkeys(names, kind))).struct.unnest()
    return classes.drop(column).hstack(fields.select(pl.all().name.prefix(prefix)))
