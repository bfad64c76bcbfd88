"""A teacher's appeal against a class's score. An upheld one excludes the class when its term is next restated."""

from typing import Any

from termscore.campus.names import fold
from termscore.errors import TermscoreError
from termscore.ledger.releases import append_event, find_record
from termscore.warehouse.connection import Connection, insert


def lodge(db: Connection, term: str, section: str, teacher: str, by: str, grounds: str) -> Any:
    record = find_record(db, term)
    listings = db.execute("select * from scores.class_listings where term = %s", [record.term])
    named = [
        row for row in listings if (fold(row.section), fold(row.teacher)) == (fold(section), fold(teacher))
    ]
    if not named:
        raise TermscoreError(
            f"{record.term} has no published class of section {section} with teacher {teacher}."
        )
    key = {"term": record.term, "section": named[0].scored_as, "teacher": named[0].teacher}
    with db.transaction():
        standing = db.execute(
            "select * from ledger.appeals where status <> 'dismissed' and (term, section, teacher) = (%s, %s, %s)",
            list(key.values()),
        ).fetchone()
        if standing:
            raise TermscoreError(f"That class has appeal {standing.appeal_id}, which is {standing.status}.")
        appeal = insert(
            db, "ledger.appeals", key | {"release_id": named[0].release, "lodged_by": by, "grounds": grounds}
        )
        _chain(db, appeal, by, grounds)
    return appeal


def decide(db: Connection, appeal_id: int, status: str, by: str, finding: str) -> Any:
    """An appeal that was upheld in error can still be dismissed."""
    with db.transaction():
        appeal = db.execute(
            """
            update ledger.appeals
            set status = %(status)s, decided_by = %(by)s, decided_at = now(), finding = %(finding)s
            where appeal_id = %(id)s and status not in (%(status)s, 'dismissed') returning *
            """,
            {"status": status, "by": by, "finding": finding, "id": appeal_id},
        ).fetchone()
        if appeal is None:
            raise TermscoreError(f"There is no appeal {appeal_id} that can be {status}.")
        _chain(db, appeal, by, finding)
    return appeal


def excluded_classes(db: Connection, term: str, delivery_id: int) -> list[int]:
    rows = db.execute(
        """
        select class_no from ledger.appeals inner join raw.classes using (section, teacher)
        where term = %s and delivery_id = %s and status = 'upheld' order by class_no
        """,
        [term, delivery_id],
    )
    return [row.class_no for row in rows]


def _chain(db: Connection, appeal: Any, by: str, words: str) -> None:
    about = f"Appeal {appeal.appeal_id}, section {appeal.section}, teacher {appeal.teacher}: {words}"
    append_event(db, None, appeal.status, appeal.term, "appeal", None, about, by)
