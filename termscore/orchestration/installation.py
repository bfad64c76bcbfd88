"""The workspace's own Airflow: its settings, and its database beside termscore's."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from psycopg import errors, sql

from termscore.errors import TermscoreError
from termscore.warehouse.connection import connect, scalar
from termscore.warehouse.logins import url_like_owners
from termscore.workspace import home, private_folder, resource

AIRFLOW = [sys.executable, "-P", "-m", "airflow"]


def prepared_environment() -> dict[str, str]:
    """The variables under which Airflow's commands use this workspace. Its database is made and migrated."""
    with connect() as db:
        name = f"{db.info.dbname}_airflow"
        if not scalar(db, "select true from pg_database where datname = %s", [name]):
            try:
                db.execute(sql.SQL("create database {}").format(sql.Identifier(name)))
            except errors.InsufficientPrivilege as error:
                raise TermscoreError(f"Airflow needs a database {name}, owned by {db.info.user}.") from error
        url = url_like_owners(db, db.info.user, db.info.password, name)
        database_id = scalar(db, "select oid from pg_database where datname = %s", [name])
    folder = private_folder("airflow")
    environment = {
        # Another Airflow's settings must not reach this one.
        **{name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW__")},
        "TERMSCORE_HOME": str(home()),
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW_CONFIG": str(folder / "airflow.cfg"),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": url.replace("postgresql:", "postgresql+psycopg:", 1),
        "AIRFLOW__CORE__DAGS_FOLDER": str(resource("dags")),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    }
    migrated = folder / f"migrated-{version('apache-airflow')}-{database_id}"
    if not migrated.exists():
        if call_airflow(environment, "db", "migrate").wait():
            raise TermscoreError(f"Airflow's database could not be migrated; see {log_file()}.")
        migrated.touch()
    return environment


def call_airflow(environment: dict[str, str], *arguments: str) -> subprocess.Popen[bytes]:
    """Start an Airflow command, with its output in the log and off the terminal."""
    with log_file().open("ab") as log:
        return subprocess.Popen(
            [*AIRFLOW, *arguments], env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )


def log_file() -> Path:
    return private_folder("logs") / "airflow.log"
