"""A run for a named term publishes that term, and none after it."""

from termscore.campus.names import fold
from termscore.errors import InputError
from termscore.ledger.runs import Run


def stop_at_named_term(run: Run) -> None:
    """Earlier terms that are due still publish: they are the history that its record is measured against."""
    asked = run.field("named_term")
    if asked is None:
        return
    terms = run.terms("upcoming", "open", "due", "published")
    named = next((row for row in terms if fold(row.term) == fold(asked)), None)
    if named is None:
        raise InputError(f"There is no term named {asked} with any sections.")
    if named.state in ("upcoming", "open"):
        run.notify(
            f"{named.term} is {named.state}: it is published from {named.release_on}, once it has feedback."
        )
    run.db.execute(
        """
        update ledger.run_terms set state = 'open'
        where run_id = %s and state = 'due' and term_index > %s
            and term not in (select term from ledger.current_records)
        """,
        [run.run_id, named.term_index],
    )
