"""A term's retraining and forecast of South Florida's last term, beside neuralforecast's GRU."""

import logging
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from neuralforecast import NeuralForecast
from neuralforecast.models import GRU
from sklearn.metrics import root_mean_squared_error

from benchmarks.harness import south_floridas_panel, timed
from termscore_ml.baseline import Baseline
from termscore_ml.examples import Problem
from termscore_ml.methods.arrays import Floats
from termscore_ml.network.model import NetworkModel
from termscore_ml.panel import Panel
from termscore_ml.settings import ModelSettings

PEERS = {"by default": {}, "one layer of 64": {"encoder_n_layers": 1, "encoder_hidden_size": 64}}


def peer(panel: Panel, is_judged: np.ndarray, options: dict) -> Floats:
    """On each teacher's series of term means. A teacher who has none gets the campus's recent mean."""
    classes = pd.DataFrame({"unique_id": panel.teacher, "term": panel.term, "n": panel.answers})
    past = classes.assign(points=panel.overall * panel.answers)[panel.is_scored & ~is_judged]
    series = past.groupby(["unique_id", "term"], as_index=False).sum()
    series = series.assign(y=series.points / series.n, ds=series.groupby("unique_id").cumcount())
    quiet = {"enable_progress_bar": False, "logger": False, "enable_model_summary": False}
    forecaster = NeuralForecast(
        [GRU(h=1, input_size=8, start_padding_enabled=True, **options, **quiet)], freq=1
    )
    forecaster.fit(series[["unique_id", "ds", "y"]])
    predicted = forecaster.predict().set_index("unique_id").GRU.reindex(panel.teacher[is_judged])
    return predicted.fillna(series.y[series.term > series.term.max() - 3].mean()).to_numpy()


def ours(panel: Panel, term: int, stored: bytes | None) -> tuple[Floats, NetworkModel]:
    examples, model = Problem("forecast", Baseline(panel)).examples(), NetworkModel(ModelSettings())
    if stored:
        model.load(stored)
    (model.update if stored else model.fit)(examples.scored_before(term))
    return model.predict(examples.take((examples.term == term) & ~np.isnan(examples.target))), model


def main(data: Path) -> None:
    logging.disable(logging.INFO)
    panel = south_floridas_panel(data)
    last = int(panel.term.max())
    is_judged = panel.is_scored & (panel.term == last)
    stored = ours(panel, last - 1, None)[1].save()
    contenders = {
        "termscore, updating": lambda: ours(panel, last, stored)[0],
        "termscore, afresh": lambda: ours(panel, last, None)[0],
    } | {
        f"neuralforecast, {name}": lambda options=options: peer(panel, is_judged, options)
        for name, options in PEERS.items()
    }
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, work in contenders.items():
            predicted, seconds = timed(work)
            error = root_mean_squared_error(panel.overall[is_judged], predicted)
            print(f"{name:<34}{seconds:7.1f} s  RMSE {error:.4f} on {is_judged.sum():,} classes", flush=True)
