"""The paper's two GRU layers: the first weighs the inputs, the second gives a mask for each dimension."""

import torch
from torch import Tensor, nn

from termscore_ml.network.batch import Batch
from termscore_ml.network.composite import Encoded, Reader, known_error
from termscore_ml.network.core import Recurrent
from termscore_ml.panel import DIMENSIONS, HIGHEST, LOWEST

MASK_THRESHOLD = 0.5
SHARE_OF_LOSS = 0.3


class TwoLayers(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.scan, self.weigh = Recurrent(inputs, width), nn.Linear(width, inputs)
        self.read = Recurrent(inputs + width, width)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        scanned = self.scan(steps, mask)  # (B, L, H)
        weighted = 2 * self.weigh(scanned).sigmoid() * steps
        return self.read(torch.cat([weighted, scanned], dim=-1), mask)


class DimensionMasks(Reader):
    """Each dimension looks at the past terms through its own mask, and has its own decoder.

    That gives the feedback by dimension. A mask shows where the network looked, not what caused a score.
    """

    def __init__(self, states: int) -> None:
        super().__init__()
        self.width = len(DIMENSIONS)
        self.gates = nn.Linear(states, self.width)
        self.decoders = nn.Parameter(torch.zeros(self.width, states + 1))
        self.offsets = nn.Parameter(torch.zeros(self.width))

    def masks(self, states: Tensor, batch: Batch) -> Tensor:
        return self.gates(states).sigmoid() * batch.mask[..., None]  # (B, L, dimensions)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        """Each dimension's expected score, less the baseline's overall: (B, dimensions)."""
        masks = self.masks(states, batch)
        shares = masks / (masks.sum(dim=1, keepdim=True) + 0.1)
        gaps = (batch.past_levels[..., 1 : 1 + self.width] - batch.baseline[:, None, None]).nan_to_num()
        seen = torch.cat([shares.mT @ states, (shares * gaps).sum(dim=1)[..., None]], dim=-1)
        return (seen * self.decoders).sum(dim=-1) + self.offsets

    def loss(self, encoded: Encoded, batch: Batch) -> Tensor:
        actual = batch.levels[:, 1 : 1 + self.width] - batch.baseline[:, None]
        return SHARE_OF_LOSS * known_error(self(encoded.states, batch) / batch.unit, actual / batch.unit)

    def outputs(self, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
        scores = (batch.baseline[:, None] + self(encoded.states, batch)).clamp(LOWEST, HIGHEST)
        is_rated = ~batch.past_levels[..., 1 : 1 + self.width].isnan().all(dim=1)
        scores = scores.where(is_rated, torch.nan)
        masks = (self.masks(encoded.states, batch) > MASK_THRESHOLD).float()
        return {f"feedback_{name}": scores[:, place] for place, name in enumerate(DIMENSIONS)} | {
            f"mask_{name}": masks[..., place] for place, name in enumerate(DIMENSIONS)
        }
