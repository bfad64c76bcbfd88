"""The build step: `dbt build`, over the editions that no earlier run has built."""

from itertools import accumulate, groupby
from typing import Any

from psycopg import sql

from termscore.ledger.runs import Run
from termscore.warehouse.dbt import project_hash, raise_on_failure, run_dbt

SCHEMA = "build"
# Far more than this at once, and Postgres's sorts and joins spill to disk.
CLASSES_AT_ONCE = 250_000


def build(run: Run) -> None:
    db, project = run.db, project_hash()

    def execute(query: str) -> Any:
        names = {"schema": sql.Identifier(SCHEMA), "run": run.run_id, "project": project}
        return db.execute(sql.SQL(query).format(**names))

    # The list lives among dbt's tables, so that it is lost whenever they are.
    execute(
        """
        create schema if not exists {schema};
        create table if not exists {schema}.built_editions (edition_id integer primary key, project text not null)
        """
    )
    built = {
        row.edition_id for row in execute("select * from {schema}.built_editions where project = {project}")
    }
    sizes = dict(
        execute(
            """
            select edition_id, count_classes from ledger.run_terms
            inner join ledger.editions using (edition_id) inner join ledger.deliveries using (delivery_id)
            where run_terms.run_id = {run} order by term_index
            """
        )
    )
    execute(
        """
        delete from {schema}.built_editions
        where project <> {project} or edition_id not in (select edition_id from ledger.run_terms where run_id = {run});
        update ledger.run_terms set needs_build = false where run_id = {run}
        """
    )
    has_tables = bool(built & set(sizes))
    for batch in _batches(
        {edition_id: size for edition_id, size in sizes.items() if edition_id not in built}
    ):
        db.execute(
            "update ledger.run_terms set needs_build = edition_id = any(%s) where run_id = %s",
            [batch, run.run_id],
        )
        db.execute("analyze ledger.run_terms, ledger.editions")
        # The views stand for as long as the project is unchanged.
        scope = ["--select", "config.materialized:incremental"] if has_tables else ["--full-refresh"]
        results = run_dbt(db, run.run_id, SCHEMA, "build", "--exclude-resource-type", "unit_test", *scope)
        _record_tests(run, results)
        raise_on_failure(results)
        execute(
            """
            insert into {schema}.built_editions
            select edition_id, {project} from ledger.run_terms where run_id = {run} and needs_build
            """
        )
        has_tables = True


def _batches(sizes: dict[int, int]) -> list[list[int]]:
    reached = zip(sizes, accumulate(sizes.values()), strict=True)
    groups = groupby(reached, lambda pair: pair[1] // CLASSES_AT_ONCE)
    return [[edition_id for edition_id, _ in group] for _, group in groups]


def _record_tests(run: Run, results: list[dict[str, Any]]) -> None:
    with run.db.transaction(), run.db.cursor() as cursor:
        cursor.execute(
            "delete from ledger.validation_results where run_id = %s and suite = 'dbt'", [run.run_id]
        )
        cursor.executemany(
            """
            insert into ledger.validation_results (run_id, suite, expectation, severity, success, observed, meaning)
            values (%s, 'dbt', %s, 'block', %s, %s, %s)
            """,
            [
                (
                    run.run_id,
                    test["unique_id"].split(".")[2],
                    test["status"] == "pass",
                    test["failures"],
                    test["description"],
                )
                for test in results
                if test["unique_id"].startswith("test.") and test["status"] in ("pass", "fail")
            ],
        )
