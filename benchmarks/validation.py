"""Validating South Florida's last term, beside the same suites in a checkpoint with GX's defaults."""

import io
from contextlib import redirect_stderr
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import south_florida, timed
from termscore.ledger.runs import Run
from termscore.steps.gate import gate
from termscore.validation.batches import Batches
from termscore.validation.suites import ExpectationConfiguration, gx, read_suites
from termscore.warehouse.connection import connect, database_url
from termscore.warehouse.frames import reader

NEW_TERMS_RUN, REPEATS = 2, 5
SET_STATE = """
    update ledger.run_terms set state = %(state)s where run_id = %(run)s
        and term in (select term from ledger.releases where run_id = %(run)s and kind = 'record')
"""


def checkpoint(url: str | None, frames: list[Any], limits: dict[str, Any]) -> None:
    """Its batches are made beforehand, and it stores nothing; termscore's time includes both."""
    context = gx.get_context(mode="ephemeral")
    source = (
        context.data_sources.add_postgres("db", connection_string=url)
        if url
        else context.data_sources.add_pandas("db")
    )
    for number, (suite, frame) in enumerate(zip(read_suites(), frames, strict=True)):
        name = f"batch_{number}"
        rules = [ExpectationConfiguration(**rule).to_domain_obj() for rule in suite.rules]
        if url:
            batches = source.add_table_asset(name, table_name=name).add_batch_definition_whole_table(name)
        else:
            batches = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
        definition = gx.ValidationDefinition(
            name=name, data=batches, suite=context.suites.add(gx.ExpectationSuite(name, rules))
        )
        context.validation_definitions.add(definition)
        run = context.checkpoints.add(gx.Checkpoint(name=name, validation_definitions=[definition])).run
        (found,) = run(
            None if url else {"dataframe": frame}, expectation_parameters=limits
        ).run_results.values()
        assert all("element_count" in result.result for result in found.results), "a rule could not be run"


def main(data: Path) -> None:
    south_florida(data).activate()
    url = database_url().replace("postgresql:", "postgresql+psycopg2:")
    with connect() as db, reader() as read:
        run = Run(db, NEW_TERMS_RUN)
        limits = run.settings().gate
        db.execute(SET_STATE, {"state": "due", "run": run.run_id})
        batches = Batches(read, run.run_id, limits)
        frames = [batches.of(suite.table, suite.grain, set()).to_pandas() for suite in read_suites()]
        for number, frame in enumerate(frames):
            frame.to_sql(f"batch_{number}", url, index=False)
        contenders = {
            "termscore": lambda: gate(run),
            "GX's defaults, on Postgres": lambda: checkpoint(url, frames, limits.model_dump()),
            "GX's defaults, on pandas": lambda: checkpoint(None, frames, limits.model_dump()),
        }
        for name, work in contenders.items():
            with redirect_stderr(io.StringIO()):
                seconds = median(timed(work)[1] for _ in range(REPEATS))
            print(f"{name:<34}{seconds:7.2f} s (median of {REPEATS})", flush=True)
        db.execute(SET_STATE, {"state": "published", "run": run.run_id})
