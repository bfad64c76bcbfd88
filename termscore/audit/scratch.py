"""Builds and scores one edition aside, by the same code as a run, and leaves nothing behind."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from termscore.campus.settings import Policy
from termscore.ledger.releases import start_draft
from termscore.ledger.runs import Request, Run, insert_run
from termscore.scoring.drafts import write_draft
from termscore.scoring.inputs import published_history, read_edition
from termscore.scoring.record import record_tables
from termscore.warehouse.connection import Connection
from termscore.warehouse.dbt import raise_on_failure, run_dbt
from termscore.warehouse.frames import reader

SCHEMA = "scratch"
SCORED_FROM = "+int_classes +int_answer_pools +int_item_norms +int_response_moments"
CLEAR = f"""
    drop schema if exists {SCHEMA} cascade;
    delete from ledger.run_terms where run_id in (select run_id from ledger.runs where kind = 'scratch');
    delete from ledger.notices where run_id in (select run_id from ledger.runs where kind = 'scratch');
    delete from ledger.runs where kind = 'scratch'
"""


@contextmanager
def scratch_run(db: Connection) -> Iterator[Run]:
    db.execute("select pg_advisory_lock(hashtext('termscore scratch'))")
    try:
        db.execute(CLEAR)
        yield Run(db, insert_run(db, Request(kind="scratch")))
    finally:
        db.execute(f"{CLEAR}; select pg_advisory_unlock(hashtext('termscore scratch'))")


@contextmanager
def rebuilt(run: Run, edition_id: int, like_run: int) -> Iterator[int]:
    """The id of a draft record that only this block can see. Its history is as `like_run` had it."""
    db = run.db
    edition = db.execute("select * from ledger.editions where edition_id = %s", [edition_id]).fetchall()[0]
    (term_index,) = db.execute(
        """
        insert into ledger.run_terms
            (run_id, edition_id, term, term_index, starts_on, ends_on, release_on, load_id, state)
        select %s, %s, term, term_index, starts_on, ends_on, release_on, load_id, 'due'
        from ledger.run_terms where run_id = %s and term = %s limit 1
        returning term_index
        """,
        [run.run_id, edition_id, like_run, edition.term],
    ).fetchall()[0]
    raise_on_failure(run_dbt(db, run.run_id, SCHEMA, "run", "--full-refresh", "--select", SCORED_FROM))
    with reader() as read:
        earlier = (
            published_history(read, like_run).filter(pl.col("term_index") < term_index).sort("term_index")
        )
        inputs = read_edition(read, SCHEMA, edition_id, edition.delivery_id)
    tables = record_tables(inputs, Policy.model_validate(edition.policy), earlier)
    with db.transaction(force_rollback=True):
        release_id = start_draft(db, run.run_id, edition.term, "record", edition_id)
        write_draft(db, release_id, edition_id, SCHEMA, tables)
        yield release_id
