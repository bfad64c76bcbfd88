"""The parts of the production network."""

from torch import Tensor, nn

from termscore_ml.network.batch import Batch
from termscore_ml.network.composite import TRUNK_WIDTH, Encoded, Part, Reader


class Recurrent(nn.Module):
    """A recurrent layer over which padding passes without changing the state."""

    def __init__(self, inputs: int, width: int, cell: type[nn.RNN | nn.LSTM | nn.GRU] = nn.GRU) -> None:
        super().__init__()
        self.cell = cell(inputs, width, batch_first=True)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        states = self.cell(steps)[0]  # (B, L, H)
        last_real = (mask.cumsum(dim=1).long() - 1).clamp(min=0)
        return states.gather(1, last_real[..., None].expand_as(states)) * mask[:, :1, None]


class LastState(Reader):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return states[:, -1]


class Features(Reader):
    """The class's own columns, beside the sequence."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return batch.features


class Score(Part):
    """The overall score, learnt with its variance so that noisy classes count for less."""

    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.Linear(TRUNK_WIDTH, 3)
        # Training begins at the baseline.
        nn.init.zeros_(self.layer.weight)
        nn.init.zeros_(self.layer.bias)

    def loss(self, encoded: Encoded, batch: Batch) -> Tensor:
        correction, own, each_answer = self.layer(encoded.summary).unbind(dim=-1)
        variance = 0.01 + 0.5 * own.clamp(max=5).exp() + 5 * each_answer.clamp(max=5).exp() / batch.answers
        misfit = (batch.residual - correction / 2) ** 2 / variance + variance.log()
        # Halfway between likelihood and squared error: the likelihood alone neglects the hard classes.
        return (misfit * variance.detach().sqrt()).mean()

    def outputs(self, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
        return {"correction": self.layer(encoded.summary)[:, 0] / 2 * batch.unit}
