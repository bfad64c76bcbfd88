"""The fast grey forest behind the model protocol."""

import zipfile
from dataclasses import asdict
from typing import Any

import numpy as np

from termscore_ml.examples import Examples
from termscore_ml.forest.shared import GreyForestRegressor
from termscore_ml.methods.arrays import Floats
from termscore_ml.scaling import Scaler
from termscore_ml.settings import ModelSettings

MAX_ROWS = 60_000
TREE_ROWS = 5_000
TRUSTED = ["sklearn.tree._tree.Tree", "termscore_ml.forest.shared.GreyForestRegressor"]


class EstimatorModel:
    """Any scikit-learn regressor, fitted to the baseline's errors on the newest rows."""

    def __init__(self, estimator: Any, max_rows: int = MAX_ROWS) -> None:
        self.estimator, self.max_rows = estimator, max_rows

    def fit(self, examples: Examples) -> None:
        examples = examples.newest(self.max_rows)
        self.scaler = Scaler.fit(examples.features, examples.names, keep=1)
        self.estimator.fit(self.table(examples), examples.residual)

    def predict(self, examples: Examples) -> Floats:
        if not len(examples):
            return np.empty(0)
        return examples.corrected(self.estimator.predict(self.table(examples)))

    def table(self, examples: Examples) -> Floats:
        return self.scaler.apply(examples.features, examples.names)


class ForestModel(EstimatorModel):
    fit_rows = update_rows = MAX_ROWS

    def __init__(self, settings: ModelSettings) -> None:
        forest = GreyForestRegressor(n_estimators=12, min_samples_leaf=40, random_state=settings.seed)
        super().__init__(forest)

    def fit(self, examples: Examples) -> None:
        similar = min(len(examples), self.max_rows) * self.estimator.similar_share
        self.estimator.set_params(max_samples=TREE_ROWS / similar if similar > TREE_ROWS else None)
        super().fit(examples)

    def update(self, examples: Examples) -> None:
        self.fit(examples)

    def explain(self, examples: Examples) -> dict[str, Floats]:
        return {}

    def save(self) -> bytes:
        # Seconds to import, which a backtest need not pay.
        import skops.io

        parts = {"scaler": asdict(self.scaler), "estimator": self.estimator}
        return skops.io.dumps(parts, compression=zipfile.ZIP_DEFLATED)

    def load(self, saved: bytes) -> None:
        import skops.io

        parts = skops.io.loads(saved, trusted=TRUSTED)
        self.scaler, self.estimator = Scaler(**parts["scaler"]), parts["estimator"]
