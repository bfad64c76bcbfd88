"""What is compared: the models, the papers' baselines, and what offices use."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.svm import SVR
from torch import nn

from termscore_ml.examples import Examples, Problem
from termscore_ml.forest.model import EstimatorModel, ForestModel
from termscore_ml.methods.arrays import Floats
from termscore_ml.methods.grey_dynamics import gm11
from termscore_ml.network.model import NetworkModel
from termscore_ml.network.recipes import PAPER_PARTS, paper, small
from termscore_ml.network.synthesis import oversampled
from termscore_ml.network.transfer import TransferredModel
from termscore_ml.panel import HIGHEST, LOWEST
from termscore_ml.past import earlier_mean, earlier_rows, group_mean
from termscore_ml.protocol import Predictor
from termscore_ml.settings import ModelSettings

Maker = Callable[[ModelSettings], Predictor]

SVM_ROWS = 5_000  # its cost grows with the square
TREND_TERMS = 8
SYNTHETIC_SHARE = 0.25


def plain_forest(settings: ModelSettings) -> Predictor:
    """Breiman's forest on the grey forest's own rows, columns and target."""
    forest = RandomForestRegressor(40, max_features="log2", min_samples_leaf=30, random_state=settings.seed)
    return EstimatorModel(forest)


def svm(settings: ModelSettings) -> Predictor:
    return EstimatorModel(SVR(C=0.1, epsilon=0.05), SVM_ROWS)


def with_gan(settings: ModelSettings, **options: object) -> Predictor:
    return NetworkModel(settings.model_copy(update={"synthetic_share": SYNTHETIC_SHARE}), paper, **options)  # type: ignore[arg-type]


RECURRENT: dict[str, Maker] = {
    name: partial(NetworkModel, recipe=partial(small, cell=cell))
    for name, cell in (("rnn", nn.RNN), ("lstm", nn.LSTM), ("gru", nn.GRU))
}
MODELS: dict[str, Maker] = {"rf": plain_forest, "svm": svm, **RECURRENT, "grey_forest": ForestModel}
ABLATIONS: dict[str, Maker] = {
    "paper": partial(NetworkModel, recipe=paper),
    **{
        f"without {part}": partial(NetworkModel, recipe=partial(paper, without=[part]))
        for part in PAPER_PARTS
    },
    "with gan": with_gan,
    "with oversampling": partial(with_gan, augment=oversampled),
    "gru": RECURRENT["gru"],
}


def transfers(start: bytes) -> dict[str, Maker]:
    return {"from scratch": NetworkModel, "transferred": partial(TransferredModel, start=start)}


def rules(problem: Problem, examples: Examples) -> dict[str, Floats]:
    """Predictions that need no training. NaN is an abstention: the teacher has too little history."""
    if problem.others:
        return {"item_mean": problem.others.level[examples.row], "baseline": examples.baseline}
    panel, rows = problem.panel, examples.row
    turn, answers = panel.codes("teacher", "term"), np.nan_to_num(panel.answers)
    means = group_mean(turn, panel.overall, answers)
    first = np.unique(turn, return_index=True)[1][~np.isnan(means)]
    window = earlier_rows(
        panel.teacher[first], panel.term[first], panel.teacher[rows], panel.term[rows], TREND_TERMS
    )
    series = np.append(means[~np.isnan(means)], np.nan)[window]
    # GM(1,1) wants the padding first.
    series = np.take_along_axis(series, np.argsort(window >= 0, axis=1, kind="stable"), axis=1)
    return {
        "last_term": series[:, -1],
        "career_mean": earlier_mean(panel, panel.teacher, panel.overall, answers, np.inf)[rows],
        "gm11": gm11(series, bounds=(LOWEST, HIGHEST)).forecast[:, 0],
        "baseline": examples.baseline,
    }
