"""The paper's further heads: the grade, each stage, the final reading, and the two parts of the teaching."""

import torch
from torch import Tensor, nn

from termscore_ml.network.batch import Batch
from termscore_ml.network.composite import TRUNK_WIDTH, Encoded, Part, Reader, known_error
from termscore_ml.panel import GRADE_CUTS, HIGHEST, LOWEST, PARTS, POINTS

SHARE_OF_LOSS = 0.2


def grade_places(scores: Tensor) -> Tensor:
    """From 0 to 4. A tie goes up."""
    return torch.bucketize(scores.nan_to_num() + 1e-5, scores.new_tensor(GRADE_CUTS))


def _surprise(logits: Tensor, scores: Tensor) -> Tensor:
    """The mean cross-entropy of the scores' grades, over the scores that exist."""
    is_known = ~scores.isnan()
    losses = -logits.log_softmax(dim=-1).gather(-1, grade_places(scores)[..., None])[..., 0]
    return (losses * is_known).sum() / is_known.sum().clamp(min=1)


class Grades(Part):
    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.Linear(TRUNK_WIDTH, len(POINTS))

    def logits(self, encoded: Encoded, batch: Batch) -> Tensor:
        # It begins from a bell around the baseline, as wide as the baseline's errors.
        distances = (batch.baseline.new_tensor(POINTS) - batch.baseline[:, None]) / batch.unit
        return self.layer(encoded.summary) - distances.square().clamp(max=24) / 2

    def loss(self, encoded: Encoded, batch: Batch) -> Tensor:
        return SHARE_OF_LOSS * _surprise(self.logits(encoded, batch), batch.levels[:, 0])

    def outputs(self, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
        return {"grade_probabilities": self.logits(encoded, batch).softmax(dim=-1)}


class Stages(Part):
    """After each past term, the next one's grade: the paper's factorisation of the sequence."""

    def __init__(self, states: int) -> None:
        super().__init__()
        self.layer = nn.Linear(states, len(POINTS))

    def loss(self, encoded: Encoded, batch: Batch) -> Tensor:
        return SHARE_OF_LOSS * _surprise(self.layer(encoded.states[:, :-1]), batch.past_levels[:, 1:, 0])

    def outputs(self, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
        expected = self.layer(encoded.states).softmax(dim=-1) @ batch.baseline.new_tensor(POINTS)
        return {"stage_grades": expected.where(batch.mask > 0, torch.nan)}


class Final(Reader):
    """Reads every stored stage, and not the last alone."""

    def __init__(self, states: int) -> None:
        super().__init__()
        self.width, self.attend = states, nn.Linear(states, 1)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        scores = self.attend(states).masked_fill(batch.mask[..., None] == 0, -1e9)
        return (scores.softmax(dim=1) * states).sum(dim=1)


class TeachingParts(Part):
    """A head for the classroom items and one for the extracurricular ones, each shown its own part's past."""

    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.ModuleList(nn.Linear(TRUNK_WIDTH + 1, 1) for _ in PARTS)

    def scores(self, encoded: Encoded, batch: Batch) -> Tensor:
        habits = (
            (batch.past_levels[..., -len(PARTS) :] - batch.past_levels[..., :1]).nanmean(dim=1).nan_to_num()
        )
        gaps = [
            head(torch.cat([encoded.summary, habits[:, [place]]], dim=-1))
            for place, head in enumerate(self.heads)
        ]
        return batch.baseline[:, None] + torch.cat(gaps, dim=-1) * batch.unit  # (B, parts)

    def loss(self, encoded: Encoded, batch: Batch) -> Tensor:
        actual = batch.levels[:, -len(PARTS) :]
        return SHARE_OF_LOSS * known_error(self.scores(encoded, batch) / batch.unit, actual / batch.unit)

    def outputs(self, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
        is_rated = ~batch.past_levels[..., -len(PARTS) :].isnan().all(dim=1)
        scores = self.scores(encoded, batch).clamp(LOWEST, HIGHEST).where(is_rated, torch.nan)
        return dict(zip(PARTS, scores.unbind(dim=-1), strict=True))
