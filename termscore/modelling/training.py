"""One training job: a model, brought up to date for each task and stored."""

import time

import numpy as np

from termscore.errors import TermscoreError
from termscore.modelling import store
from termscore.modelling.panels import read_panel
from termscore.modelling.plan import FOREST, Plan
from termscore_ml.baseline import Baseline
from termscore_ml.examples import Problem
from termscore_ml.panel import Panel
from termscore_ml.protocol import Model
from termscore_ml.rolling import advance, can_resume
from termscore_ml.schedule import Task, TooLittleHistory, first_held_out
from termscore_ml.settings import ModelSettings


def first_to_predict(plan: Plan, panel: Panel, task: Task) -> int:
    """The models learn the terms before this one: the newest published for an assessment, else the next."""
    if not plan.published:
        return 0
    return panel.term_names.index(plan.published[-1].term) + (task == "forecast")


def train(plan: Plan, name: str, tasks: list[Task]) -> None:
    imported = None if name == FOREST else plan.imported_weights()
    baseline = Baseline(read_panel(plan))
    for task in tasks:
        # An assessment's columns are the questionnaire's own, so only a forecast can start from another campus.
        _train_for(Problem(task, baseline), plan, name, imported if task == "forecast" else None)


def _train_for(problem: Problem, plan: Plan, name: str, start: bytes | None) -> None:
    started, panel, task = time.perf_counter(), problem.panel, problem.task
    until = first_to_predict(plan, panel, task)
    classes = np.bincount(panel.term[problem.is_example], minlength=until)[:until].tolist()
    try:
        held_out_from = first_held_out(classes, plan.settings, is_pretrained=start is not None)
    except TooLittleHistory as lack:
        store.skip(plan, task, name, str(lack))
        return
    stored = store.latest(plan, task, name)
    if stored and not can_resume(stored, panel, until):
        stored = None
    # A forest is grown afresh at every update anyway.
    if stored and name != FOREST and stored.updates + 1 >= plan.settings.refit_every:
        stored = stored if stored.count_classes == sum(classes) else None
    model, device = new_model(name, plan.settings, start)
    trained = advance(model, problem, held_out_from, until, stored)
    store.keep(plan, task, name, trained, device, time.perf_counter() - started)


def new_model(name: str, settings: ModelSettings, start: bytes | None = None) -> tuple[Model, str]:
    """The model, and the device it runs on."""
    if name == FOREST:
        from termscore_ml.forest.model import ForestModel

        return ForestModel(settings), "cpu"
    import torch

    from termscore_ml.network.model import NetworkModel
    from termscore_ml.network.transfer import TransferredModel

    if settings.device == "cuda" and not torch.cuda.is_available():
        raise TermscoreError("models.device is cuda, but PyTorch finds no CUDA device on this worker.")
    network = TransferredModel(settings, start) if start else NetworkModel(settings)
    return network, network.device.type
