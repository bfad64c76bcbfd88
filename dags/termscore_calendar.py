"""
### termscore: the calendar

Each hour, triggers `termscore_semester` if the campus's files have changed, a term has reached its
`release_on`, a survey is open and its sources are due to be pulled, or yesterday's run did not succeed.
A date missed during an outage is caught up. A skipped run means that there was nothing to do.

| Failed task | What it means | What to do |
|---|---|---|
| `find_occasion` | The database or `campus.yml` cannot be read | `termscore status`, then `termscore check CAMPUS` |
| `trigger` | Airflow has no DAG `termscore_semester` | Look for an import error on the DAGs page |
| `purge_comments` | Old comments are still stored | Read the task's log; the next hour tries again |
"""

from datetime import UTC, datetime

from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import DAG, task

from termscore.orchestration import tasks, wiring

with DAG(
    "termscore_calendar",
    doc_md=__doc__,
    schedule="@hourly",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    tags=["termscore"],
    default_args={**wiring.TASK_DEFAULTS, "on_failure_callback": wiring.notifiers()},
    params={"campus": wiring.campus_param()},
) as dag:
    task(tasks.find_occasion)() >> TriggerDagRunOperator(
        task_id="trigger",
        trigger_dag_id="termscore_semester",
        trigger_run_id="{{ ti.xcom_pull('find_occasion') }}",
        conf={"campus": "{{ params.campus }}"},
        skip_when_already_exists=True,
    )
    task(tasks.purge_comments)()
