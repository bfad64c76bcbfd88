"""The views' descriptions: written into the database, and read back from it as the data dictionary."""

from itertools import groupby
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

DESCRIPTIONS = Path(__file__).with_name("descriptions.yml")
COLUMNS = """
    select nspname as schema, relname as view, obj_description(pg_class.oid) as about,
        attname as name, format_type(atttypid, null) as type, col_description(pg_class.oid, attnum) as meaning
    from pg_class
    inner join pg_namespace on relnamespace = pg_namespace.oid
    inner join pg_attribute on attrelid = pg_class.oid
    where nspname = any(%s) and relkind = 'v' and attnum > 0
    order by nspname, relname, attnum
"""
HEADING = """\
# Data dictionary

Every view of schema `scores`, as `termscore dictionary` reads it from the database's own descriptions.
Scores run from 1 to 5, and higher is better. [BI tools](bi.md) shows how the views join.
"""


def describe(db: psycopg.Connection[Any]) -> None:
    import yaml

    given = yaml.safe_load(DESCRIPTIONS.read_bytes())
    comments: dict[tuple[str, ...], str | None] = {}
    for column in db.execute(COLUMNS, [["scores", "one_teacher", "one_department"]]):
        if own := given["views"].get(column.view):
            view = (column.schema, column.view)
            comments["view", *view] = own["about"]
            comments["column", *view, column.name] = own.get(column.name) or given["columns"].get(column.name)
    db.execute(
        sql.SQL(";").join(
            sql.SQL("comment on {} {} is {}").format(sql.SQL(kind), sql.Identifier(*name), text)
            for (kind, *name), text in comments.items()
        )
    )


def dictionary(db: psycopg.Connection[Any]) -> str:
    sections = [HEADING]
    for (view, about), columns in groupby(
        db.execute(COLUMNS, [["scores"]]), lambda row: (row.view, row.about)
    ):
        rows = "".join(f"| `{column.name}` | {column.type} | {column.meaning} |\n" for column in columns)
        sections.append(f"## {view}\n\n{about}\n\n| Column | Type | Meaning |\n|---|---|---|\n{rows}")
    return "\n".join(sections)
