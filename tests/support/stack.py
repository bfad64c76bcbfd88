"""The Compose stack's own commands and settings, run as processes on loopback, each with a disk of its own."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from termscore.warehouse.server import free_port
from tests.support.airflow import Api
from tests.support.waiting import wait_for

DOCKER = Path(__file__).parents[2] / "docker"
# A test does not wait the minutes that Airflow would.
IMPATIENT = {
    "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "25",
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
}


def compose_config(env_file):
    if not (compose := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not installed")
    options = ["--file", DOCKER / "compose.yaml", "--env-file", env_file, "--profile", "gpu"]
    return subprocess.run([compose, *options, "config", "--format", "json"], capture_output=True, text=True)


def services(campus, folder):
    subprocess.run([DOCKER / "write-env.sh", campus, folder / "env"], check=True)
    done = compose_config(folder / "env")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.replace("$$", "$"))["services"]


class Stack(ExitStack):
    def __init__(self, workspace, campus, folder):
        super().__init__()
        self.campus, self.folder = campus, folder
        self.services, self.processes = services(campus, folder), {}
        self.port, self.broker_port = free_port(), free_port()
        database = urlsplit(workspace.variables["TERMSCORE_DATABASE_URL"])
        workspace.query(f"create database {database.path[1:]}_airflow")
        server = f"termscore:{self.services['postgres']['environment']['POSTGRES_PASSWORD']}@postgres:5432"
        self.moved = {
            f"{server}/termscore": database.netloc + database.path,
            f"{server}/airflow": f"{database.netloc}{database.path}_airflow",
            "broker:6379": f"127.0.0.1:{self.broker_port}",
            "api-server:8080": f"127.0.0.1:{self.port}",
        }

    def environment(self, name):
        given = self.services[name]["environment"]
        for there, here in self.moved.items():
            given = {key: value.replace(there, here) for key, value in given.items()}
        return {
            **os.environ,
            **given,
            **IMPATIENT,
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "no_proxy": "127.0.0.1",
            "TERMSCORE_CAMPUS": str(self.campus),
            "TERMSCORE_HOME": str(self.folder / name / "workspace"),
            "AIRFLOW_HOME": str(self.folder / name / "airflow"),
            "AIRFLOW__CORE__DAGS_FOLDER": str(DOCKER / "dags"),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(self.port),
        }

    def start(self, name):
        command = self.services[name]["command"]
        if name == "broker":
            command = ["redis-server", *command[1:], "--bind", "127.0.0.1", "--port", str(self.broker_port)]
        elif name.endswith("worker"):
            # Outside a container, the log server would listen on every interface, and both would share a name.
            command = [*command, "--skip-serve-logs", "--celery-hostname", name]
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                command, env=self.environment(name), cwd=self.folder, stdout=log, stderr=log
            )
        self.callback(self.kill, name)
        return self.processes[name]

    def kill(self, name):
        """As when its machine loses power: the process, all that it started, and its disk."""
        if (process := self.processes[name]).poll() is None:
            for member in (
                psutil.Process(process.pid),
                *psutil.Process(process.pid).children(recursive=True),
            ):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()
            shutil.rmtree(self.folder / name / "workspace", ignore_errors=True)
            for stale in (self.folder / name).glob("airflow/*.pid"):
                stale.unlink()

    def log_in(self):
        def attempt():
            with suppress(requests.ConnectionError):
                password = self.services["prepare"]["environment"]["ADMIN_PASSWORD"]
                return Api(f"http://127.0.0.1:{self.port}", "admin", password)
            assert not any(process.poll() for process in self.processes.values())
            return None

        return wait_for(attempt)
