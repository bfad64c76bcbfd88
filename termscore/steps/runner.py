"""Runs the table of steps without Airflow, side by side where they do not need each other."""

import os
import pkgutil
import signal
import sys
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NoReturn

from termscore.ledger.runs import Request, Run, begin_run
from termscore.steps import FIRST_STEP, STEPS
from termscore.steps.execute import execute
from termscore.steps.finish import finish
from termscore.steps.outcome import Outcome
from termscore.steps.progress import follow
from termscore.steps.pull import pull_source, sources_to_pull
from termscore.warehouse.connection import connect


def run_semester(campus: Path, request: Request) -> Outcome:
    pulled = [line for name in sources_to_pull(campus) for line in pull_source(campus, name)]
    with connect() as db, ThreadPoolExecutor(len(STEPS)) as pool:
        run_id = begin_run(db, campus, request).run_id
        try:
            follow(run_id - 1, pool.submit(_run_steps, run_id, pool).done)
        except KeyboardInterrupt:
            _abandon(run_id)
        outcome = finish(run_id)
    return replace(outcome, summary=[*pulled, *outcome.summary])


def _abandon(run_id: int) -> NoReturn:
    """A step in another thread cannot be interrupted. Leaving at once rolls it back, and ends its children."""
    print("Interrupted. Readers keep the last release; run again to finish.", file=sys.stderr)
    try:
        with connect() as db:
            db.execute("update ledger.runs set status = 'abandoned' where run_id = %s", [run_id])
    finally:
        os._exit(128 + signal.SIGINT)


def _run_steps(run_id: int, pool: ThreadPoolExecutor) -> None:
    """A step records its own failure, and is left undone here, so the steps that need it never become ready."""
    order = TopologicalSorter({step.name: step.needs for step in STEPS.values()})
    order.prepare()
    running: dict[Future[None], str] = {}
    while True:
        running |= {pool.submit(execute, name, run_id): name for name in order.get_ready()}
        if not running:
            return
        for job in wait(running, return_when=FIRST_COMPLETED).done:
            name = running.pop(job)
            if job.exception() is None:
                order.done(name)
                if name == FIRST_STEP:
                    pool.submit(_warm_up, run_id)


def _warm_up(run_id: int) -> None:
    with connect() as db:
        for step in STEPS.values():
            if step.warm_up:
                pkgutil.resolve_name(step.warm_up)(Run(db, run_id))
