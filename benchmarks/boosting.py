"""The GRU beside LightGBM, given the same columns, on South Florida's last three terms."""

from pathlib import Path

import numpy as np
from lightgbm import LGBMRegressor
from sklearn.metrics import root_mean_squared_error

from benchmarks.harness import south_floridas_panel
from termscore_ml.backtest.experiments import roll
from termscore_ml.baseline import Baseline
from termscore_ml.examples import Problem
from termscore_ml.forest.model import EstimatorModel
from termscore_ml.network.model import NetworkModel
from termscore_ml.settings import ModelSettings

BOOSTING = {
    "n_estimators": 400,
    "learning_rate": 0.02,
    "num_leaves": 31,
    "min_child_samples": 200,
    "colsample_bytree": 0.3,
    "verbose": -1,
}


def main(data: Path) -> None:
    examples = Problem("forecast", Baseline(south_floridas_panel(data))).examples()
    examples = examples.take(~np.isnan(examples.target))
    terms = np.unique(examples.term)[-3:].tolist()
    actual = examples.target[examples.term >= terms[0]]
    makers = {
        "GRU": NetworkModel,
        "LightGBM": lambda _: EstimatorModel(LGBMRegressor(**BOOSTING), NetworkModel.fit_rows),
    }
    for name, make in makers.items():
        error = root_mean_squared_error(actual, roll(make, ModelSettings(), examples, terms))
        print(f"{name:<34}RMSE {error:.4f} on {len(actual):,} classes", flush=True)
