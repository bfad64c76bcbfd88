"""The build step: one `dbt build`, over the editions that no earlier run has built."""

from typing import Any

from psycopg import sql

from termscore.ledger.runs import Run
from termscore.warehouse.dbt import project_hash, raise_on_failure, run_dbt

SCHEMA = "build"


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
    wanted = {row.edition_id for row in execute("select * from ledger.run_terms where run_id = {run}")}
    execute(
        """
        delete from {schema}.built_editions
        where project <> {project} or edition_id not in (select edition_id from ledger.run_terms where run_id = {run});
        update ledger.run_terms set needs_build = edition_id not in (select edition_id from {schema}.built_editions)
        where run_id = {run};
        analyze ledger.run_terms, ledger.editions
        """
    )
    if wanted <= built:
        return
    refresh = [] if wanted & built else ["--full-refresh"]
    results = run_dbt(db, run.run_id, SCHEMA, "build", "--exclude-resource-type", "unit_test", *refresh)
    _record_tests(run, results)
    raise_on_failure(results)
    execute(
        """
        insert into {schema}.built_editions
        select edition_id, {project} from ledger.run_terms where run_id = {run} and needs_build
        """
    )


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
