"""Stores a validated campus: a delivery for each term whose input is new, and the files that it came from."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import polars as pl

from termscore.campus.term_input import TermInput
from termscore.campus.validator import Campus
from termscore.comments.store import store_comments
from termscore.ledger.hashing import digest
from termscore.ledger.runs import Run
from termscore.warehouse.connection import Connection, connect, scalar
from termscore.warehouse.frames import as_csv, copy_csv, write_frame

# These are large, and no cell of theirs holds a line break, so their CSV is written once and used again.
FEEDBACK_TABLES = ("counts", "responses")
RAW_TABLES = ("items", "classes", "teachers", *FEEDBACK_TABLES)
WORKERS = 4


def store_load(run: Run, campus: Campus, hashes: dict[str, str], folder_hash: str) -> int:
    """Returns the load's id. A delivery feeds nothing until a load names it, and that comes last."""
    terms = list(campus.terms)
    with ThreadPoolExecutor(WORKERS) as pool:
        shares = pool.map(
            partial(_store_terms, run.run_id, campus), [terms[i::WORKERS] for i in range(WORKERS)]
        )
        deliveries = {term: delivery_id for share in shares for term, delivery_id in share.items()}
    db = run.db
    with db.transaction():
        run.hold_lease()
        load_id = scalar(
            db,
            "insert into ledger.loads (run_id, folder_hash, notices) values (%s, %s, %s) returning load_id",
            [run.run_id, folder_hash, campus.notices],
        )
        files = pl.DataFrame({"path": list(hashes), "sha256": list(hashes.values())})
        files = files.join(campus.files, on="path", how="full", coalesce=True).drop_nulls("sha256")
        write_frame(db, "ledger.files", files.with_columns(pl.col("terms").fill_null([])), load_id=load_id)
        delivery_id = pl.col("term").replace_strict(deliveries, default=None, return_dtype=pl.Int32)
        calendar = campus.calendar.drop("term_index").with_columns(delivery_id=delivery_id)
        write_frame(db, "ledger.loaded_terms", calendar, load_id=load_id)
        db.execute(
            """
            insert into ledger.teachers select * from unnest(%s::text[], %s::text[])
            on conflict (teacher) do update set name = excluded.name
            where teachers.name is distinct from excluded.name
            """,
            [campus.teachers["teacher"].to_list(), campus.teachers["name"].to_list()],
        )
        store_comments(db, campus)
    return load_id


def _store_terms(run_id: int, campus: Campus, terms: list[str]) -> dict[str, int]:
    with connect() as db:
        # The load's own commit comes later, and makes all of these durable.
        db.execute("set synchronous_commit = off")
        return {term: _store_term(db, run_id, term, campus.terms[term]) for term in terms}


def _store_term(db: Connection, run_id: int, term: str, given: TermInput) -> int:
    rows = {table: as_csv(getattr(given, table)) for table in RAW_TABLES}
    content_hash = digest(rows)
    known = "select delivery_id from ledger.deliveries where term = %s and content_hash = %s"
    if delivery_id := scalar(db, known, [term, content_hash]):
        return delivery_id
    answers = pl.concat(
        [
            given.counts.select("rater", "stage", answers=pl.col("counts").list.sum().cast(pl.Int64)),
            given.responses.select(
                "rater",
                "stage",
                answers=pl.col("options").list.eval(pl.element() > 0).list.sum().cast(pl.Int64),
            ),
        ]
    )
    with db.transaction():
        delivery_id = scalar(
            db,
            """
            insert into ledger.deliveries
                (run_id, term, content_hash, record_hash, count_classes, count_answers, has_final_student_feedback)
            values (%s, %s, %s, %s, %s, %s, %s) returning delivery_id
            """,
            [
                run_id,
                term,
                content_hash,
                _record_hash(given, rows),
                given.classes.height,
                answers["answers"].sum(),
                answers.filter(rater="student", stage="final")["answers"].sum() > 0,
            ],
        )
        for table in RAW_TABLES:
            frame = getattr(given, table)
            if table in FEEDBACK_TABLES:
                numbered = rows[table].replace(b"\n", b",%d\n" % delivery_id)
                copy_csv(db, f"raw.{table}", [*frame.columns, "delivery_id"], numbered)
            else:
                write_frame(db, f"raw.{table}", frame, delivery_id=delivery_id)
    return delivery_id


def _record_hash(given: TermInput, rows: dict[str, bytes]) -> str:
    """Leaves out what cannot change a score: profiles, the models' inputs, and items that nobody answered."""
    options, counted = given.responses["options"], set(given.counts["item_no"].unique())
    asked = [no for no in given.items["item_no"] if no in counted or options.list.get(no - 1).count()]
    counts, responses = rows["counts"], rows["responses"]
    if 0 < len(asked) < given.items.height:
        places = {no: place for place, no in enumerate(asked, 1)}
        counts = as_csv(given.counts.with_columns(pl.col("item_no").replace(places)))
        responses = as_csv(
            given.responses.with_columns(pl.col("options").list.gather([no - 1 for no in asked]))
        )
    return digest(
        "overall" in given.items["dimension"],
        as_csv(given.items.filter(pl.col("item_no").is_in(asked)).drop("item_no")),
        as_csv(given.classes.drop("numbers", "groups", "role")),
        counts,
        responses,
    )
