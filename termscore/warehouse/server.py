"""The workspace's embedded Postgres: loopback only, with a generated password."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import time
from pathlib import Path

import psutil
from filelock import FileLock

from termscore.errors import TermscoreError
from termscore.warehouse.programs import program
from termscore.workspace import home, private_folder, whole_file

LOOPBACK = "127.0.0.1"
PID_FILE = "cluster/data/postmaster.pid"
OWNER = DATABASE = "termscore"
MARK = "--cluster-name=termscore"
START_TRIES = 5
SERVER_SETTINGS = f"""
listen_addresses = '{LOOPBACK}'
unix_socket_directories = ''
shared_buffers = 256MB
maintenance_work_mem = 128MB
max_wal_size = 4GB
wal_level = minimal
max_wal_senders = 0
random_page_cost = 1.1
client_connection_check_interval = 1s
# A failing statement or COPY line can hold answers, so neither is logged.
log_min_error_statement = panic
log_error_verbosity = terse
"""


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, preferred))
        except OSError:
            probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def start() -> str:
    """Start the server unless it is running, and return its owner's URL."""
    folder = private_folder("postgres")
    with FileLock(folder / "lock"):
        if not (folder / "cluster" / "data").exists():
            _create(folder)
        port_file = folder / "port"
        if not _is_running(folder):
            # The port is kept between starts, so that a BI tool's saved connection stays good.
            port = free_port(int(port_file.read_text()) if port_file.exists() else 0)
            with whole_file(port_file) as file:
                file.write(b"%d" % port)
            _launch(folder, port)
        password = (folder / "password").read_text()
        return f"postgresql://{OWNER}:{password}@{LOOPBACK}:{port_file.read_text()}/{DATABASE}"


def stop() -> bool:
    """Stop the server, and say whether it was running."""
    folder = home() / "postgres"
    if not folder.exists():
        return False
    with FileLock(folder / "lock"):
        if not _is_running(folder):
            return False
        _call(folder, "pg_ctl", "stop", "--wait", "--timeout=300", "--mode=fast", "--pgdata={cluster}/data")
        return True


def _is_running(folder: Path) -> bool:
    """A process id left by a crash, or copied with a workspace, may be another program's: check the mark."""
    command = _recorded_command(folder)
    return bool(command) and _mark(folder) in command


def _recorded_command(folder: Path) -> list[str]:
    """The command line of the process that the pid file names. A dead one's is empty."""
    try:
        return psutil.Process(int((folder / PID_FILE).read_text().partition("\n")[0])).cmdline()
    except (FileNotFoundError, ValueError, psutil.Error):
        return []


def _mark(folder: Path) -> str:
    """An argument on the server's command line that no other workspace's has."""
    place = (folder / "cluster").stat()
    return f"{MARK}-{place.st_dev}-{place.st_ino}"


def _create(folder: Path) -> None:
    """Build the cluster aside and move it in, so that an interrupted first start leaves nothing behind."""
    cluster = folder / "cluster"
    shutil.rmtree(cluster / "new", ignore_errors=True)
    cluster.mkdir(mode=0o700, exist_ok=True)
    password = secrets.token_hex(24)
    (folder / "password").write_text(password)
    (cluster / "password").write_text(password)
    _hand_over(cluster)
    _call(
        folder,
        "initdb",
        "--pgdata={cluster}/new",
        "--pwfile={cluster}/password",
        f"--username={OWNER}",
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
    )
    (cluster / "password").unlink()
    with (cluster / "new" / "postgresql.conf").open("a") as settings:
        settings.write(SERVER_SETTINGS)
    _call(folder, "postgres", "--single", "-D{cluster}/new", "postgres", stdin=f"create database {DATABASE}")
    (cluster / "new").rename(cluster / "data")


def _launch(folder: Path, port: int) -> None:
    options = [
        "--pgdata={cluster}/data",
        "--log={cluster}/server.log",
        f"--options=-p {port} {_mark(folder)}",
    ]
    command = " ".join(_recorded_command(folder))
    # Postgres would take a zombie, or the original of a copied workspace, for a live server in this folder.
    # Only one that was started by hand could be that.
    if MARK in command or "postgres" not in command:
        (folder / PID_FILE).unlink(missing_ok=True)
    _hand_over(folder / "cluster")
    for tries_left in reversed(range(START_TRIES)):
        try:
            _call(folder, "pg_ctl", "start", "--wait", "--timeout=600", *options)
            return
        except TermscoreError:
            if not tries_left or _is_running(folder):
                raise
            # A killed server's sessions take a moment to notice, and hold its memory until they do.
            time.sleep(1)


def _hand_over(cluster: Path) -> None:
    """Gives the server's account the files that root has made or copied."""
    if account := _account():
        for path in (cluster, *cluster.rglob("*")):
            if path.lstat().st_uid != account.pw_uid:
                os.lchown(path, account.pw_uid, account.pw_gid)


def _account() -> pwd.struct_passwd | None:
    """Who runs the server in root's place, since Postgres refuses root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def _call(folder: Path, name: str, *arguments: str, stdin: str = "") -> None:
    """Run a Postgres program, with `{cluster}` in its arguments standing for the cluster's folder."""
    account = _account()
    handle = os.open(folder / "cluster", os.O_RDONLY)
    # The other user reaches the cluster through an open handle, so no folder above it need be opened up.
    cluster = f"/proc/self/fd/{handle}" if account else str(folder / "cluster")
    try:
        done = subprocess.run(
            [program(name), *(argument.format(cluster=cluster) for argument in arguments)],
            input=stdin,
            capture_output=True,
            text=True,
            cwd="/",
            env={"PATH": os.defpath},
            pass_fds=[handle],
            start_new_session=True,
            user=account and account.pw_uid,
            group=account and account.pw_gid,
            extra_groups=[] if account else None,
        )
    finally:
        os.close(handle)
    if done.returncode:
        free = shutil.disk_usage(folder).free // 2**20
        log = folder / "cluster" / "server.log"
        raise TermscoreError(f"{name} failed: {done.stderr.strip()}\nSee {log} ({free:,} MB are free there).")
