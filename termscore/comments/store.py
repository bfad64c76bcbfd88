"""Puts redacted comments in their own tables, and purges them."""

import polars as pl

from termscore.campus.names import fold
from termscore.campus.validator import Campus
from termscore.comments.redaction import Redactor
from termscore.errors import InputError
from termscore.ledger.hashing import digest
from termscore.warehouse.connection import Connection
from termscore.warehouse.frames import as_csv, write_frame


def store_comments(db: Connection, campus: Campus) -> None:
    """Mirrors the campus, redacting only the terms whose comments changed. Call it in the load's transaction."""
    settings = campus.settings.comments
    known = {row.term: row for row in db.execute("select * from comments.terms")}
    names = [*campus.teachers["name"].drop_nulls(), *settings.redact_words]
    redact = Redactor(names, settings.keep_words)
    kept = []
    for term, given in campus.terms.items():
        if not settings.store or given.comments.is_empty() or (term in known and known[term].purged_at):
            continue
        kept.append(term)
        rows = given.comments.join(given.classes, on="class_no", maintain_order="left")
        rows = rows.select("section", "teacher", "rater", "stage", "comment")
        loaded_hash = digest(as_csv(rows), settings.keep_words, settings.redact_words)
        if term in known and known[term].loaded_hash == loaded_hash:
            continue
        # Sorted again: the order of the original texts would give away the first letters of a name.
        rows = rows.with_columns(comment=pl.Series(list(map(redact, rows["comment"])))).sort(pl.all())
        db.execute("delete from comments.loaded where term = %s", [term])
        write_frame(db, "comments.loaded", rows, term=term)
        db.execute(
            "insert into comments.terms (term, loaded_hash) values (%s, %s) "
            "on conflict (term) do update set loaded_hash = excluded.loaded_hash",
            [term, loaded_hash],
        )
    db.execute("delete from comments.loaded where term <> all(%s)", [kept])
    db.execute("update comments.terms set loaded_hash = null where term <> all(%s)", [kept])


def purge_comments(db: Connection, asked: str) -> str:
    """Erases a term's texts for good: later loads and pulls pass them over. Published counts stay."""
    terms = {fold(row.term): row.term for row in db.execute("select distinct term from ledger.loaded_terms")}
    if fold(asked) not in terms:
        raise InputError(f"No term named {asked} has been loaded.")
    term = terms[fold(asked)]
    with db.transaction():
        db.execute(
            "insert into comments.terms (term, purged_at) values (%s, now()) "
            "on conflict (term) do update set purged_at = now(), loaded_hash = null",
            [term],
        )
        db.execute("delete from comments.loaded where term = %s", [term])
        db.execute("delete from comments.frozen where term = %s", [term])
        db.execute("update sources.pulls set comments = null where term = %s", [fold(term)])
    # Deleted rows stay in the data files until these are rewritten.
    db.execute("vacuum full comments.loaded, comments.frozen, sources.pulls")
    return term
