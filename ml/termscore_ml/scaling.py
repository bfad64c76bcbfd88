"""Named columns, standardised as they were in training."""

from dataclasses import dataclass

import numpy as np

from termscore_ml.methods.arrays import Floats

LIMIT = 5.0  # standard deviations
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Scaler:
    """Plain lists, so that it is saved as JSON."""

    names: list[str]
    centre: list[float]
    scale: list[float]
    low: list[float]
    high: list[float]

    @classmethod
    def fit(cls, table: Floats, names: list[str], keep: int = 0) -> "Scaler":
        """A column that never varies is dropped, unless it is among the first `keep`."""
        sample = np.ma.masked_invalid(table[:: len(table) // SAMPLE_ROWS + 1].astype(float))
        centre, scale = sample.mean(axis=0).filled(0), sample.std(axis=0).filled(0)
        varies = scale > 1e-6
        kept = varies | (np.arange(len(names)) < keep)
        scale = np.where(varies, scale, 1)
        # Nothing is extrapolated: years of experience, say, keep growing past anything seen in training.
        low, high = (
            np.clip((extreme.filled(0) - centre) / scale, -LIMIT, LIMIT)
            for extreme in (sample.min(axis=0), sample.max(axis=0))
        )
        return cls(*(np.asarray(field)[kept].tolist() for field in (names, centre, scale, low, high)))

    def select(self, table: Floats, names: list[str]) -> Floats:
        """The columns known in training, in their order then. One that has since gone is NaN."""
        places = {name: place for place, name in enumerate(names)}
        found = np.array([places.get(name, -1) for name in self.names], int)
        selected = table.take(found, axis=1).astype(np.float32, copy=False)
        selected[:, found < 0] = np.nan
        return selected

    def apply(self, table: Floats, names: list[str]) -> Floats:
        """A missing value becomes 0, the training mean."""
        centre, scale, low, high = np.array([self.centre, self.scale, self.low, self.high], np.float32)
        scaled = self.select(table, names)
        scaled -= centre
        scaled /= scale
        np.clip(scaled, low, high, out=scaled)
        scaled[np.isnan(scaled)] = 0
        return scaled
