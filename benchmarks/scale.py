"""Simulated campuses far larger than any real one at hand."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness import Workspace
from benchmarks.runs import time_commands
from termscore.demo.simulator import simulate

TENFOLD = {"departments": 1300, "past_terms": 54, "feedback": "counts"}
SIZES: dict[str, dict[str, Any]] = {
    "ten million responses": {"departments": 500, "past_terms": 24, "feedback": "responses"},
    "ten times USF": {**TENFOLD, "without": ["indicator", "part"]},
    "the same, with indicators and parts": TENFOLD,
}
# South Florida's questionnaire has eight items, which students answer once, and no indicators or parts.
ITEMS_KEPT = 8


def write_campus(campus: Path, without: Sequence[str] = (), **size: Any) -> None:
    simulate(campus, **size)
    files = sorted((campus / size["feedback"]).iterdir())
    if size["feedback"] == "counts":
        items = pl.read_csv(campus / "items.csv").sort(pl.col("dimension") != "overall", maintain_order=True)
        items.head(ITEMS_KEPT).drop(without).write_csv(campus / "items.csv")
        is_kept = pl.col("item").is_in(items["item"][:ITEMS_KEPT].to_list())
        for file in files:
            rows = pl.read_csv(file, infer_schema=False).filter(is_kept, rater="student", stage="final")
            rows.write_csv(file) if rows.height else file.unlink()
    classes, feedback = (
        pl.scan_csv(campus / name / "*.csv").select(pl.len()).collect().item()
        for name in ("sections", size["feedback"])
    )
    print(f"{classes:,} classes, {feedback:,} rows of {size['feedback']}", flush=True)


def main(_: Path) -> None:
    for name, size in SIZES.items():
        workspace = Workspace()
        # The simulator's memory ends with its process.
        with ProcessPoolExecutor(1, get_context("spawn")) as aside:
            aside.submit(write_campus, workspace.campus, **size).result()
        workspace.run(name)
        time_commands(workspace, workspace.campus)
        workspace.remove()
