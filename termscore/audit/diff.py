"""What restating a term would change in its scores, or what a restatement did change."""

from dataclasses import dataclass
from typing import Any

from psycopg import sql

from termscore.audit.scratch import rebuilt, scratch_run
from termscore.errors import TermscoreError
from termscore.ledger.manifest import edition_for
from termscore.ledger.releases import find_record, previous_record
from termscore.ledger.runs import Run
from termscore.warehouse.connection import Connection, connect, scalar

KEYS = {"class": ("section", "teacher"), "teacher": ("teacher",), "department": ("department",)}
MEASURES = ("responses", "overall", "te", "ss", "cf", "cr", "cs", "tae", "grade")


@dataclass(frozen=True)
class Change:
    level: str
    unit: str
    measure: str
    before: float | None
    after: float | None


@dataclass(frozen=True)
class Difference:
    term: str
    compared: str
    changes: list[Change]
    notices: list[str]


def pending_terms() -> list[str]:
    with connect() as db:
        rows = db.execute(
            """
            select term from scores.terms
            where is_pending or term in (select term from audit.appeals where status = 'upheld' and not is_settled)
            order by term_index
            """
        )
        return [row.term for row in rows]


def difference(name: str, against: str | None = None) -> Difference:
    """A term is compared with what a restatement would make of it, and a release with the one before it."""
    with connect() as db:
        record = find_record(db, name)
        if against is None and name.strip() != str(record.release_id):
            return _if_restated(db, record)
        earlier = find_record(db, against) if against else previous_record(db, record)
        if earlier is None or earlier.term != record.term:
            raise TermscoreError(f"There is no such other record of {record.term} to compare with.")
        compared = f"release {earlier.release_id} to release {record.release_id}"
        return Difference(record.term, compared, _changes(db, earlier.release_id, record.release_id), [])


def _if_restated(db: Connection, record: Any) -> Difference:
    last = Run(
        db,
        scalar(
            db,
            "select max(run_id) from ledger.run_terms inner join ledger.runs using (run_id) where kind <> 'scratch'",
        ),
    )
    loaded = db.execute(
        """
        select * from ledger.loaded_terms
        where load_id = (select max(load_id) from ledger.loads) and term = %s and delivery_id is not null
        """,
        [record.term],
    ).fetchone()
    if loaded is None:
        raise TermscoreError(
            f"{record.term} cannot be restated: the campus folder no longer lists its sections."
        )
    with scratch_run(db) as run:
        edition_id, changes = edition_for(run, loaded, last.settings()), []
        if edition_id != record.edition_id:
            with rebuilt(run, edition_id, last.run_id) as draft:
                changes = _changes(db, record.release_id, draft)
        notices = [
            row[0] for row in db.execute("select message from ledger.notices where run_id = %s", [run.run_id])
        ]
    compared = f"release {record.release_id} to a restatement from the input of run {last.run_id}"
    return Difference(record.term, compared, changes, notices)


def _changes(db: Connection, before: int, after: int) -> list[Change]:
    changes = []
    for level, key in KEYS.items():
        query = sql.SQL("select concat_ws(', ', {}) as unit, {} from {} where release_id = %s").format(
            *(sql.SQL(", ").join(map(sql.Identifier, names)) for names in (key, MEASURES)),
            sql.Identifier("release", f"{level}_scores"),
        )
        old, new = (
            {row.unit: row[1:] for row in db.execute(query, [release])} for release in (before, after)
        )
        absent = [None] * len(MEASURES)
        changes += [
            Change(level, unit, measure, was, now)
            for unit in sorted(old | new)
            for measure, was, now in zip(MEASURES, old.get(unit, absent), new.get(unit, absent), strict=True)
            if was != now
        ]
    return changes
