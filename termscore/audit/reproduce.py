"""Rebuilds a record from its stored input and policy, and compares the hashes."""

from dataclasses import dataclass
from typing import Any

from termscore.audit.scratch import rebuilt, scratch_run
from termscore.ledger.releases import find_record, hash_rows
from termscore.ledger.verify import altered
from termscore.warehouse.connection import connect, scalar


@dataclass(frozen=True)
class Reproduction:
    record: Any
    code_version: str
    """Of the termscore that made the record."""
    matches: dict[str, bool]
    """For each table of the release."""
    faults: list[str]
    """Where the published rows no longer match the hashes that were compared."""


def reproduce(name: str) -> Reproduction:
    with connect() as db:
        record = find_record(db, name)
        with scratch_run(db) as run, rebuilt(run, record.edition_id, record.run_id) as draft:
            # Over the columns that were released: a later version may have added more.
            matches = {
                table: hash_rows(db, table, released["columns"], draft) == released
                for table, released in sorted(record.contents["tables"].items())
            }
        version = scalar(db, "select code_version from ledger.runs where run_id = %s", [record.run_id])
    return Reproduction(record, version, matches, altered([record]))
