"""Workspaces that last as long as the benchmarks, and commands timed from outside."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import polars as pl
import psutil

from termscore.ledger.runs import last_run
from termscore.modelling.panels import read_panel
from termscore.modelling.plan import latest_plan
from termscore.warehouse.connection import connect
from termscore.warehouse.server import PID_FILE
from termscore_ml.panel import Panel

COMMAND = Path(sys.executable).with_name("termscore")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.gigabytes:5.1f} GB"


class Workspace:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="termscore-bench-"))
        self.campus = self.folder / "campus"
        atexit.register(self.remove)

    def activate(self) -> None:
        os.environ["TERMSCORE_HOME"] = str(self.folder / "home")
        os.environ.pop("TERMSCORE_DATABASE_URL", None)

    def remove(self) -> None:
        if self.folder.exists():
            self.call("down")
            shutil.rmtree(self.folder)

    def call(self, *arguments: object) -> Cost:
        """Memory is the most that the command, its children and Postgres held together, sampled every two seconds."""
        self.activate()
        start, most = time.perf_counter(), 0
        with tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(
                [COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors
            )
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(2)
                seconds, most = time.perf_counter() - start, max(most, self._memory(process.pid))
            errors.seek(0)
            if process.returncode:
                raise SystemExit(errors.read())
        return Cost(seconds, most / 1e9)

    def run(self, label: str, beside: Cost | None = None) -> Cost:
        cost = self.call("run", self.campus)
        share = f" ({cost.seconds / beside.seconds:.3f} of the first)" if beside else ""
        print(f"{label:<34}{cost}{share}  {self.step_times()}", flush=True)
        return cost

    def step_times(self) -> str:
        with connect() as db:
            steps = db.execute(
                "select step, extract(epoch from finished_at - started_at) from ledger.steps "
                "where run_id = %s order by started_at",
                [last_run(db).run_id],
            )
            return ", ".join(f"{step} {seconds:.1f}" for step, seconds in steps)

    def _memory(self, command: int) -> int:
        roots, own, shared = [command], 0, 0
        with suppress(OSError, IndexError):
            roots.append(int((self.folder / "home" / "postgres" / PID_FILE).read_text().split()[0]))
        for root in roots:
            with suppress(psutil.Error):
                for process in (psutil.Process(root), *psutil.Process(root).children(recursive=True)):
                    with suppress(psutil.Error):
                        held = process.memory_info()
                        own, shared = own + held.rss - held.shared, max(shared, held.shared)
        return own + shared


@cache
def south_florida(data: Path, later_terms: int = 1) -> Workspace:
    """Its last terms are run one by one, with an upcoming copy of the last roster to forecast."""
    workspace = Workspace()
    shutil.copytree(data / "campuses" / "usf", workspace.campus, copy_function=shutil.copyfile)
    terms = pl.read_csv(workspace.campus / "terms.csv", try_parse_dates=True)
    coming = terms.tail(1).with_columns(pl.selectors.date().dt.offset_by("6mo"), term=pl.lit("coming"))
    pl.concat([terms, coming]).write_csv(workspace.campus / "terms.csv")
    roster = pl.read_csv(workspace.campus / "sections" / f"{terms['term'][-1]}.csv.gz", infer_schema=False)
    roster.with_columns(term=pl.lit("coming")).write_csv(workspace.campus / "sections" / "coming.csv")
    later = [workspace.campus / "counts" / f"{term}.csv.gz" for term in terms["term"].tail(later_terms)]
    aside = [file.rename(workspace.folder / file.name) for file in later]
    first = workspace.run(f"USF: first run, {len(terms) - later_terms} terms")
    for file, place in zip(aside, later, strict=True):
        file.rename(place)
        workspace.run("USF: one new term", beside=first)
    workspace.run("USF: nothing new", beside=first)
    return workspace


@cache
def south_floridas_panel(data: Path) -> Panel:
    south_florida(data).activate()
    with connect() as db:
        panel = read_panel(latest_plan(db))
    return panel.take(panel.term < panel.term.max())


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
