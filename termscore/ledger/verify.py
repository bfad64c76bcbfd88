"""Recomputes every release's hashes, and the chain that binds them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from termscore.ledger.releases import content_hash, event_hash, hash_rows, release_tables
from termscore.warehouse.connection import connect

WORKERS = 2


@dataclass(frozen=True)
class Verdict:
    count_releases: int
    head: str | None
    """The last event's hash. Kept elsewhere, it shows whether the chain was later cut short or rebuilt."""
    faults: list[str]


def verify() -> Verdict:
    with connect() as db:
        events = db.execute("select * from ledger.events order by event_id").fetchall()
        releases = db.execute(
            "select * from ledger.releases where release_id in (select release_id from ledger.events) order by 1"
        ).fetchall()
    contents = {release.release_id: release.content_hash for release in releases}
    faults, head = [], None
    for event in events:
        fields = {name: value for name, value in event._asdict().items() if name != "hash"}
        if event_hash(head, fields, contents.get(event.release_id)) != event.hash:
            faults.append(
                f"event {event.event_id} ({event.action}, {event.term}) does not follow from the last"
            )
        head = event.hash
    with ThreadPoolExecutor(WORKERS) as pool:
        for found in pool.map(_altered, [releases[start::WORKERS] for start in range(WORKERS)]):
            faults.extend(found)
    return Verdict(len(releases), head, faults)


def _altered(releases: list[Any]) -> list[str]:
    faults = []
    with connect() as db:
        tables = release_tables(db)
        for release in releases:
            name = f"release {release.release_id} ({release.kind}, {release.term})"
            if content_hash(db, release.release_id, release.contents) != release.content_hash:
                faults.append(f"{name}: its description, policy or list of hashes was altered")
            stored = (release.contents or {}).get("tables", {})
            for table in sorted({*tables, *stored}):
                expected = stored.get(table, {"columns": [], "rows": 0, "sha256": None})
                if table not in tables or not set(expected["columns"]) <= set(tables[table]):
                    faults.append(f"{name}: {table}, or a column of it, is gone")
                elif (found := hash_rows(db, table, expected["columns"], release.release_id)) != expected:
                    counts = f"{expected['rows']:,} rows released, {found['rows']:,} found"
                    faults.append(f"{name}: rows of {table} were altered ({counts})")
    return faults
