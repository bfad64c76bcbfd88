"""The fast grey forest: similar queries share a forest.

A few anchors, spread over the history, each stand in for the queries around them. An anchor's similar samples
are picked by grey projection and grow one forest. A query takes the vote of the anchors on which it projects
furthest. The anchors depend on the history alone, so no query's answer depends on another's.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge

from termscore_ml.forest.base import Averaging, SimilarSamples, Voting, Weighting
from termscore_ml.methods.arrays import Floats
from termscore_ml.methods.grey_relation import coefficients, fit_image, projection, varying_columns

# The projection squares the weights, so the heaviest few columns settle it.
COMPARED_COLUMNS = 12
ROWS_FOR_EACH_ANCHOR = 2000


@dataclass(repr=False, eq=False)
class SharedForest(SimilarSamples):
    n_anchors: int = 6
    n_voting: int = 3
    similar_share: float = 0.5
    n_estimators: int = 20
    weighting: Weighting = "relevance"
    rho: float = 0.5
    max_features: int | None = None
    max_depth: int | None = None
    min_samples_leaf: int = 1
    max_samples: float | None = None
    random_state: int | None = None

    def _learn(self, table: Floats, outcome: Floats) -> None:
        heaviest = np.argsort(-self.weights_, kind="stable")[:COMPARED_COLUMNS]
        self.compared_ = heaviest[varying_columns(table[:, heaviest])]
        anchors = min(self.n_anchors, len(table) // ROWS_FOR_EACH_ANCHOR) if len(self.compared_) else 0
        if anchors < 2:
            # Too little history to divide: all of it is similar enough.
            self.forests_ = [self._grow(table, outcome, max_samples=self.max_samples)]
            return
        image = fit_image(table[:, self.compared_], self.image_)
        self.offset_, self.divisor_ = image
        places, weights = self._placed(table), self.weights_[self.compared_]
        self.anchors_ = _spread_over(places, weights, anchors, self.random_state)
        self.forests_ = []
        for anchor in self.anchors_:
            lengths = projection(coefficients(np.abs(places - anchor), self.rho), weights)
            rows = np.sort(
                np.argsort(-lengths, kind="stable")[: max(int(self.similar_share * len(table)), 1)]
            )
            self.forests_.append(self._grow(table[rows], outcome[rows], max_samples=self.max_samples))

    def _votes(self, queries: Floats) -> Floats:
        if len(self.forests_) == 1:
            return self._consult(self.forests_[0], queries)
        distances = np.abs(self._placed(queries)[:, None] - self.anchors_)  # (queries, anchors, columns)
        lengths = projection(coefficients(distances, self.rho), self.weights_[self.compared_])
        voters = np.argsort(-lengths, axis=1, kind="stable")[:, : self.n_voting]
        total = np.zeros((len(queries), len(getattr(self, "classes_", [0]))))
        for anchor in np.unique(voters):
            asks = (voters == anchor).any(axis=1)
            total[asks] += self._consult(self.forests_[anchor], queries[asks])
        return total / voters.shape[1]

    def _placed(self, table: Floats) -> Floats:
        return (table[:, self.compared_] - self.offset_) / self.divisor_


@dataclass(repr=False, eq=False)
class GreyForestRegressor(Averaging, SharedForest):
    """With `fit_trend`, a ridge regression on all history takes the straight-line part, which trees fit
    poorly, and the forests learn what it leaves.
    """

    fit_trend: bool = True
    trend_penalty: float = 300.0

    def _learn(self, table: Floats, outcome: Floats) -> None:
        self.slopes_, self.intercept_ = np.zeros(table.shape[1]), 0.0
        if self.fit_trend and len(table) > 2:
            scale = np.where(varying_columns(table), table.std(axis=0, dtype=float), np.inf)
            ridge = Ridge(self.trend_penalty, copy_X=False).fit(table / scale, outcome)
            self.slopes_, self.intercept_ = ridge.coef_ / scale, float(ridge.intercept_)
        super()._learn(table, outcome - self._trend(table))

    def _votes(self, queries: Floats) -> Floats:
        return self._trend(queries)[:, None] + super()._votes(queries)

    def _trend(self, table: Floats) -> Floats:
        return table @ self.slopes_ + self.intercept_


class GreyForestClassifier(Voting, SharedForest):
    """The class with the greatest summed leaf probability."""


def _spread_over(places: Floats, weights: Floats, count: int, seed: int | None) -> Floats:
    """k-means centres, with each column stretched by its weight."""
    stretch = np.maximum(weights, 1e-12)
    sample = places[:: len(places) // 10_000 + 1] * stretch
    return KMeans(count, n_init=1, random_state=seed).fit(sample).cluster_centers_ / stretch
