"""The bodies of the DAGs' tasks. They import their work when called, so that the DAGs parse quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from termscore.errors import PassingError, TermscoreError
from termscore.steps import FIRST_STEP, GPU_QUEUE, STEPS

RUN_ID = "termscore_run_id"
GPU_STEPS = [step.name for step in STEPS.values() if step.queue == GPU_QUEUE]
ON_CPU = "without_gpu_worker"


@contextmanager
def retried_if_passing() -> Iterator[None]:
    """Trying again cannot mend the input or unblock a term, so those faults fail the task at once."""
    try:
        yield
    except PassingError:
        raise
    except TermscoreError as error:
        raise AirflowFailException(str(error)) from None


@retried_if_passing()
def find_occasion() -> str:
    """The id of the semester run that is called for now."""
    from termscore.operations.calendar import next_occasion
    from termscore.warehouse.connection import connect

    with connect() as db:
        occasion = next_occasion(db, _campus(), datetime.now(UTC))
    if occasion is None:
        raise AirflowSkipException("Nothing calls for a run.")
    print(occasion.reason)
    return occasion.key


@retried_if_passing()
def purge_comments() -> None:
    from termscore.operations.retention import purge_old_comments

    print(f"Erased the comments of: {', '.join(purge_old_comments()) or 'no term'}")


def list_sources() -> list[str]:
    from termscore.steps.pull import sources_to_pull

    return sources_to_pull(_campus())


@retried_if_passing()
def pull(name: str) -> None:
    from termscore.steps.pull import pull_source

    print("\n".join(pull_source(_campus(), name)))


@retried_if_passing()
def run_step(name: str) -> None:
    from termscore.ledger.runs import Request, begin_run
    from termscore.steps.execute import execute
    from termscore.warehouse.connection import connect

    if name != FIRST_STEP:
        execute(name, _run_id())
        return
    context = get_current_context()
    given = context["params"]
    request = Request(
        kind=(context["dag_run"].conf or {}).get("kind", "semester"),
        named_term=given["term"],
        restated_term=given["restate"],
        overridden_term=given["override"],
        overridden_by=given["by"],
        reason=given["reason"],
    )
    with connect() as db:
        run = begin_run(db, _campus(), request)
        context["ti"].xcom_push(RUN_ID, run.run_id)
        execute(name, run.run_id)


@retried_if_passing()
def approve() -> None:
    from termscore.orchestration.approval import ask

    ask(_run_id())


@retried_if_passing()
def find_gpu_worker() -> str:
    """The task to go on with."""
    from termscore.orchestration.workers import can_use_gpu_queue

    return GPU_STEPS[0] if can_use_gpu_queue(_run_id()) else ON_CPU


@retried_if_passing()
def run_gpu_steps_here() -> None:
    from termscore.steps.execute import execute

    for name in GPU_STEPS:
        execute(name, _run_id())


@retried_if_passing()
def finish_run() -> None:
    from termscore.steps.finish import finish

    outcome = finish(_run_id())
    print("\n".join(outcome.summary))
    if outcome.causes:
        raise TermscoreError("\n".join(outcome.causes))


def _campus() -> Path:
    if not (campus := get_current_context()["params"]["campus"]):
        raise AirflowFailException("No campus is named: set TERMSCORE_CAMPUS where Airflow reads its DAGs.")
    return Path(campus)


def _run_id() -> int:
    run_id = get_current_context()["ti"].xcom_pull(FIRST_STEP, key=RUN_ID)
    if run_id is None:
        raise TermscoreError(f"The run did not begin; see the tasks `pull` and `{FIRST_STEP}`.")
    return run_id
