"""The process behind `termscore up`: it keeps Postgres and Airflow running, and their logs within bounds."""

import shutil
import signal
import sys
import time
import traceback
from contextlib import ExitStack, suppress

import psutil

from termscore.orchestration.installation import call_airflow, log_file
from termscore.orchestration.service import Service, end
from termscore.warehouse.connection import database_url
from termscore.workspace import private_folder

# Airflow's log server would listen on every interface, and the UI can read these logs from disk.
COMPONENTS = (["api-server"], ["dag-processor"], ["scheduler", "--skip-serve-logs"])
WATCH_SECONDS = 2
PAUSE_SECONDS = 5
LOG_BYTES = 20 * 2**20
LOG_DAYS = 90
DAY = 86400


def supervise(service: Service) -> None:
    while True:
        try:
            _run_until_one_ends(service)
        except Exception:
            # Whatever it was, a full disk included, it may pass; and nobody is here to start again.
            with suppress(OSError):
                traceback.print_exc()
        time.sleep(PAUSE_SECONDS)


def _run_until_one_ends(service: Service) -> None:
    url, environment, trimmed_at = database_url(), service.environment(), 0.0
    with ExitStack() as stack:
        parts = [stack.enter_context(call_airflow(environment, *command)) for command in COMPONENTS]
        stack.callback(end, [psutil.Process(part.pid) for part in parts])
        # Asking for the URL restarts the embedded server if it has died.
        while all(part.poll() is None for part in parts) and database_url() == url:
            if time.time() - trimmed_at > DAY:
                trimmed_at = time.time()
                trim_logs()
            time.sleep(WATCH_SECONDS)


def trim_logs() -> None:
    log = log_file()
    if log.stat().st_size > LOG_BYTES:
        # Copied and emptied, not renamed, since the components hold it open.
        shutil.copyfile(log, log.with_suffix(".log.1"))
        log.write_bytes(b"")
    oldest = time.time() - LOG_DAYS * DAY
    old = [path for path in private_folder("airflow").glob("logs/**/*") if path.lstat().st_mtime < oldest]
    for path in sorted(old, reverse=True):
        with suppress(OSError):  # a folder that still holds newer logs
            path.rmdir() if path.is_dir() else path.unlink()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if last := Service.last():
        supervise(last)
