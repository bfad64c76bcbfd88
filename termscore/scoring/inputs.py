"""What scoring reads of one edition."""

from dataclasses import dataclass

import polars as pl

from termscore.scoring.dynamics import HISTORY_COLUMNS
from termscore.warehouse.frames import Reader


@dataclass(frozen=True)
class Edition:
    items: pl.DataFrame
    classes: pl.DataFrame
    pools: pl.DataFrame
    moments: pl.DataFrame
    profiles: pl.DataFrame


def read_edition(read: Reader, schema: str, edition_id: int, delivery_id: int) -> Edition:
    """Rows come in a fixed order, so that sums of them are the same in every run."""
    ids = {"edition": edition_id, "delivery": delivery_id}
    items = """
        select item, version, dimension, indicator, part, low, high, best, text
        from raw.items where delivery_id = {delivery} order by item_no
    """
    classes = f"""
        select class_no, section, teacher, course, series, department, also_listed_as, enrolled, responses,
            response_rate, is_hidden, is_excluded, cs
        from {schema}.int_classes where edition_id = {{edition}}
    """
    pools = f"""
        select class_no, rater, stage, dimension, indicator, part, count_items, answers, n1, n2, n3, n4, n5,
            points, deviations
        from {schema}.int_answer_pools where edition_id = {{edition}}
    """
    moments = f"""
        select rater, count_forms, count_items, within_freedom, item_deviations, total_deviations, correlation
        from {schema}.int_response_moments where edition_id = {{edition}} order by rater
    """
    profiles = """
        select teacher, experience_years, education, workload, leadership
        from raw.teachers where delivery_id = {delivery}
    """
    return Edition(
        read(items, **ids),
        read(classes, **ids).sort("class_no"),
        read(pools, **ids).sort("class_no", "rater", "stage", "dimension", "indicator", "part"),
        read(moments, **ids),
        read(profiles, **ids),
    )


def published_history(read: Reader, run_id: int) -> pl.DataFrame:
    """The teachers' scores in each term that stood published in that run."""
    return read(
        f"""
        select {", ".join(HISTORY_COLUMNS)}, term_index
        from ledger.run_terms
        inner join ledger.releases on run_terms.edition_id = releases.edition_id
        inner join release.teacher_scores using (release_id)
        where run_terms.run_id = {{run_id}} and state = 'published' and release_id in (
            select max(release_id) from ledger.events inner join ledger.releases using (release_id)
            where events.kind = 'record' and releases.run_id <= {{run_id}} group by edition_id
        )
        """,
        run_id=run_id,
    )
