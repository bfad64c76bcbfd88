"""Releases: drafted, sealed with a hash, and made current by an event in a hash chain."""

import getpass
import os
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from termscore.campus.names import fold
from termscore.errors import TermscoreError
from termscore.ledger.hashing import digest
from termscore.warehouse.connection import Connection, insert, scalar

DECIMALS = 9
HASH_METHOD = "sha256 over the sorted sha256 of each row in Postgres's binary form"


def start_draft(
    db: Connection, run_id: int, term: str, kind: str, edition_id: int | None, details: dict | None = None
) -> int:
    """A new release's id. Write its rows to the tables of schema `release`, then seal it."""
    return scalar(
        db,
        """
        insert into ledger.releases (run_id, term, kind, edition_id, details)
        values (%s, %s, %s, %s, %s) returning release_id
        """,
        [run_id, term, kind, edition_id, Jsonb(details or {})],
    )


def seal(db: Connection, release_id: int) -> None:
    """Record the hash of each table that holds rows of the draft."""
    hashed = {
        table: hash_rows(db, table, columns, release_id) for table, columns in release_tables(db).items()
    }
    tables = {table: found for table, found in hashed.items() if found["rows"]}
    contents = {"method": HASH_METHOD, "decimals": DECIMALS, "tables": tables}
    db.execute(
        "update ledger.releases set contents = %s, content_hash = %s where release_id = %s",
        [Jsonb(contents), content_hash(db, release_id, contents), release_id],
    )


def publish_drafts(
    db: Connection, run_id: int, kinds: Collection[str], reason: str | None = None
) -> list[Any]:
    """Point readers at the run's sealed drafts. Call it in a transaction that holds the lease."""
    drafts = db.execute(
        """
        select release_id, term, kind, edition_id from ledger.releases
        where run_id = %s and kind = any(%s) and content_hash is not null
            and not exists (select from ledger.events where events.release_id = releases.release_id)
        order by release_id
        """,
        [run_id, list(kinds)],
    ).fetchall()
    records = {row.term for row in db.execute("select term from ledger.current_records")}
    for draft in drafts:
        is_restated = draft.kind == "record" and draft.term in records
        action, why = ("restate", reason) if is_restated else ("publish", None)
        append_event(db, run_id, action, draft.term, draft.kind, draft.release_id, why)
    return drafts


def follow_records(db: Connection, run_id: int | None) -> None:
    """A record whose edition has been shown before gets back the model output that was made for it."""
    earlier = db.execute(
        """
        select releases.term, releases.kind, max(releases.release_id) as release_id
        from ledger.releases inner join ledger.current_records using (edition_id)
        where kind in ('steady', 'assessment') and releases.release_id in (select release_id from ledger.events)
        group by 1, 2 having max(releases.release_id) not in (select release_id from ledger.current_releases)
        order by 3
        """
    ).fetchall()
    for term, kind, release_id in earlier:
        append_event(db, run_id, "publish", term, kind, release_id, "Its record is current again.")


def append_event(
    db: Connection,
    run_id: int | None,
    action: str,
    term: str,
    kind: str,
    release_id: int | None,
    reason: str | None = None,
    actor: str | None = None,
) -> None:
    """Make a release current for its term and kind, or with no release, withdraw the current one."""
    db.execute("select pg_advisory_xact_lock(hashtext('termscore events'))")
    last = db.execute("select event_id, hash from ledger.events order by event_id desc limit 1").fetchone()
    event = {
        "event_id": last.event_id + 1 if last else 1,
        "run_id": run_id,
        "action": action,
        "term": term,
        "kind": kind,
        "release_id": release_id,
        "reason": reason,
        "actor": actor or _operator(),
        "happened_at": datetime.now(UTC),
    }
    content = scalar(db, "select content_hash from ledger.releases where release_id = %s", [release_id])
    event["hash"] = event_hash(last.hash if last else None, event, content)
    insert(db, "ledger.events", event)


def find_record(db: Connection, name: str) -> Any:
    """The current record of the term of that name, or else the record with that release number."""
    records = db.execute(
        """
        select *, release_id in (select release_id from ledger.current_records) as is_current from ledger.releases
        where kind = 'record' and release_id in (select release_id from ledger.events)
        """
    ).fetchall()
    found = [row for row in records if row.is_current and fold(row.term) == fold(name)]
    found += [row for row in records if str(row.release_id) == name.strip()]
    if not found:
        raise TermscoreError(
            f"'{name}' is neither a published term nor the number of a record in scores.releases."
        )
    return found[0]


def previous_record(db: Connection, record: Any) -> Any:
    """The term's record that was released before this one, or None."""
    earlier = (
        "select max(release_id) from ledger.events where kind = 'record' and term = %s and release_id < %s"
    )
    release_id = scalar(db, earlier, [record.term, record.release_id])
    return db.execute("select * from ledger.releases where release_id = %s", [release_id]).fetchone()


def discard_drafts(db: Connection, kinds: Collection[str] | None = None) -> None:
    """Remove what a dead run or a failed step drafted and never published."""
    drafts = db.execute(
        """
        delete from ledger.releases
        where coalesce(kind = any(%s::text[]), true)
            and not exists (select from ledger.events where events.release_id = releases.release_id)
        returning release_id
        """,
        [None if kinds is None else list(kinds)],
    ).fetchall()
    for table in release_tables(db) if drafts else ():
        statement = sql.SQL("delete from {} where release_id = any(%s)").format(
            sql.Identifier("release", table)
        )
        db.execute(statement, [[draft.release_id for draft in drafts]])


def release_tables(db: Connection) -> dict[str, list[str]]:
    """Each table in schema `release`, with the columns that a new release's hash covers."""
    return dict(
        db.execute(
            """
            select relname::text as table_name, array_agg(attname::text order by attnum) as column_names
            from pg_class inner join pg_attribute on attrelid = pg_class.oid
            where relnamespace = 'release'::regnamespace and relkind = 'r'
                and attnum > 0 and not attisdropped and attname <> 'release_id'
            group by relname order by relname
            """
        ).fetchall()
    )


def hash_rows(db: Connection, table: str, columns: list[str], release_id: int) -> dict[str, Any]:
    found = db.execute(
        sql.SQL(
            """
            select count(*) as count_rows, encode(sha256(string_agg(hash, '' order by hash)), 'hex') as sha256
            from (select sha256(record_send(row({}))) as hash from {} where release_id = {} offset 0) as hashes
            """
        ).format(
            sql.SQL(", ").join(map(sql.Identifier, columns)), sql.Identifier("release", table), release_id
        )
    ).fetchall()[0]
    return {"columns": columns, "rows": found.count_rows, "sha256": found.sha256}


def content_hash(db: Connection, release_id: int, contents: dict) -> str:
    """Binds a release's rows to its term, and to the input and policy that they came from."""
    origin = db.execute(
        """
        select releases.term, kind, details, edition_hash, policy, deliveries.content_hash
        from ledger.releases
        left join ledger.editions using (edition_id)
        left join ledger.deliveries using (delivery_id)
        where release_id = %s
        """,
        [release_id],
    ).fetchone()
    return digest(origin, contents)


def event_hash(previous: str | None, event: dict[str, Any], content: str | None) -> str:
    return digest(
        previous, {**event, "happened_at": event["happened_at"].astimezone(UTC).isoformat()}, content
    )


def _operator() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
