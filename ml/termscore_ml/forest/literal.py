"""The recipe as published: scan all history, and grow a forest, for each query. The reference, and slow."""

from dataclasses import dataclass

import numpy as np

from termscore_ml.forest.base import Averaging, SimilarSamples, Voting, Weighting
from termscore_ml.methods.arrays import Floats
from termscore_ml.methods.grey_relation import projection, row_coefficients
from termscore_ml.panel import Ints


@dataclass(repr=False, eq=False)
class LiteralForest(SimilarSamples):
    n_similar: int = 2000
    n_estimators: int = 50
    weighting: Weighting = "entropy"
    rho: float = 0.5
    max_features: int | None = None
    max_depth: int | None = None
    min_samples_leaf: int = 1
    min_samples_split: int = 2
    min_impurity_decrease: float = 0.0
    random_state: int | None = None

    def similar_rows(self, query: Floats) -> Ints:
        """The history rows with the longest projections, ties by row order, in their original order."""
        closeness = row_coefficients(self.history_, query, image=self.image_, rho=self.rho)
        return np.sort(np.argsort(-projection(closeness, self.weights_), kind="stable")[: self.n_similar])

    def _learn(self, table: Floats, outcome: Floats) -> None:
        self.history_, self.outcome_ = table, outcome

    def _votes(self, queries: Floats) -> Floats:
        limits = {
            "min_samples_split": self.min_samples_split,
            "min_impurity_decrease": self.min_impurity_decrease,
        }
        votes = []
        for query in queries:
            rows = self.similar_rows(query)
            forest = self._grow(self.history_[rows], self.outcome_[rows], **limits)
            votes.append(self._consult(forest, query[None]))
        return np.vstack(votes)


class LiteralGreyForestRegressor(Averaging, LiteralForest):
    """The mean of the trees."""


class LiteralGreyForestClassifier(Voting, LiteralForest):
    """The class with the greatest summed leaf probability."""
