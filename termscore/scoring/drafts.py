"""Writes a term's tables, and the item results that dbt built, under a draft release."""

from psycopg import sql

from termscore.ledger.releases import DECIMALS, release_tables, seal
from termscore.scoring.record import Tables
from termscore.warehouse.connection import Connection
from termscore.warehouse.frames import write_frame

ITEM_RESULTS = """
    insert into release.item_results (
        release_id, section, teacher, rater, item, stage, answers, not_applicable, mean, interpolated_median,
        dispersion, percent_favourable, n1, n2, n3, n4, n5, distribution
    )
    select
        {release}, section, teacher, rater, item, stage, answers, not_applicable,
        round(mean * {unit}) / {unit}, round(interpolated_median * {unit}) / {unit},
        round(dispersion * {unit}) / {unit}, round(100 * {unit} * (n4 + n5) / answers) / {unit},
        n1, n2, n3, n4, n5, counts
    from {schema}.int_item_results as results
    inner join {schema}.int_classes as classes using (edition_id, class_no)
    where edition_id = {edition} and not results.is_hidden and ({is_record} or stage <> 'final')
"""
ITEMS = """
    insert into release.items
        (release_id, item, version, dimension, indicator, part, low, high, best, text, is_answered)
    select
        {release}, item, version, dimension, indicator, part, low, high, best, text,
        item in (select distinct item from release.item_results where release_id = {release})
    from raw.items inner join ledger.editions using (delivery_id) where edition_id = {edition}
"""
ITEM_NORMS = """
    insert into release.item_norms
        (release_id, department, rater, item, count_classes, answers, mean, percent_favourable)
    select
        {release}, department, rater, item, count_classes, answers,
        round(mean * {unit}) / {unit}, round(percent_favourable * {unit}) / {unit}
    from {schema}.int_item_norms where edition_id = {edition} and {is_record}
"""


def write_draft(db: Connection, release_id: int, edition_id: int, schema: str, tables: Tables) -> None:
    """Each table keeps the columns that its namesake in schema `release` has."""
    names = {
        "release": release_id,
        "edition": edition_id,
        "schema": sql.Identifier(schema),
        "unit": sql.SQL(f"1e{DECIMALS}::float8"),
        "is_record": "class_scores" in tables,
    }
    columns = release_tables(db)
    with db.transaction():
        for name, rows in tables.items():
            kept = [column for column in columns[name] if column in rows]
            write_frame(db, f"release.{name}", rows.select(kept), release_id=release_id)
        for statement in (ITEM_RESULTS, ITEMS, ITEM_NORMS):
            db.execute(sql.SQL(statement).format(**names))
        seal(db, release_id)
