"""Recomputes the hashes of every release and model, and the chain that binds them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from termscore.ledger.releases import content_hash, event_hash, hash_rows, release_tables
from termscore.warehouse.connection import Connection, connect

WORKERS = 2


@dataclass(frozen=True)
class Verdict:
    count_releases: int
    chain: list[str]
    """Each event's hash. The last, kept elsewhere, shows whether the chain was later cut short or rebuilt."""
    faults: list[str]


def verify() -> Verdict:
    with connect() as db:
        events = db.execute("select * from ledger.events order by event_id").fetchall()
        releases = db.execute(
            "select * from ledger.releases where release_id in (select release_id from ledger.events) order by 1"
        ).fetchall()
        faults = _broken_links(events, releases) + _altered_models(db, releases)
    with ThreadPoolExecutor(WORKERS) as pool:
        for found in pool.map(altered, [releases[start::WORKERS] for start in range(WORKERS)]):
            faults.extend(found)
    return Verdict(len(releases), [event.hash for event in events], faults)


def _broken_links(events: list[Any], releases: list[Any]) -> list[str]:
    contents = {release.release_id: release.content_hash for release in releases}
    faults, previous = [], None
    for event in events:
        fields = {name: value for name, value in event._asdict().items() if name != "hash"}
        if event_hash(previous, fields, contents.get(event.release_id)) != event.hash:
            faults.append(
                f"event {event.event_id} ({event.action}, {event.term}) does not follow from the last"
            )
        previous = event.hash
    return faults


def _altered_models(db: Connection, releases: list[Any]) -> list[str]:
    """A release of model output names its models' hashes, which puts them under the chain."""
    models = db.execute(
        """
        select model_id, task, model, sha256,
            (sha256, predictions_sha256) is not distinct from
                (encode(sha256(weights), 'hex'), encode(sha256(predictions), 'hex')) as is_intact
        from ledger.models order by model_id
        """
    ).fetchall()
    stored = {model.sha256 for model in models}
    return [
        f"model {model.model_id} ({model.model}, {model.task}): its file was altered"
        for model in models
        if not model.is_intact
    ] + [
        f"{_name(release)}: the {name} model that made it was replaced or removed"
        for release in releases
        for name, sha256 in release.details.get("models", {}).items()
        if sha256 not in stored
    ]


def altered(releases: list[Any]) -> list[str]:
    """What in these releases no longer matches its hash."""
    faults = []
    with connect() as db:
        tables = release_tables(db)
        for release in releases:
            name = _name(release)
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


def _name(release: Any) -> str:
    return f"release {release.release_id} ({release.kind}, {release.term or f'run {release.run_id}'})"
