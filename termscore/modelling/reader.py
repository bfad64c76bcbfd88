"""Reads the models' input from dbt's tables. Training, publishing and backtests all come through here."""

import json

import polars as pl

from termscore.modelling.plan import Plan
from termscore.warehouse.frames import Reader, reader
from termscore_ml.panel import COUNT_COLUMNS, GROUP, KNOWN, OUTCOME, Panel

CLASS = ["edition_id", "class_no"]
RATED = ("te", "ss", "cf", "cr")
COLLEAGUES = ("peer", "expert", "self")


def read_panel(plan: Plan, with_features: bool = True) -> Panel:
    """Published and upcoming terms. The baseline and `steady` need no feature table but `overall`'s."""
    terms = pl.DataFrame(
        [(t.edition_id, t.term_index, t.starts_on) for t in plan.published + plan.upcoming],
        {"edition_id": pl.Int32, "term_index": pl.Int32, "starts_on": pl.Date},
        orient="row",
    )
    every, published = terms["edition_id"].to_list(), [term.edition_id for term in plan.published]
    with reader() as read:
        classes = read(
            """
            select edition_id, class_no, term, section, teacher, course, series, department, enrolled,
                numbers::text, groups::text
            from build.int_classes where edition_id = any({every}::integer[])
            """,
            every=every,
        ).join(terms, on="edition_id")
        overall = read(
            """
            select edition_id, class_no, level as overall, evidence::float8 / count_items as answers, spread
            from build.int_class_dimensions
            where dimension = 'overall' and evidence > 0 and edition_id = any({published}::integer[])
            """,
            published=published,
        )
        items, results = _item_results(read, plan)
        more = (
            [*_dimensions(read, every), _colleagues(read, published), _comments(read)]
            if with_features
            else []
        )
    for frame in (overall, *more):
        classes = classes.join(frame, on=CLASS, how="left")
    classes = _unpacked(
        _unpacked(classes, "numbers", f"{OUTCOME}school_", pl.Float64), "groups", GROUP, pl.String
    )
    # A lone answer has no spread of its own.
    classes = classes.with_columns(pl.col("spread").fill_null(0))
    return Panel.from_frames(classes, items, results, on=CLASS)


def _item_results(read: Reader, plan: Plan) -> tuple[pl.DataFrame, pl.DataFrame]:
    published = [term.edition_id for term in plan.published]
    asked = read(
        """
        select edition_id, item_no, item, dimension, part
        from raw.items inner join ledger.editions using (delivery_id)
        where dimension <> 'context' and edition_id = any({published}::integer[])
        """,
        published=published,
    )
    results = read(
        """
        select edition_id, class_no, item_no, mean, n1, n2, n3, n4, n5 from build.int_item_results
        where not is_hidden and rater = 'student' and stage = 'final' and edition_id = any({published}::integer[])
        """,
        published=published,
    ).rename({f"n{grade}": name for grade, name in enumerate(COUNT_COLUMNS, 1)})
    about = ["item", "dimension", "part"]
    items = asked.select(about).unique().sort(about)
    places = asked.join(items.with_row_index("item_place"), on=about, nulls_equal=True).drop(about)
    return items, results.join(places, on=["edition_id", "item_no"])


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


def _comments(read: Reader) -> pl.DataFrame:
    """What the students wrote, as further CF features."""
    return read(
        f"""
        select edition_id, class_no, sentiment as "{OUTCOME}cf_sentiment_level",
            negative::float8 / comments as "{OUTCOME}cf_negative_share"
        from scores.comment_results
        inner join ledger.current_records using (term)
        inner join build.int_classes using (edition_id, section, teacher)
        where rater = 'student' and stage = 'final' and theme is null
        """
    )


def _unpacked(classes: pl.DataFrame, column: str, prefix: str, kind: type[pl.DataType]) -> pl.DataFrame:
    """A column for each key that any class's JSON object has."""
    names = sorted({name for text in classes[column].drop_nulls().unique() for name in json.loads(text)})
    if not names:
        return classes.drop(column)
    fields = classes[column].str.json_decode(pl.Struct(dict.fromkeys(names, kind))).struct.unnest()
    return classes.drop(column).hstack(fields.select(pl.all().name.prefix(prefix)))
