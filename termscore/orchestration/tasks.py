"""The bodies of the semester DAG's tasks. They import their work when called, so that the DAG parses quickly."""

from pathlib import Path

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException

from termscore.errors import TermscoreError
from termscore.steps import STEPS

RUN_ID = "termscore_run_id"
FIRST_STEP = next(iter(STEPS))


def list_sources() -> list[str]:
    from termscore.steps.pull import sources_to_pull

    return sources_to_pull(Path(get_current_context()["params"]["campus"]))


def pull(name: str) -> None:
    from termscore.steps.pull import pull_source

    try:
        print("\n".join(pull_source(Path(get_current_context()["params"]["campus"]), name)))
    except TermscoreError as error:
        # A pull does its own retrying.
        raise AirflowFailException(str(error)) from None


def run_step(name: str) -> None:
    from termscore.ledger.runs import begin_run
    from termscore.steps.execute import execute
    from termscore.warehouse.connection import connect

    context = get_current_context()
    try:
        if name != FIRST_STEP:
            execute(name, context["ti"].xcom_pull(FIRST_STEP, key=RUN_ID))
            return
        given = context["params"]
        kind = (context["dag_run"].conf or {}).get("kind", "semester")
        with connect() as db:
            run = begin_run(db, Path(given["campus"]), kind, given["restate"], given["reason"])
            context["ti"].xcom_push(RUN_ID, run.run_id)
            execute(name, run.run_id)
    except TermscoreError as error:
        # Trying again cannot mend the input.
        raise AirflowFailException(str(error)) from None


def finish_run() -> None:
    from termscore.steps.finish import finish

    run_id = get_current_context()["ti"].xcom_pull(FIRST_STEP, key=RUN_ID)
    if run_id is None:
        raise AirflowFailException(f"The run did not begin; see the tasks `pull` and `{FIRST_STEP}`.")
    outcome = finish(run_id)
    print("\n".join(outcome.summary))
    if outcome.causes:
        raise AirflowFailException("\n".join(outcome.causes))
