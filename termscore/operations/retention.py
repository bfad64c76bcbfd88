"""Erases written comments once they are old enough."""

from termscore.campus.operation_settings import of_run
from termscore.comments.store import purge_comments
from termscore.ledger.runs import last_run, wait_until_idle
from termscore.warehouse.connection import connect


def purge_old_comments(days: int | None = None) -> list[str]:
    """The published terms whose comments were erased. By default the age is the campus's own setting."""
    with connect() as db:
        last = last_run(db)
        if days is None and last and last.settings:
            days = of_run(last.settings).keep_comments_days
        old = db.execute(
            """
            select term from scores.terms inner join comments.terms as kept using (term)
            where state = 'published' and kept.purged_at is null and current_date - ends_on > %s
            order by term_index
            """,
            [days],
        ).fetchall()
        if old:
            wait_until_idle(db)
        return [purge_comments(db, row.term) for row in old]
