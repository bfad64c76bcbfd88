"""The frame that every network shares: encoder, readers, trunk, heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from termscore_ml.network.batch import Batch

TRUNK_WIDTH = 32


class Encoded(NamedTuple):
    states: Tensor  # (B, L, H): one for each stage, which is a term
    summary: Tensor  # (B, TRUNK_WIDTH)


class Part(nn.Module):
    """Something that may add to the loss, and offer outputs of its own."""

    def loss(self, encoded: Encoded, batch: Batch) -> Tensor | float:
        return 0.0

    def outputs(self, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
        return {}


class Reader(Part):
    """Turns the states (B, L, H) and the batch into (B, width) for the trunk."""

    width: int


class Network(nn.Module):
    def __init__(self, encoder: nn.Module, readers: dict[str, Reader], heads: dict[str, Part]) -> None:
        super().__init__()
        self.encoder = encoder
        self.readers, self.heads = nn.ModuleDict(readers), nn.ModuleDict(heads)
        self.parts = [*readers.values(), *heads.values()]
        self.trunk = nn.Sequential(
            nn.Linear(sum(reader.width for reader in readers.values()), 2 * TRUNK_WIDTH),
            nn.SiLU(),
            nn.Linear(2 * TRUNK_WIDTH, TRUNK_WIDTH),
            nn.SiLU(),
        )

    def encode(self, batch: Batch) -> Encoded:
        states = self.encoder(batch.steps, batch.mask)
        read = torch.cat([reader(states, batch) for reader in self.readers.values()], dim=-1)
        return Encoded(states, self.trunk(read))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        encoded = self.encode(batch)
        return {name: value for part in self.parts for name, value in part.outputs(encoded, batch).items()}

    def loss(self, batch: Batch) -> Tensor:
        encoded = self.encode(batch)
        return torch.as_tensor(sum(part.loss(encoded, batch) for part in self.parts))


def known_error(predicted: Tensor, actual: Tensor) -> Tensor:
    """The mean Huber loss over the labels that exist; 0 if none does."""
    is_known = ~actual.isnan()
    errors = nn.functional.huber_loss(predicted, actual.nan_to_num(), reduction="none")
    return (errors * is_known).sum() / is_known.sum().clamp(min=1)
