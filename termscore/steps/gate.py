"""The gate step: Great Expectations judges the terms that are due, and each failing one is blocked."""

import importlib
from typing import Any

from termscore.campus.names import fold
from termscore.errors import InputError
from termscore.ledger.runs import Run


def gate(run: Run) -> None:
    db = run.db
    db.execute(
        "update ledger.run_terms set state = 'due', blocked_because = null where run_id = %s and state = 'blocked'",
        [run.run_id],
    )
    terms = {row.edition_id: row.term for row in run.terms("due")}
    overridden = _overridden(run, terms)
    if not terms:
        return
    results = _judge(run, list(terms), overridden)
    with db.transaction(), db.cursor() as cursor:
        db.execute(
            "delete from ledger.validation_results where run_id = %s and term is not null", [run.run_id]
        )
        cursor.executemany(
            """
            insert into ledger.validation_results
                (run_id, term, suite, expectation, subject, severity, success, observed, meaning, advice)
            values (%(run_id)s, %(term)s, %(suite)s, %(expectation)s, %(subject)s, %(severity)s, %(success)s,
                %(observed)s, %(meaning)s, %(advice)s)
            """,
            [{**result, "run_id": run.run_id, "term": terms[result["edition_id"]]} for result in results],
        )
        blocks = _blocks(results)
        if overridden:
            _record_override(run, terms[overridden], blocks.pop(overridden, []))
        for edition_id, reasons in blocks.items():
            db.execute(
                "update ledger.run_terms set state = 'blocked', blocked_because = %s "
                "where run_id = %s and edition_id = %s",
                [" ".join(reasons), run.run_id, edition_id],
            )


def warm_up(run: Run) -> None:
    if run.terms("due"):
        importlib.import_module("termscore.validation.suites")


def _overridden(run: Run, due: dict[int, str]) -> int | None:
    if not (asked := run.field("overridden_term")):
        return None
    for edition_id, term in due.items():
        if fold(term) == fold(asked):
            return edition_id
    raise InputError(
        f"There is nothing to override: no term named {asked} is due for release or restatement."
    )


def _record_override(run: Run, term: str, reasons: list[str]) -> None:
    run.db.execute(
        "update ledger.run_terms set is_overridden = %s where run_id = %s and term = %s and state = 'due'",
        [bool(reasons), run.run_id, term],
    )
    run.notify(
        f"{run.field('overridden_by')} overrode the gate for {term}. {' '.join(reasons)}"
        if reasons
        else f"{term} passed the gate, and needed no override."
    )


def _judge(run: Run, editions: list[int], overridden: int | None) -> list[dict[str, Any]]:
    # Imported here, since a run with nothing due should not pay the seconds that it takes.
    from termscore.validation.batches import Batches
    from termscore.validation.suites import Judge, read_suites
    from termscore.warehouse.frames import reader

    limits, suites = run.settings().gate, read_suites()
    judge = Judge(limits.model_dump())
    with reader() as read:
        batches = Batches(read, run.run_id, limits)

        def results_of(grains: tuple[str, ...], blocked: set[int]) -> list[dict[str, Any]]:
            return [
                result
                for suite in suites
                if suite.grain in grains
                for result in judge.results(
                    suite, [batches.of(table, suite.grain, blocked) for table in suite.tables], editions
                )
            ]

        of_rows = results_of(("rows",), set())
        # A block changes the history of the terms after it, so they are judged again until no verdict moves.
        # Each pass settles at least the earliest term in doubt.
        blocked: set[int] = set()
        while True:
            results = of_rows + results_of(("terms", "items"), blocked)
            found = {edition_id for edition_id in _blocks(results) if edition_id != overridden}
            if found == blocked or (found ^ blocked) == {editions[-1]}:
                return results
            blocked = found


def _blocks(results: list[dict[str, Any]]) -> dict[int, list[str]]:
    reasons: dict[int, list[str]] = {}
    for result in results:
        if result["severity"] == "block" and not result["success"]:
            measure = result["expectation"].partition("(")[2].removesuffix(")")
            seen = f"{result['subject'] or result['suite']}: {measure} is {result['observed']:.3g}"
            reasons.setdefault(result["edition_id"], []).append(
                f"Not met ({seen}): {result['meaning']} {result['advice']}"
            )
    return reasons
