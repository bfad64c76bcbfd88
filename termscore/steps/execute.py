"""Runs one step of one run, and records how it went. Run as a module, it is a step's own process."""

import os
import pkgutil
import sys
import traceback
from contextlib import suppress

from termscore import calm_collector
from termscore.errors import InputError, PassingError, TermscoreError, first_line
from termscore.ledger.runs import Run
from termscore.steps import STEPS
from termscore.tether import tethered
from termscore.warehouse.connection import connect, scalar
from termscore.workspace import private_folder

LASTING_FAULT = 3


def execute(name: str, run_id: int) -> None:
    if not STEPS[name].has_own_process:
        _execute_here(name, run_id)
        return
    log = private_folder("logs") / f"{name}.log"
    command = [sys.executable, "-P", "-m", __name__, name, str(run_id)]
    with log.open("w") as output, tethered(command, stdout=output, stderr=output) as process:
        code = process.wait()
    if code:
        with connect() as db:
            error = scalar(
                db, "select error from ledger.steps where run_id = %s and step = %s", [run_id, name]
            )
        error = error or f"its process ended with status {code}; see {log}"
        _record(name, run_id, "failed", error)
        raise (TermscoreError if code == LASTING_FAULT else PassingError)(error)


def _execute_here(name: str, run_id: int) -> None:
    with connect() as db:
        run = Run(db, run_id)
        run.mark_busy()
        _record(name, run_id, "running")
        try:
            run.hold_lease()
            pkgutil.resolve_name(STEPS[name].function)(run)
        except TermscoreError as error:
            _record(name, run_id, "refused" if isinstance(error, InputError) else "failed", str(error))
            raise
        except Exception as error:
            log = private_folder("logs") / f"{name}.error.log"
            with suppress(OSError):  # the disk may be full
                log.write_text(_trace(error))
            cause = f"{first_line(error)} (see {log})"
            _record(name, run_id, "failed", cause)
            raise PassingError(cause) from None
        _record(name, run_id, "succeeded")


def _trace(error: Exception) -> str:
    return "".join([*traceback.format_tb(error.__traceback__), first_line(error), "\n"])


def _record(name: str, run_id: int, status: str, error: str | None = None) -> None:
    # A connection of its own, since the step's may be the thing that broke.
    with connect() as db:
        db.execute(
            """
            insert into ledger.steps as steps (run_id, step, status, error) values (%s, %s, %s, %s)
            on conflict (run_id, step) do update set
                status = excluded.status,
                error = excluded.error,
                started_at = case when excluded.status = 'running' then now() else steps.started_at end,
                finished_at = case when excluded.status <> 'running' then now() end
            """,
            [run_id, name, status, error],
        )


if __name__ == "__main__":
    calm_collector()
    try:
        _execute_here(sys.argv[1], int(sys.argv[2]))
    except TermscoreError as fault:
        sys.exit(1 if isinstance(fault, PassingError) else LASTING_FAULT)
    # Unloading PyTorch takes a second, and all that matters is committed.
    os._exit(0)
