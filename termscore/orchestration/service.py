"""`termscore up` and `down`: the workspace's Airflow as a service in the background, on loopback."""

import json
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil
import requests
from filelock import FileLock

from termscore.errors import TermscoreError
from termscore.orchestration.installation import log_file, prepared_environment, write_privately
from termscore.warehouse.server import LOOPBACK, free_port
from termscore.workspace import home, private_folder, resource

ADMIN = "admin"
USUAL_PORT = 8080
START_SECONDS = 600
STOP_SECONDS = 10


@dataclass(frozen=True)
class Service:
    """What `up` was last asked for."""

    campus: str
    port: int
    approvers: list[str]

    @classmethod
    def last(cls) -> "Service | None":
        file = _folder() / "service.json"
        return cls(**json.loads(file.read_text(encoding="utf-8"))) if file.exists() else None

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def environment(self) -> dict[str, str]:
        users = {**dict.fromkeys(self.approvers, "user"), ADMIN: "admin"}
        environment = prepared_environment(Path(self.campus))
        # Tasks report to the API, and must not do so through a proxy.
        direct = ",".join(filter(None, [environment.get("no_proxy"), environment.get("NO_PROXY"), LOOPBACK]))
        return environment | {
            "no_proxy": direct,
            "NO_PROXY": direct,
            "AIRFLOW__API__HOST": LOOPBACK,
            "AIRFLOW__API__PORT": str(self.port),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(map(":".join, users.items())),
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(passwords_file()),
        }


def start(campus: Path, approvers: list[str], port: int | None = None) -> Service:
    """Returns when the UI answers and the DAGs are loaded. If it is running just so already, it is left alone."""
    folder = private_folder("airflow")
    with FileLock(folder / "service.lock"):
        last, supervisor = Service.last(), _supervisor()
        service = Service(str(campus.absolute()), port or (last.port if last else USUAL_PORT), approvers)
        if service != last or not supervisor:
            stop()
            service = Service(service.campus, free_port(service.port), approvers)
            if port and service.port != port:
                raise TermscoreError(f"Port {port} is in use. Choose another with --port.")
            generated = {user: secrets.token_urlsafe(18) for user in (ADMIN, *approvers)}
            write_privately(passwords_file(), json.dumps(generated | passwords(), indent=2))
            write_privately(folder / "service.json", json.dumps(asdict(service)))
            with log_file().open("ab") as log:
                child = subprocess.Popen(
                    _command(),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    start_new_session=True,
                    env=service.environment(),
                )
            write_privately(folder / "supervisor.pid", str(child.pid))
    _wait_until_ready(service)
    return service


def stop() -> bool:
    """Stops the service, and says whether it was running."""
    supervisor = _supervisor()
    if supervisor:
        end([supervisor], 2 * STOP_SECONDS)
    return bool(supervisor)


def running() -> Service | None:
    return Service.last() if _supervisor() else None


def end(processes: list[psutil.Process], seconds: float = STOP_SECONDS) -> None:
    """Asks the processes to end, and then kills what is left of them and of all that they started."""
    family = list(processes)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            family += process.children(recursive=True)
            process.terminate()
    psutil.wait_procs(processes, seconds)
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(family, STOP_SECONDS)


def passwords_file() -> Path:
    return _folder() / "passwords.json"


def passwords() -> dict[str, str]:
    return json.loads(passwords_file().read_text(encoding="utf-8")) if passwords_file().exists() else {}


def _folder() -> Path:
    return home() / "airflow"


def _command() -> list[str]:
    return [sys.executable, "-P", "-m", "termscore.orchestration.supervisor", str(_folder().resolve())]


def _supervisor() -> psutil.Process | None:
    """A process id left by a crash, or copied with a workspace, may be another's: check its command line."""
    with suppress(FileNotFoundError, psutil.Error):
        process = psutil.Process(int((_folder() / "supervisor.pid").read_text()))
        if process.cmdline()[-2:] == _command()[-2:]:
            return process
    return None


def _wait_until_ready(service: Service) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not _is_ready(service):
        time.sleep(0.5)
        if time.monotonic() > deadline or not _supervisor():
            stop()
            raise TermscoreError(f"Airflow did not start; see {log_file()}.")


def _is_ready(service: Service) -> bool:
    with suppress(requests.RequestException, KeyError), requests.Session() as api:
        api.trust_env = False
        health = api.get(f"{service.url}/api/v2/monitor/health", timeout=30).json()
        if all(health[part]["status"] == "healthy" for part in ("scheduler", "dag_processor")):
            login = {"username": ADMIN, "password": passwords()[ADMIN]}
            token = api.post(f"{service.url}/auth/token", json=login, timeout=30).json()["access_token"]
            api.headers["Authorization"] = f"Bearer {token}"
            loaded = {
                dag["dag_id"] for dag in api.get(f"{service.url}/api/v2/dags", timeout=30).json()["dags"]
            }
            return loaded >= {file.stem for file in resource("dags").glob("termscore_*.py")}
    return False
