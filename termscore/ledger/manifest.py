"""A run's manifest: which edition of each term it uses, and what state each is in."""

from datetime import date
from importlib.metadata import version
from typing import Any

from psycopg.types.json import Jsonb

from termscore.campus.names import fold
from termscore.campus.settings import Settings
from termscore.errors import InputError
from termscore.ledger.appeals import excluded_classes
from termscore.ledger.hashing import digest
from termscore.ledger.holdback import held_counts
from termscore.ledger.runs import Run
from termscore.warehouse.connection import scalar
from termscore.warehouse.frames import as_csv, write_frame


def write_manifest(run: Run, load_id: int, settings: Settings, today: date) -> None:
    db = run.db
    loaded = {
        row.term: row
        for row in db.execute(
            """
            select loaded_terms.*, record_hash, has_final_student_feedback
            from ledger.loaded_terms inner join ledger.deliveries using (delivery_id) where load_id = %s
            """,
            [load_id],
        )
    }
    published = {
        row.term: row
        for row in db.execute(
            """
            select run_terms.*, record_hash
            from ledger.current_records
            inner join ledger.run_terms using (run_id, edition_id)
            inner join ledger.editions using (edition_id)
            inner join ledger.deliveries using (delivery_id)
            """
        )
    }
    restated = _restated_term(run, loaded, published)
    rows = [
        (row, row.edition_id, "published", term not in loaded or loaded[term].record_hash != row.record_hash)
        for term, row in published.items()
    ]
    for term, row in loaded.items():
        if term in published and term != restated:
            continue
        edition_id = edition_for(run, row, settings)
        if term != restated:
            rows.append((row, edition_id, _state(row, today), False))
        elif edition_id != published[term].edition_id:
            rows.append((row, edition_id, "due", False))
        else:
            run.notify(f"{term} was not restated: its input and policy are as published.")
    dates = {row.term: (row.starts_on, row.ends_on, row.term) for row, *_ in rows}
    order = sorted(dates, key=dates.__getitem__)
    with db.transaction(), db.cursor() as cursor:
        run.hold_lease()
        db.execute("delete from ledger.run_terms where run_id = %s", [run.run_id])
        cursor.executemany(
            """
            insert into ledger.run_terms
                (run_id, term, term_index, starts_on, ends_on, release_on, load_id, edition_id, state, is_pending)
            values (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
            """,
            [
                (
                    run.run_id,
                    row.term,
                    order.index(row.term),
                    *dates[row.term][:2],
                    row.release_on,
                    row.load_id,
                    *rest,
                )
                for row, *rest in rows
            ],
        )


def _state(loaded: Any, today: date) -> str:
    if not loaded.has_final_student_feedback:
        return "upcoming"
    return "open" if today < loaded.release_on else "due"


def _restated_term(run: Run, loaded: dict[str, Any], published: dict[str, Any]) -> str | None:
    asked = run.field("restated_term")
    if asked is None:
        return None
    term = next((term for term in published if fold(term) == fold(asked)), None)
    if term is None:
        raise InputError(f"{asked} cannot be restated: no term of that name is published.")
    if term not in loaded:
        raise InputError(f"{term} cannot be restated: the campus folder no longer lists any of its sections.")
    return term


def edition_for(run: Run, loaded: Any, settings: Settings) -> int:
    """The edition that a term's `loaded` delivery makes under these settings and the appeals upheld so far."""
    db, policy = run.db, settings.policy.model_dump(mode="json")
    held = None
    if settings.hold_back_small_changes:
        held = held_counts(db, loaded.term, loaded.delivery_id, settings.min_responses)
    if held is not None and held.height:
        run.notify(
            f"{loaded.term}: {held.height:,} item results in {held['class_no'].n_unique():,} classes are left as "
            f"published, because fewer than {settings.min_responses} student answers were added or withdrawn, "
            "and the difference would reveal them."
        )
    rows = b"" if held is None else as_csv(held)
    excluded = excluded_classes(db, loaded.term, loaded.delivery_id)
    edition_hash = digest(loaded.term, loaded.delivery_id, policy, rows, excluded, version("termscore"))
    if known := scalar(db, "select edition_id from ledger.editions where edition_hash = %s", [edition_hash]):
        return known
    with db.transaction():
        edition_id = scalar(
            db,
            "insert into ledger.editions (term, delivery_id, policy, edition_hash) values (%s, %s, %s, %s) "
            "returning edition_id",
            [loaded.term, loaded.delivery_id, Jsonb(policy), edition_hash],
        )
        db.execute(
            "insert into raw.excluded_classes select %s, unnest(%s::integer[])", [edition_id, excluded]
        )
        if held is not None:
            write_frame(db, "raw.held_counts", held, edition_id=edition_id)
    return edition_id
