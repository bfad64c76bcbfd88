"""The auxiliary-classifier GAN that the paper proposes as future work: more training rows for the rare grades."""

from collections.abc import Callable
from typing import Any

import pytorch_lightning as lightning
import torch
from torch import Tensor, nn

from termscore_ml.network.batch import Batch
from termscore_ml.network.heads import grade_places
from termscore_ml.network.training import Shuffled, run
from termscore_ml.panel import GRADE_CUTS, HIGHEST, LOWEST, POINTS

NOISE, WIDTH, EPOCHS = 16, 96, 4

Augmenter = Callable[[Batch, int], Batch]
"""Given the real training rows and a count, that many more."""


def _stack(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, WIDTH),
        nn.LeakyReLU(),
        nn.Linear(WIDTH, WIDTH),
        nn.LeakyReLU(),
        nn.Linear(WIDTH, outputs),
    )


class AuxiliaryClassifierGan(lightning.LightningModule):
    def __init__(self, rows: Tensor, grades: Tensor) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.rows, self.grades = rows, grades
        self.generator = _stack(NOISE + len(POINTS), rows.shape[1])
        self.discriminator = _stack(rows.shape[1], 1 + len(POINTS))  # real or not, then the grade

    def forward(self, grades: Tensor) -> Tensor:
        noise = torch.randn(len(grades), NOISE, device=grades.device)
        return self.generator(torch.cat([noise, nn.functional.one_hot(grades, len(POINTS))], dim=-1))

    def training_step(self, chosen: Tensor) -> None:
        generating, discriminating = self.optimizers()  # type: ignore[attr-defined]
        real, grades = self.rows[chosen], self.grades[chosen]
        fake = self(grades)
        self._descend(discriminating, self._loss(real, grades, 1) + self._loss(fake.detach(), grades, 0))
        self._descend(generating, self._loss(fake, grades, 1))

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return [
            torch.optim.Adam(half.parameters(), 1e-3, (0.5, 0.999))
            for half in (self.generator, self.discriminator)
        ]

    def _loss(self, rows: Tensor, grades: Tensor, is_real: int) -> Tensor:
        said = self.discriminator(rows)
        source = nn.functional.binary_cross_entropy_with_logits(
            said[:, 0], torch.full_like(said[:, 0], is_real)
        )
        return source + nn.functional.cross_entropy(said[:, 1:], grades)

    def _descend(self, optimizer: Any, loss: Tensor) -> None:
        optimizer.zero_grad()
        self.manual_backward(loss)
        optimizer.step()


def oversampled(real: Batch, count: int) -> Batch:
    """Copies of real rows, each grade about as often as the next: what the GAN has to beat."""
    grades = grade_places(real.levels[:, 0])
    return real.take(torch.multinomial(1 / grades.bincount()[grades], count, replacement=True))


def synthesised(real: Batch, count: int) -> Batch:
    """Generated features, sequences and scores. Which terms exist, and their ages, follow a real row's."""
    rows = torch.cat(
        [real.features, real.steps.flatten(1), real.residual[:, None], real.baseline[:, None] - 4], dim=-1
    )
    gan = AuxiliaryClassifierGan(rows, grade_places(real.levels[:, 0]))
    run(gan, Shuffled(len(rows), EPOCHS), rows.device)
    frames = oversampled(real, count)
    grades = grade_places(frames.levels[:, 0])
    with torch.no_grad():
        made = gan(grades).clamp(rows.amin(dim=0), rows.amax(dim=0))
    features, steps, residual, baseline = made.split(
        [real.features.shape[1], real.steps[0].numel(), 1, 1], dim=-1
    )
    baseline = baseline[:, 0] + 4
    edges = rows.new_tensor([LOWEST, *GRADE_CUTS, HIGHEST])
    levels = torch.full_like(frames.levels, torch.nan)
    # A score on a cut would belong to the grade above.
    levels[:, 0] = (baseline + residual[:, 0] * real.unit).clamp(edges[grades], edges[grades + 1] - 1e-3)
    steps = steps.reshape(frames.steps.shape) * frames.mask[..., None]
    return frames._replace(features=features, steps=steps, baseline=baseline, levels=levels)
