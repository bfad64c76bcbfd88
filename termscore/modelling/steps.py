"""The three model steps. Each imports its heavy libraries only once it knows that there is work to do."""

import os

from termscore.ledger.runs import Run
from termscore.modelling import store
from termscore.modelling.plan import FOREST, Plan
from termscore.warehouse.connection import scalar


def train_gru(run: Run) -> None:
    plan = Plan.of(run)
    _train(plan, plan.settings.network)


def train_forest(run: Run) -> None:
    _train(Plan.of(run), FOREST)


def publish_models(run: Run) -> None:
    from termscore.modelling.due import Due

    due = Due.of(Plan.of(run))
    if due.needs_models:
        from termscore.modelling.publishing import draft

        verdicts = draft(due)
    else:
        verdicts = []
    due.publish(verdicts)


def _train(plan: Plan, model: str) -> None:
    tasks = [task for task in plan.tasks() if store.find(plan, task, model) is None]
    if not tasks:
        return
    visible = scalar(
        plan.run.db,
        "select count(*) from build.int_classes where not is_hidden and edition_id = any(%s)",
        [[term.edition_id for term in plan.published]],
    )
    needed = plan.settings.min_training_classes
    is_pretrained = model != FOREST and plan.settings.start_from
    if len(plan.published) < 2 or (visible < needed and not is_pretrained):
        because = (
            f"they need {needed:,} scored classes to learn from and a later term to be judged on, "
            f"and the campus has {visible:,} in {len(plan.published)} published term(s)"
        )
        for task in tasks:
            store.skip(plan, task, model, because)
        return
    # The two jobs run side by side, and their matrices are too small to gain from threads. One thread also
    # makes the sums, and so the weights, the same on every run.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    from termscore.modelling.training import train

    train(plan, model, tasks)
