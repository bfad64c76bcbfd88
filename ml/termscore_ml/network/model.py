"""A network behind the model protocol."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import numpy as np
import safetensors.torch
import torch

from termscore_ml.examples import Examples
from termscore_ml.features.sequences import LEVELS
from termscore_ml.methods.arrays import Floats
from termscore_ml.network.batch import RELATIVE_COLUMNS, Batch, Shape, as_batch
from termscore_ml.network.recipes import RECIPES, Recipe
from termscore_ml.network.synthesis import Augmenter, synthesised
from termscore_ml.network.training import train
from termscore_ml.scaling import Scaler
from termscore_ml.settings import ModelSettings

PREDICTION_ROWS = 8192
EPOCHS, RATE, SLOW_RATE = 3, 4e-3, 1e-3
ABOUT = "about"


def resolve_device(name: str) -> torch.device:
    return torch.device(name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu")


class NetworkModel:
    fit_rows, update_rows = 140_000, 50_000

    def __init__(
        self, settings: ModelSettings, recipe: Recipe | None = None, augment: Augmenter = synthesised
    ) -> None:
        self.settings, self.augment = settings, augment
        self.recipe = recipe or RECIPES[settings.network]
        self.device = resolve_device(settings.device)

    def fit(self, examples: Examples) -> None:
        examples = examples.newest(self.fit_rows)
        history = examples.history
        # The table of steps runs on past these examples: only the steps that they see may set the scale.
        seen = history.steps[np.unique(history.window[history.window >= 0])]
        blank = np.full((1, len(history.names)), np.nan)
        self.features = Scaler.fit(examples.features, examples.names, keep=1)
        self.steps = Scaler.fit(seen if len(seen) else blank, history.names, keep=len(LEVELS))
        self.unit = max(float(np.sqrt(np.mean(examples.residual**2))), 0.01)
        with self._seeded():
            self._build()
            train(self.network, self._training_data(examples), EPOCHS, RATE)

    def update(self, examples: Examples) -> None:
        with self._seeded():
            train(self.network, self._training_data(examples.newest(self.update_rows)), 1, SLOW_RATE)

    def predict(self, examples: Examples) -> Floats:
        return examples.corrected(self.outputs(examples)["correction"])

    def explain(self, examples: Examples) -> dict[str, Floats]:
        return {name: values for name, values in self.outputs(examples).items() if name != "correction"}

    def outputs(self, examples: Examples) -> dict[str, Floats]:
        """All that the network's parts have to say of each class."""
        data = self.batch(examples)
        starts = range(0, max(len(examples), 1), PREDICTION_ROWS)
        with torch.inference_mode():
            pieces = [
                self.network.eval()(data.take(slice(start, start + PREDICTION_ROWS))) for start in starts
            ]
        return {name: torch.cat([piece[name] for piece in pieces]).cpu().numpy() for name in pieces[0]}

    def save(self) -> bytes:
        about = {"features": asdict(self.features), "steps": asdict(self.steps), "unit": self.unit}
        tensors = {name: weights.cpu().clone() for name, weights in self.network.state_dict().items()}
        # As a tensor, since safetensors reads its own metadata only from files.
        tensors[ABOUT] = torch.frombuffer(bytearray(json.dumps(about).encode()), dtype=torch.uint8)
        return safetensors.torch.save(tensors)

    def load(self, saved: bytes) -> None:
        tensors = safetensors.torch.load(saved)
        about = json.loads(tensors.pop(ABOUT).numpy().tobytes())
        self.features, self.steps, self.unit = (
            Scaler(**about["features"]),
            Scaler(**about["steps"]),
            about["unit"],
        )
        with self._seeded():
            self._build()
        self.network.load_state_dict(tensors)

    def batch(self, examples: Examples) -> Batch:
        return as_batch(examples, self.features, self.steps, self.unit, self.device)

    def _training_data(self, examples: Examples) -> Batch:
        real, more = self.batch(examples), round(self.settings.synthetic_share * len(examples))
        return real.joined(self.augment(real, more)) if more else real

    def _build(self) -> None:
        shape = Shape(len(self.features.names), len(self.steps.names) + RELATIVE_COLUMNS)
        self.network = self.recipe(shape).to(self.device)

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        """The run's seed, leaving the caller's random state as it was."""
        with torch.random.fork_rng(devices=[self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(self.settings.seed)
            yield
