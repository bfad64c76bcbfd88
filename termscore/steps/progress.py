"""Shows a run's steps on the terminal as they finish, wherever they are running."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psycopg
from rich.console import Console

from termscore.errors import PassingError
from termscore.steps import STEPS
from termscore.warehouse.connection import connect

POLL_SECONDS = 0.1


def follow(after_run_id: int, is_over: Callable[[], bool]) -> None:
    """Follow the first run after that one, until `is_over`."""
    # If the database goes, the step that meets the fault reports it.
    with suppress(psycopg.OperationalError, PassingError):
        _show(after_run_id, is_over)
    while not is_over():
        time.sleep(POLL_SECONDS)


def _show(after_run_id: int, is_over: Callable[[], bool]) -> None:
    console, shown = Console(file=sys.stderr, highlight=False), set()
    with connect() as db, console.status("Starting") as status:
        while True:
            was_over = is_over()
            steps = db.execute(
                """
                select step, status, extract(epoch from finished_at - started_at) as seconds from ledger.steps
                where run_id = (select min(run_id) from ledger.runs where run_id > %s and kind <> 'scratch')
                order by finished_at
                """,
                [after_run_id],
            ).fetchall()
            for step in steps:
                if step.status != "running" and (step.step, step.status) not in shown:
                    shown.add((step.step, step.status))
                    result = f"{step.seconds:5.1f} s" if step.status == "succeeded" else step.status
                    console.print(f"{STEPS[step.step].title:<24}{result}")
            if running := [STEPS[step.step].title for step in steps if step.status == "running"]:
                status.update(", ".join(running))
            if was_over:
                return
            time.sleep(POLL_SECONDS)
