"""The score step: drafts a record for each term that passed the gate, and interim results for those not yet due."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import polars as pl

from termscore.campus.settings import Policy
from termscore.ledger.releases import discard_drafts, start_draft
from termscore.ledger.runs import Run
from termscore.scoring.drafts import write_draft
from termscore.scoring.dynamics import HISTORY_COLUMNS
from termscore.scoring.inputs import published_history, read_edition
from termscore.scoring.record import Tables, interim_tables, record_tables
from termscore.steps.build import SCHEMA
from termscore.steps.publish import KINDS
from termscore.warehouse.connection import connect
from termscore.warehouse.frames import reader

WRITERS = 2


def score(run: Run) -> None:
    with run.db.transaction():
        discard_drafts(run.db, KINDS)
    terms = run.terms("due") + _changed_interims(run)
    if not terms:
        return
    writing: deque[Future[None]] = deque()
    # Postgres writes and hashes one term while the next is being scored.
    with reader() as read, ThreadPoolExecutor(WRITERS) as pool:
        history = published_history(read, run.run_id)
        for term in terms:
            edition = read_edition(read, SCHEMA, term.edition_id, term.delivery_id)
            policy = Policy.model_validate(term.policy)
            if term.state == "due":
                earlier = history.filter(pl.col("term_index") < term.term_index).sort("term_index")
                tables = record_tables(edition, policy, earlier)
                scored = tables["teacher_scores"].select(*HISTORY_COLUMNS, term_index=term.term_index)
                history = pl.concat(
                    [history.remove(term_index=term.term_index), scored], how="vertical_relaxed"
                )
                kind, details = "record", {"starts_on": str(term.starts_on), "ends_on": str(term.ends_on)}
            else:
                tables = interim_tables(edition, policy, term.state == "open")
                kind, details = "interim", {"state": term.state}
            release_id = start_draft(run.db, run.run_id, term.term, kind, term.edition_id, details)
            writing.append(pool.submit(_write, release_id, term.edition_id, tables))
            if len(writing) > 2 * WRITERS:
                writing.popleft().result()
        for job in writing:
            job.result()


def _write(release_id: int, edition_id: int, tables: Tables) -> None:
    with connect() as db:
        write_draft(db, release_id, edition_id, SCHEMA, tables)


def _changed_interims(run: Run) -> list[Any]:
    """Terms not yet due that have something to show, unless it is shown already."""
    current = run.db.execute("select * from ledger.current_releases where kind = 'interim'")
    shown = {row.term: (row.edition_id, row.details["state"]) for row in current}
    answered = {
        row[0] for row in run.db.execute("select delivery_id from ledger.deliveries where count_answers > 0")
    }
    return [
        term
        for term in run.terms("upcoming", "open")
        if (term.term in shown or term.delivery_id in answered)
        and shown.get(term.term) != (term.edition_id, term.state)
    ]
