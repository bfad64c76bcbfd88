"""Whether any worker serves the GPU queue. A task sent to a queue that nobody serves would only wait."""

from airflow.sdk import conf

from termscore.campus.operation_settings import of_run
from termscore.errors import TermscoreError
from termscore.ledger.runs import Run
from termscore.steps import GPU_QUEUE
from termscore.warehouse.connection import connect

REPLY_SECONDS = 5


def can_use_gpu_queue(run_id: int) -> bool:
    """False if the work is to be done on the CPU in its stead."""
    # Other executors have no standing workers, and take a task whatever its queue.
    if "Celery" not in conf.get("core", "executor").partition(",")[0] or GPU_QUEUE in _served_queues():
        return True
    with connect() as db:
        run = Run(db, run_id)
        if of_run(run.field("settings")).without_gpu_worker == "fail":
            cause = f"No worker serves the {GPU_QUEUE} queue, so the models were not trained."
            run.notify(cause)
            raise TermscoreError(cause)
        run.notify(f"No worker serves the {GPU_QUEUE} queue, so the models were trained on the CPU.")
    return False


def _served_queues() -> set[str]:
    from airflow.providers.celery.executors.celery_executor_utils import app

    workers = app.control.inspect(timeout=REPLY_SECONDS).active_queues() or {}
    return {queue["name"] for queues in workers.values() for queue in queues}
