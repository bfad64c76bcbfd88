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


class Tensors:
    def __init__(
        self, examples: Examples, features: Scaler, steps: Scaler, unit: float, device: torch.device
    ) -> None:
        def placed(values: np.ndarray | float) -> Tensor:
            return torch.as_tensor(np.asarray(values, np.float32), device=device)

        history = examples.history
        # Padding is -1 in a window, and so points at this last, empty step.
        table = np.vstack([history.steps, np.full(len(history.names), np.nan, np.float32)])
        self.steps = placed(steps.apply(table, history.names))
        self.past_levels = placed(table[:, : len(LEVELS)])
        self.window = torch.as_tensor(history.window, device=device)
        self.mask = placed(history.window >= 0)
        self.age = placed(history.age)
        relative = np.log1p(history.age), np.cos(2 * np.pi * history.age), history.has_course
        self.relative = placed(np.stack(relative, axis=-1)) * self.mask[..., None]
        self.features = placed(features.apply(examples.features, examples.names))
        self.baseline, self.unit = placed(examples.baseline), placed(unit)
        self.levels, self.answers = placed(examples.levels), placed(examples.answers)

    def __len__(self) -> int:
        return len(self.baseline)

    def __getitem__(self, rows: Tensor | slice) -> Batch:
        window = self.window[rows]
        return Batch(
            self.features[rows],
            torch.cat([self.steps[window], self.relative[rows]], dim=-1),
            self.mask[rows],
            self.past_levels[window],
            self.age[rows],
            self.baseline[rows],
            self.unit,
            self.levels[rows],
            self.answers[rows],
        )
