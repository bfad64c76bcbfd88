"""What the literal and the fast forest share: input checks, gap filling, column weights, voting."""

import math
import warnings
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from termscore_ml.methods.arrays import Floats, ratio
from termscore_ml.methods.grey_relation import ImageKind, entropy_weights, relation_weights

Weighting = Literal["entropy", "relation", "relevance"]
WEIGHING_ROWS = 10_000


def mtry(columns: int) -> int:
    """How many columns each split may choose from."""
    return max(1, int(math.log2(columns + 1)))


def column_weights(table: Floats, outcome: Floats, weighting: Weighting, image: ImageKind) -> Floats:
    """`entropy` looks at spread alone, `relation` at the grey degree with the outcome, and `relevance` at
    the correlation with it, tempered by entropy. The first two are the paper's.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "no column tells the rows apart")
        if weighting == "relation":
            return relation_weights(table, outcome, image="minmax" if outcome.min() <= 0 else image)
        spread = entropy_weights(table)
    if weighting == "entropy":
        return spread
    if weighting != "relevance":
        raise ValueError(f"unknown weighting {weighting!r}: use entropy, relation or relevance")
    covariance = (outcome - outcome.mean()) @ (table - table.mean(axis=0))
    weights = np.abs(np.nan_to_num(ratio(covariance, table.std(axis=0)))) * spread**0.25
    return weights / weights.sum() if weights.any() else spread


class SimilarSamples(BaseEstimator):
    """Subclasses grow forests in `_learn`, and give a row of votes for each query in `_votes`."""

    weighting: Weighting
    n_estimators: int
    max_features: int | None
    max_depth: int | None
    min_samples_leaf: int
    random_state: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, table: Floats, outcome: np.ndarray) -> Self:
        stride = len(table) // WEIGHING_ROWS + 1
        self.medians_ = np.ma.median(np.ma.masked_invalid(table[::stride]), axis=0).filled(0)
        table = self._filled(table)
        # The mean image is meaningless for a column of mixed signs.
        self.image_: ImageKind = "mean" if (table > 0).all() else "minmax"
        sample = table[::stride].astype(float), outcome[::stride].astype(float)
        self.weights_ = column_weights(*sample, self.weighting, self.image_)
        self._learn(table, outcome)
        return self

    def _checked(self, *data: ArrayLike | None, **options: Any) -> Any:
        return validate_data(self, *data, ensure_all_finite="allow-nan", dtype=np.float32, **options)

    def _filled(self, table: Floats) -> Floats:
        return np.where(np.isnan(table), self.medians_, table).astype(np.float32)

    def _ask(self, queries: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._votes(self._filled(self._checked(queries, reset=False)))

    def _grow(self, table: Floats, outcome: Floats, **options: Any) -> Any:
        kind = RandomForestClassifier if isinstance(self, Voting) else RandomForestRegressor
        return kind(
            n_estimators=self.n_estimators,
            max_features=self.max_features or mtry(table.shape[1]),
            max_depth=self.max_depth,
            random_state=self.random_state,
            **{"min_samples_leaf": self.min_samples_leaf, **options},
        ).fit(table, outcome)

    def _consult(self, forest: Any, queries: Floats) -> Floats:
        """(queries, 1) for a regressor, (queries, classes) for a classifier."""
        if not isinstance(self, Voting):
            return forest.predict(queries)[:, None]
        votes = np.zeros((len(queries), len(self.classes_)))
        votes[:, forest.classes_] = forest.predict_proba(queries)
        return votes

    def _learn(self, table: Floats, outcome: Floats) -> None:
        raise NotImplementedError

    def _votes(self, queries: Floats) -> Floats:
        raise NotImplementedError


class Averaging(RegressorMixin, SimilarSamples):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, outcome = self._checked(X, y, y_numeric=True)
        return self._fit(table, outcome.astype(float))

    def predict(self, X: ArrayLike) -> Floats:
        return self._ask(X)[:, 0]


class Voting(ClassifierMixin, SimilarSamples):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, labels = self._checked(X, y)
        check_classification_targets(labels)
        self.classes_, outcome = np.unique(labels, return_inverse=True)
        return self._fit(table, outcome)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._ask(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self._ask(X).argmax(axis=1)
        return self.classes_[likeliest]
