"""Trained models in Postgres, each with the data, settings and seed that made it."""

import io
from typing import TYPE_CHECKING, Any

from psycopg.types.json import Jsonb

from termscore.modelling.plan import Plan, checked, sha256
from termscore.warehouse.connection import insert
from termscore_ml.schedule import Task

if TYPE_CHECKING:
    import polars as pl

    from termscore_ml.rolling import Trained


def find(plan: Plan, task: Task, model: str) -> Any:
    """The job's result for this run's inputs, without the weights; None if it has not run."""
    return plan.run.db.execute(
        """
        select model_id, skipped_because, sha256, predictions, predictions_sha256 from ledger.models
        where task = %s and model = %s and inputs_hash = %s
        """,
        [task, model, plan.inputs_hash(task)],
        binary=True,
    ).fetchone()


def latest(plan: Plan, task: Task, model: str) -> "Trained | None":
    """The newest weights trained with this run's settings and code."""
    from termscore_ml.rolling import Trained

    row = plan.run.db.execute(
        """
        select * from ledger.models
        where task = %s and model = %s and settings = %s and code_version = %s and weights is not null
        order by model_id desc limit 1
        """,
        [task, model, Jsonb(plan.settings.model_dump()), plan.run.field("code_version")],
        binary=True,
    ).fetchone()
    if row is None:
        return None
    if (sha256(row.weights), sha256(row.predictions)) != (row.sha256, row.predictions_sha256):
        plan.run.notify(
            f"Stored model {row.model_id} no longer matches its hash, so {model} was trained afresh."
        )
        return None
    return Trained(
        row.weights,
        row.trained_through,
        row.data_hash,
        row.count_classes,
        row.count_updates,
        predictions(row),
    )


def predictions(row: Any) -> "pl.DataFrame":
    import polars as pl

    return pl.read_parquet(io.BytesIO(checked(row.predictions, row.predictions_sha256)))


def keep(plan: Plan, task: Task, model: str, trained: "Trained", device: str, seconds: float) -> None:
    parquet = io.BytesIO()
    trained.predictions.write_parquet(parquet)
    _insert(
        plan,
        task,
        model,
        trained_through=trained.trained_through,
        data_hash=trained.data_hash,
        count_classes=trained.count_classes,
        count_updates=trained.updates,
        device=device,
        seconds=round(seconds, 1),
        sha256=sha256(trained.weights),
        weights=trained.weights,
        predictions=parquet.getvalue(),
        predictions_sha256=sha256(parquet.getvalue()),
    )


def skip(plan: Plan, task: Task, model: str, because: str) -> None:
    _insert(plan, task, model, skipped_because=because)


def _insert(plan: Plan, task: Task, model: str, **fields: object) -> None:
    run = plan.run
    fields |= {
        "run_id": run.run_id,
        "task": task,
        "model": model,
        "inputs_hash": plan.inputs_hash(task),
        "settings": Jsonb(plan.settings.model_dump()),
        "code_version": run.field("code_version"),
    }
    # An overtaken run may have read tables that a later one was rebuilding.
    with run.db.transaction():
        run.hold_lease()
        insert(run.db, "ledger.models", fields)
