"""House rules for every DAG, and the demo from a built wheel."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from termscore.steps import STEPS

ROOT = Path(__file__).parents[2]
DESCRIBE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
bag = DagBag(sys.argv[1])
print(json.dumps({
    "errors": bag.import_errors,
    "heavy": [name for name in ("torch", "polars", "dbt", "great_expectations", "sklearn") if name in sys.modules],
    "dags": {
        name: {
            "page": dag.doc_md, "catchup": dag.catchup, "at_once": dag.max_active_runs,
            "tasks": {
                task.task_id: {
                    "queue": task.queue, "has_timeout": bool(task.execution_timeout),
                    "after": sorted(task.get_flat_relative_ids(upstream=True)),
                }
                for task in dag.tasks
            },
        }
        for name, dag in bag.dags.items()
    },
}))
"""


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    """As another team's Airflow reads them, through the one documented file."""
    environment = {**os.environ, "AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow"))}
    said = subprocess.check_output(
        [sys.executable, "-c", DESCRIBE, ROOT / "docker" / "dags"], env=environment
    )
    return json.loads(said.splitlines()[-1])


def test_both_dags_load_without_a_heavy_import(parsed):
    assert (parsed["errors"], parsed["heavy"]) == ({}, [])
    assert set(parsed["dags"]) == {"termscore_semester", "termscore_calendar"}


@pytest.mark.parametrize("name", ["termscore_semester", "termscore_calendar"])
def test_house_rules(parsed, name):
    dag = parsed["dags"][name]
    assert "What to do" in dag["page"] and not dag["catchup"] and dag["at_once"] == 1
    assert all(task["has_timeout"] for task in dag["tasks"].values())


def test_the_semester_dag_follows_the_table_of_steps(parsed):
    tasks = parsed["dags"]["termscore_semester"]["tasks"]
    for name, step in STEPS.items():
        assert tasks[name]["queue"] == step.queue and set(step.needs) <= set(tasks[name]["after"])
    assert "approve" in tasks["publish_record"]["after"]
    assert "train_gru" not in tasks["train_forest"]["after"]


def test_the_wheel_runs_the_demo_from_an_empty_folder(workspace, tmp_path):
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    installed, empty = tmp_path / "installed", tmp_path / "empty"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    assert {path.name for path in installed.iterdir() if not path.suffix} == {"termscore", "termscore_ml"}
    empty.mkdir()
    workspace.environment["PYTHONPATH"] = str(installed)
    said = workspace.call("demo", cwd=empty).stdout
    assert "Published the record: 12 terms" in said and "Published forecasts" in said
    assert Path(said.split("file://")[-1].strip()).is_file()
    assert str(installed) in (workspace.home / "logs" / "airflow.log").read_text()
    assert not any(empty.iterdir())
