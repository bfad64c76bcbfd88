"""Validating South Florida's last term, beside the same suites in a checkpoint with GX's defaults."""

import io
from contextlib import redirect_stderr
from pathlib import Path
from statistics import median
from typing import Any

import polars as pl

from benchmarks.harness import south_florida, timed
from termscore.ledger.runs import Run
from termscore.validation.batches import Batches
from termscore.validation.suites import ExpectationConfiguration, Judge, Suite, gx, read_suites
from termscore.warehouse.connection import connect, database_url
from termscore.warehouse.frames import reader

NEW_TERMS_RUN, REPEATS = 2, 9
SET_STATE = """
    update ledger.run_terms set state = %(state)s where run_id = %(run)s
        and term in (select term from ledger.releases where run_id = %(run)s and kind = 'record')
"""
Prepared = list[tuple[Suite, list[pl.DataFrame]]]


def ours(prepared: Prepared, limits: dict[str, Any], editions: list[int]) -> list[Any]:
    judge = Judge(limits)
    return [result for suite, frames in prepared for result in judge.results(suite, frames, editions)]


def checkpoints(prepared: Prepared, limits: dict[str, Any], url: str | None) -> None:
    """One for each table and suite, on the frames, or with a `url` on their copies in Postgres."""
    context = gx.get_context(mode="ephemeral")
    sources = context.data_sources
    source = sources.add_postgres("db", connection_string=url) if url else sources.add_pandas("db")
    for name, suite, frame in named(prepared):
        rules = [ExpectationConfiguration(**rule).to_domain_obj() for rule in suite.rules]
        if url:
            batches = source.add_table_asset(name, table_name=name).add_batch_definition_whole_table(name)
        else:
            batches = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
        definition = context.validation_definitions.add(
            gx.ValidationDefinition(
                name=name, data=batches, suite=context.suites.add(gx.ExpectationSuite(name, rules))
            )
        )
        checkpoint = context.checkpoints.add(gx.Checkpoint(name=name, validation_definitions=[definition]))
        given = None if url else {"dataframe": frame.to_pandas()}
        (found,) = checkpoint.run(given, expectation_parameters=limits).run_results.values()
        assert all("element_count" in result.result for result in found.results), "a rule could not be run"


def named(prepared: Prepared) -> list[tuple[str, Suite, pl.DataFrame]]:
    return [
        (f"{table}_{suite.grain}", suite, frame)
        for suite, frames in prepared
        for table, frame in zip(suite.tables, frames, strict=True)
    ]


def main(data: Path) -> None:
    south_florida(data).activate()
    url = database_url().replace("postgresql:", "postgresql+psycopg2:")
    with connect() as db, reader() as read:
        gate = Run(db, NEW_TERMS_RUN).settings().gate
        db.execute(SET_STATE, {"state": "due", "run": NEW_TERMS_RUN})
        batches = Batches(read, NEW_TERMS_RUN, gate)
        prepared, seconds = timed(
            lambda: [
                (each, [batches.of(table, each.grain, set()) for table in each.tables])
                for each in read_suites()
            ]
        )
        db.execute(SET_STATE, {"state": "published", "run": NEW_TERMS_RUN})
    print(f"{'the batches, which all share':<34}{seconds:7.2f} s")
    for name, _, frame in named(prepared):
        frame.to_pandas().to_sql(name, url, index=False)
    limits = gate.model_dump()
    contenders = {
        "termscore": lambda: ours(prepared, limits, batches.due),
        "GX's defaults, on Postgres": lambda: checkpoints(prepared, limits, url),
        "GX's defaults, on pandas": lambda: checkpoints(prepared, limits, None),
    }
    for name, work in contenders.items():
        with redirect_stderr(io.StringIO()):
            seconds = median(timed(work)[1] for _ in range(REPEATS))
        print(f"{name:<34}{seconds:7.2f} s (median of {REPEATS})", flush=True)
