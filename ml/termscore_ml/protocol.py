"""What every model does, for either task."""

from typing import Protocol

from termscore_ml.examples import Examples
from termscore_ml.methods.arrays import Floats


class Predictor(Protocol):
    def fit(self, examples: Examples) -> None:
        """Learn afresh from scored examples."""

    def predict(self, examples: Examples) -> Floats:
        """Each class's overall score, from 1 to 5, whatever else is in the batch."""


class Model(Predictor, Protocol):
    """A predictor that is kept from one term to the next."""

    fit_rows: int
    update_rows: int
    """How many of the newest examples it learns from, afresh and in an update."""

    def update(self, examples: Examples) -> None:
        """Catch up with `examples`: those already learnt, followed by newer terms."""

    def explain(self, examples: Examples) -> dict[str, Floats]:
        """Whatever the model says of each class beyond its score."""

    def save(self) -> bytes:
        """Never a pickle."""

    def load(self, saved: bytes) -> None: ...
