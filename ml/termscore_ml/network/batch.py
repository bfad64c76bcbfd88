"""Examples as tensors that stay on the device, and the batches sliced from them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from termscore_ml.examples import Examples
from termscore_ml.features.sequences import LEVELS
from termscore_ml.scaling import Scaler

RELATIVE_COLUMNS = 3  # a step's age, its season against the class's, and whether it had the same course


class Shape(NamedTuple):
    features: int
    step_columns: int


class Batch(NamedTuple):
    """B classes, L terms of history. Everything from `levels` on is a label, NaN when unknown."""

    features: Tensor  # (B, features)
    steps: Tensor  # (B, L, step columns), zero under padding; LEVELS come first
    mask: Tensor  # (B, L): 1 for a real term, and the real terms come first
    past_levels: Tensor  # (B, L, LEVELS) on the 1-5 scale, NaN where absent
    age: Tensor  # (B, L) in years
    baseline: Tensor  # (B,)
    unit: Tensor  # (): the typical size of the baseline's error, in which corrections are made
    levels: Tensor  # (B, LEVELS)
    answers: Tensor  # (B,)

    @property
    def residual(self) -> Tensor:
        return (self.levels[:, 0] - self.baseline) / self.unit

    def take(self, rows: Tensor | slice) -> "Batch":
        def taken(field: Tensor) -> Tensor:
            # Several times as fast as indexing by a tensor.
            return field[rows] if isinstance(rows, slice) else field.index_select(0, rows.to(field.device))

        return Batch(*(taken(field) if field.ndim else field for field in self))

    def joined(self, other: "Batch") -> "Batch":
        return Batch(
            *(torch.cat(pair) if pair[0].ndim else pair[0] for pair in zip(self, other, strict=True))
        )


def as_batch(examples: Examples, features: Scaler, steps: Scaler, unit: float, device: torch.device) -> Batch:
    def placed(values: np.ndarray | float) -> Tensor:
        return torch.as_tensor(np.asarray(values, np.float32), device=device)

    history = examples.history
    # Padding is -1 in a window, and so points at this last, empty step.
    table = np.vstack([history.steps, np.full(len(history.names), np.nan, np.float32)])
    window, mask = torch.tensor(history.window, device=device), placed(history.window >= 0)
    relative = np.stack([np.log1p(history.age), np.cos(2 * np.pi * history.age), history.has_course], axis=-1)
    return Batch(
        placed(features.apply(examples.features, examples.names)),
        torch.cat(
            [placed(steps.apply(table, history.names))[window], placed(relative) * mask[..., None]], dim=-1
        ),
        mask,
        placed(table[:, : len(LEVELS)])[window],
        placed(history.age.copy()),
        placed(examples.baseline),
        placed(unit),
        placed(examples.levels),
        placed(examples.answers),
    )
