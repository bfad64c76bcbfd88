"""The one way to the models' input, for training, publishing and backtests.

A term's features follow from its edition and the published ones before it. So each term is read from dbt's tables
once, and kept beside them in a form that loads ten times as fast.
"""

import io
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import polars as pl

from termscore.ledger.hashing import digest
from termscore.modelling.plan import Plan
from termscore.modelling.reader import read_comments, read_terms
from termscore.warehouse.connection import Connection, scalar
from termscore.warehouse.frames import Reader, reader
from termscore_ml.panel import KEY, POINTS, Panel

TABLE = """
    create table if not exists build.term_panels (key text primary key, frames bytea[] not null);
    alter table build.term_panels alter frames set storage external
"""


def read_panel(plan: Plan) -> Panel:
    """The published and upcoming terms."""
    terms = sorted(plan.published + plan.upcoming, key=lambda term: term.term_index)
    with reader() as read:
        parts = [
            _decoded(frames, term)
            for frames, term in zip(_encoded_terms(plan, terms, read), terms, strict=True)
        ]
        comments = read_comments(read)
    panel = Panel.stacked(parts)
    return replace(panel, classes=panel.classes.join(comments, on=KEY, how="left", maintain_order="left"))


def _encoded_terms(plan: Plan, terms: list[Any], read: Reader) -> list[list[bytes]]:
    db, keys = plan.run.db, _keys(plan.run.db, terms)
    with db.transaction():
        # Of two jobs side by side, the second waits for the first to do the reading.
        db.execute("select pg_advisory_xact_lock(hashtext('termscore panels'))")
        db.execute(TABLE)
        kept = dict(db.execute("select * from build.term_panels where key = any(%s)", [keys], binary=True))
        if missing := {key: term for key, term in zip(keys, terms, strict=True) if key not in kept}:
            new = dict(zip(missing, map(_encoded, read_terms(read, list(missing.values()))), strict=True))
            kept |= new
            # Once the lease has moved, a later run may have been rebuilding the tables.
            if plan.run.has_lease():
                db.execute("delete from build.term_panels where key <> all(%s)", [keys])
                db.cursor().executemany("insert into build.term_panels values (%s, %b)", new.items())
    return [kept[key] for key in keys]


def _keys(db: Connection, terms: list[Any]) -> list[str]:
    keys, history = [], digest(scalar(db, "select project from build.built_editions"), version("termscore"))
    for term in terms:
        keys.append(digest(history, term.edition_id, term.state))
        history = keys[-1] if term.state == "published" else history
    return keys


def _encoded(panel: Panel) -> list[bytes]:
    frames = (
        panel.classes,
        panel.items,
        *(pl.DataFrame({"cell": a.ravel()}) for a in (panel.counts, panel.means)),
    )
    return [frame.write_ipc_stream(None, compression="lz4").getvalue() for frame in frames]


def _decoded(frames: list[bytes], term: Any) -> Panel:
    classes, items, counts, means = (pl.read_ipc_stream(io.BytesIO(frame)) for frame in frames)
    return Panel(
        classes.with_columns(term_index=term.term_index, starts_on=term.starts_on),
        items,
        counts["cell"].to_numpy().reshape(len(classes), len(items), len(POINTS)),
        means["cell"].to_numpy().reshape(len(classes), len(items)),
    )
