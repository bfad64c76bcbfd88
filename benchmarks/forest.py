"""The grey forest on South Florida's last term, beside the literal recipe and a plain forest."""

from pathlib import Path

import numpy as np
from sklearn.metrics import root_mean_squared_error

from benchmarks.harness import south_floridas_panel, timed
from termscore_ml.backtest.contenders import plain_forest
from termscore_ml.baseline import Baseline
from termscore_ml.examples import Problem
from termscore_ml.forest.literal import LiteralGreyForestRegressor
from termscore_ml.forest.model import EstimatorModel, ForestModel
from termscore_ml.schedule import TASKS
from termscore_ml.settings import ModelSettings

SAMPLE = 60


def main(data: Path) -> None:
    baseline = Baseline(south_floridas_panel(data))
    for task in TASKS:
        examples = Problem(task, baseline).examples()
        last = int(examples.term.max())
        known, asked = (
            examples.scored_before(last),
            examples.take((examples.term == last) & ~np.isnan(examples.target)),
        )
        sample = np.random.default_rng(0).choice(len(asked), SAMPLE, replace=False)
        contenders = {
            "grey forest": (ForestModel(ModelSettings()), asked),
            "plain forest": (plain_forest(ModelSettings()), asked),
            "literal, from a sample": (
                EstimatorModel(LiteralGreyForestRegressor(random_state=0)),
                asked.take(sample),
            ),
        }
        for name, (model, rows) in contenders.items():
            _, fitting = timed(lambda model=model, known=known: model.fit(known))
            predicted, predicting = timed(lambda model=model, rows=rows: model.predict(rows))
            seconds = fitting + predicting * len(asked) / len(rows)
            error = f"RMSE {root_mean_squared_error(rows.target, predicted):.4f}" if rows is asked else ""
            print(f"{task}, {name:<24}{seconds:8.1f} s for {len(asked):,} classes  {error}", flush=True)
