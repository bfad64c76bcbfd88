"""Calls dbt, in a process of its own, against the workspace's database."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from psycopg import pq

from termscore.ledger.hashing import digest
from termscore.tether import run_tethered
from termscore.warehouse.connection import Connection
from termscore.workspace import private_folder, resource

PROGRAM = "import termscore; termscore.calm_collector(); from dbt.cli.main import cli; cli()"
SERVER_SETTINGS = {
    "jit": "off",
    "work_mem": "256MB",
    "temp_buffers": "128MB",
    # The planner cannot tell how much of the history a manifest selects.
    "enable_nestloop": "off",
    "default_statistics_target": 20,
}


def project_hash() -> str:
    project = resource("dbt_project")
    files = sorted(file for pattern in ("*.sql", "*.yml") for file in project.rglob(pattern))
    return digest({file.relative_to(project).as_posix(): file.read_bytes() for file in files})


def run_dbt(db: Connection, run_id: int, schema: str, *arguments: str) -> list[dict[str, Any]]:
    """dbt's result for each node, with the node's `description`. Raises if dbt could not run them."""
    scratch = private_folder("dbt") / schema
    results_file = scratch / "run_results.json"
    results_file.unlink(missing_ok=True)
    project = str(resource("dbt_project"))
    settings = {**SERVER_SETTINGS, "termscore.run_id": run_id}
    done = run_tethered(
        [sys.executable, "-P", "-c", PROGRAM, *arguments, "--quiet"],
        env={
            **{name: value for name, value in os.environ.items() if not name.startswith("DBT_")},
            **_connection_variables(db),
            "PGOPTIONS": " ".join(f"-c {name}={value}" for name, value in settings.items()),
            "TERMSCORE_DBT_SCHEMA": schema,
            "DBT_PROJECT_DIR": project,
            "DBT_PROFILES_DIR": project,
            "DBT_TARGET_PATH": str(scratch),
            "DBT_LOG_PATH": str(private_folder("logs")),
            "DBT_USE_COLORS": "false",
            "DO_NOT_TRACK": "1",
        },
        cwd=scratch.parent,
    )
    if not results_file.exists():
        raise RuntimeError(f"dbt did not run: {' '.join((done.stdout + done.stderr).split())[-1500:]}")
    nodes = _read(scratch / "manifest.json")["nodes"]
    return [
        {**result, "description": nodes.get(result["unique_id"], {}).get("description")}
        for result in _read(results_file)["results"]
    ]


def raise_on_failure(results: list[dict[str, Any]]) -> None:
    for result in results:
        if result["status"] in ("error", "fail"):
            raise RuntimeError(f"dbt: {result['unique_id']}: {' '.join(result['message'].split())}")


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _connection_variables(db: Connection) -> dict[str, str]:
    """The same connection for dbt. Options such as sslmode travel in libpq's own variables."""
    names = {option.keyword.decode(): option.envvar for option in pq.Conninfo.get_defaults()}
    options = {names[key]: value for key, value in db.info.get_parameters().items()}
    return {
        **{name.decode(): value for name, value in options.items() if name},
        "TERMSCORE_DBT_HOST": db.info.host,
        "TERMSCORE_DBT_PORT": str(db.info.port),
        "TERMSCORE_DBT_DATABASE": db.info.dbname,
        "TERMSCORE_DBT_USER": db.info.user,
        "DBT_ENV_SECRET_PASSWORD": db.info.password,
    }
