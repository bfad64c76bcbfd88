"""The workspace's own Airflow: its settings, and its database beside termscore's."""

import base64
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from psycopg import errors, sql

from termscore.errors import TermscoreError
from termscore.tether import tethered
from termscore.warehouse.connection import connect, scalar
from termscore.warehouse.logins import url_like_owners
from termscore.workspace import home, private_folder, resource, whole_file

AIRFLOW = [sys.executable, "-P", "-m", "airflow"]
FIRST_SETTINGS = """\
# This workspace's Airflow. Change or add settings here; they apply from the next start.
[core]
fernet_key = {fernet_key}
parallelism = 4
default_task_retry_delay = 60
hostname_callable = socket.gethostname

[api]
secret_key = {secret_key}
# That page loads its scripts from a CDN.
enable_swagger_ui = false

[api_auth]
jwt_secret = {jwt_secret}

[scheduler]
orphaned_tasks_check_interval = 60

[dag_processor]
min_file_process_interval = 3600
print_stats_interval = 0
"""


def prepared_environment(campus: Path) -> dict[str, str]:
    """The variables under which Airflow's commands use this workspace. Its database is made and migrated."""
    folder = private_folder("airflow")
    with FileLock(folder / "lock"):
        url, database_id = _database()
        settings = folder / "airflow.cfg"
        if not settings.exists():
            fernet_key = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
            keys = {name: secrets.token_hex(32) for name in ("secret_key", "jwt_secret")}
            write_privately(settings, FIRST_SETTINGS.format(fernet_key=fernet_key, **keys))
        environment = {
            # Another Airflow's settings must not reach this one.
            **{name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW__")},
            "TERMSCORE_HOME": str(home()),
            "TERMSCORE_CAMPUS": str(campus),
            "AIRFLOW_HOME": str(folder),
            "AIRFLOW_CONFIG": str(settings),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": url.replace("postgresql:", "postgresql+psycopg:", 1),
            "AIRFLOW__CORE__DAGS_FOLDER": str(resource("dags")),
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        }
        migrated = folder / f"migrated-{version('apache-airflow')}-{database_id}"
        if not migrated.exists():
            with call_airflow(environment, "db", "migrate") as airflow:
                if airflow.wait():
                    raise TermscoreError(f"Airflow's database could not be migrated; see {log_file()}.")
            migrated.touch()
    return environment


def _database() -> tuple[str, int]:
    with connect() as db:
        name = f"{db.info.dbname}_airflow"
        find = "select oid from pg_database where datname = %s"
        if not scalar(db, find, [name]):
            try:
                db.execute(sql.SQL("create database {}").format(sql.Identifier(name)))
                db.execute(sql.SQL("revoke all on database {} from public").format(sql.Identifier(name)))
            except errors.InsufficientPrivilege as error:
                raise TermscoreError(f"Airflow needs a database {name}, owned by {db.info.user}.") from error
        return url_like_owners(db, db.info.user, db.info.password, name), scalar(db, find, [name])


@contextmanager
def call_airflow(environment: dict[str, str], *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """An Airflow command, with its output in the log and off the terminal. It ends with the block."""
    with (
        log_file().open("ab") as log,
        tethered([*AIRFLOW, *arguments], env=environment, stdout=log, stderr=log) as airflow,
    ):
        yield airflow


def write_privately(file: Path, text: str) -> None:
    with whole_file(file) as output:
        output.write(text.encode())


def log_file() -> Path:
    return private_folder("logs") / "airflow.log"
