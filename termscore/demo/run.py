"""`termscore demo`: a simulated university, through the real DAG."""

import json
import shutil
import sys
from pathlib import Path

from termscore.demo.simulator import simulate
from termscore.errors import TermscoreError
from termscore.orchestration.installation import call_airflow, log_file, prepared_environment
from termscore.steps.finish import finish
from termscore.steps.outcome import Outcome
from termscore.steps.progress import follow
from termscore.warehouse.connection import connect, scalar
from termscore.workspace import home

LAST_RUN = "select coalesce(max(run_id), 0) from ledger.runs"


def run_demo() -> tuple[Path, Outcome]:
    campus = home() / "demo-campus"
    if not campus.exists():
        unfinished = campus.with_suffix(".new")
        shutil.rmtree(unfinished, ignore_errors=True)
        simulate(unfinished)
        unfinished.rename(campus)
    print("Running the DAG termscore_semester in Airflow", file=sys.stderr)
    environment, conf = prepared_environment(campus), json.dumps({"kind": "demo"})
    with connect() as db:
        before = scalar(db, LAST_RUN)
        with call_airflow(environment, "dags", "test", "termscore_semester", "--conf", conf) as airflow:
            follow(before, lambda: airflow.poll() is not None)
        run_id = scalar(db, "select min(run_id) from ledger.runs where run_id > %s", [before])
    result = run_id and finish(run_id)
    if not result or (airflow.returncode and not result.causes):
        raise TermscoreError(f"Airflow could not run the DAG; see {log_file()}.")
    return campus, result
