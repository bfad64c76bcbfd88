"""Keeps an item as it was last shown where the difference would reveal a few students' answers."""

from typing import Any

import polars as pl

from termscore.campus.responses import tally
from termscore.warehouse.connection import Connection
from termscore.warehouse.frames import Reader, reader

CLASS = ["section", "teacher"]
KEY = ["class_no", "item_no", "stage"]
HELD = [*KEY, "not_applicable", "counts"]


def held_counts(db: Connection, term: str, delivery_id: int, min_responses: int) -> pl.DataFrame | None:
    """The student counts that must stand in for the delivery's, given all that readers have seen of the term."""
    shown = db.execute(
        """
        select releases.kind, edition_id, delivery_id, (policy ->> 'min_responses')::integer as min_responses
        from ledger.events
        inner join ledger.releases using (release_id)
        inner join ledger.editions using (edition_id)
        where events.term = %s and events.kind in ('record', 'interim')
        group by 1, 2, 3, 4 order by max(event_id)
        """,
        [term],
    ).fetchall()
    if not shown:
        return None
    with reader() as read:
        classes, items, new = _student_counts(read, delivery_id)
        revealing = []
        for release in shown:
            old = _as_released(read, release, classes, items)
            pairs = _paired(old, new, items)
            # A published item also stays hidden, or absent, until enough has changed.
            if release is not shown[-1] or release.kind != "record":
                was_shown = pl.col("counts").list.sum() >= release.min_responses
                pairs = pairs.filter(was_shown, (pl.col("stage") != "final") | (release.kind == "record"))
            change = pl.col("new_counts") - pl.col("counts")
            added, withdrawn = (
                side.list.eval(pl.element().clip(0)).list.sum() for side in (change, change * -1)
            )
            # Either side alone: one answer withdrawn still shows beside ten that were added.
            is_small = added.is_between(1, min_responses - 1) | withdrawn.is_between(1, min_responses - 1)
            revealing.append(pairs.filter(is_small).select(KEY))
    latest = pl.concat(revealing).unique().join(old, on=KEY, how="left").join(items, on="item_no")
    return (
        latest.with_columns(pl.col("not_applicable").fill_null(0), _or_zeros("counts")).select(HELD).sort(KEY)
    )


def _student_counts(read: Reader, delivery_id: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    classes, items, counts, responses = (
        read(f"select {columns} from raw.{table} where delivery_id = {{id}} and {only}", id=delivery_id)
        for table, columns, only in (
            ("classes", "class_no, section, teacher", "true"),
            ("items", "item_no, item, high - low + 1 as count_options", "true"),
            ("counts", ", ".join(HELD), "rater = 'student'"),
            ("responses", "class_no, stage, options", "rater = 'student'"),
        )
    )
    return classes, items, pl.concat([counts, tally(responses, items, ["class_no", "stage"]).select(HELD)])


def _as_released(read: Reader, release: Any, classes: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """An earlier edition's counts, renumbered to the new delivery's classes and items."""
    old_classes, old_items, counts = _student_counts(read, release.delivery_id)
    held = read(
        f"select {', '.join(HELD)} from raw.held_counts where edition_id = {{id}}", id=release.edition_id
    )
    counts = pl.concat([counts.join(held, on=KEY, how="anti"), held])
    # A class that changed hands, or codes, is still the same students.
    gone, arrived = (
        old_classes.join(classes, on=CLASS, how="anti"),
        classes.join(old_classes, on=CLASS, how="anti"),
    )
    matches = [
        before.join(after, on=on).select("class_no", "class_no_right")
        for before, after, on in ((old_classes, classes, CLASS), (gone, arrived, ["section"]))
    ]
    same_classes = pl.concat(matches).sort("class_no").unique("class_no_right", keep="first")
    same_items = old_items.join(items, on=["item", "count_options"])
    return (
        counts.join(same_classes, on="class_no")
        .join(same_items, on="item_no")
        .with_columns(class_no="class_no_right", item_no="item_no_right")
        .select(HELD)
    )


def _paired(old: pl.DataFrame, new: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    pairs = old.join(new.select(*KEY, new_counts="counts"), on=KEY, how="full", coalesce=True)
    return pairs.join(items, on="item_no").with_columns(_or_zeros("counts"), _or_zeros("new_counts"))


def _or_zeros(column: str) -> pl.Expr:
    zeros = pl.int_ranges("count_options", dtype=pl.Int32) * 0
    return pl.coalesce(column, zeros.cast(pl.List(pl.Int32))).alias(column)
