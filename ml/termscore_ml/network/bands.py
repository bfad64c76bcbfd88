"""Score bands under the GIoU loss, refined at three thresholds, and their match with each grade.

GIoU is no proper scoring rule, so a band has no set coverage. It is never published as an interval.
"""

import torch
from torch import Tensor, nn

from termscore_ml.network.batch import Batch
from termscore_ml.network.composite import TRUNK_WIDTH, Encoded, Part
from termscore_ml.panel import GRADE_CUTS, HIGHEST, LOWEST

THRESHOLDS = (0.5, 0.6, 0.7)
TARGET_HALF_WIDTH = 0.3
SHARE_OF_LOSS = 0.3


def _overlap_and_hull(one: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
    """Bands are (..., 2): low, high. The overlap is negative across a gap."""
    inner, outer = torch.maximum(one, other), torch.minimum(one, other)
    return outer[..., 1] - inner[..., 0], inner[..., 1] - outer[..., 0]


def giou(one: Tensor, other: Tensor) -> Tensor:
    overlap, hull = _overlap_and_hull(one, other)
    return torch.where(hull > 0, overlap / hull.clamp(min=1e-12), 1.0)


def iou(one: Tensor, other: Tensor) -> Tensor:
    return giou(one, other).clamp(min=0)


class Bands(Part):
    def __init__(self, thresholds: tuple[float, ...] = THRESHOLDS) -> None:
        super().__init__()
        self.thresholds = thresholds
        # Each head moves the band that it is given: its centre, and its half-width before the softplus.
        self.heads = nn.ModuleList(nn.Linear(TRUNK_WIDTH + 2, 2) for _ in range(1 + len(thresholds)))
        for weights in self.heads.parameters():
            nn.init.zeros_(weights)

    def bands(self, encoded: Encoded, batch: Batch) -> list[Tensor]:
        shape, bands = encoded.summary.new_zeros(len(batch.baseline), 2), []
        for head in self.heads:
            shape = shape.detach() + head(torch.cat([encoded.summary, shape.detach()], dim=-1))
            centre, half = batch.baseline + shape[:, 0] * batch.unit, nn.functional.softplus(shape[:, 1]) / 2
            bands.append(torch.stack([centre - half, centre + half], dim=-1))
        return bands

    def loss(self, encoded: Encoded, batch: Batch) -> Tensor:
        score, bands = batch.levels[:, 0], self.bands(encoded, batch)
        target = torch.stack([score - TARGET_HALF_WIDTH, score + TARGET_HALF_WIDTH], dim=-1)
        # A band that contains its target has no gradient on its centre, hence the Huber term.
        total = (1 - giou(bands[0], target)).mean() + nn.functional.huber_loss(bands[0].mean(dim=-1), score)
        for threshold, incoming, refined in zip(self.thresholds, bands, bands[1:], strict=False):
            total = (
                total + ((1 - giou(refined, target)) * (iou(incoming.detach(), target) >= threshold)).mean()
            )
        return SHARE_OF_LOSS * total

    def outputs(self, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
        band = self.bands(encoded, batch)[-1]
        edges = band.new_tensor([-torch.inf, *GRADE_CUTS, torch.inf]).unfold(0, 2, 1)  # (grades, 2)
        shared = _overlap_and_hull(band[:, None], edges)[0].clamp(min=0)
        return {
            "band": band.clamp(LOWEST, HIGHEST),
            "grade_matching": shared / shared.sum(dim=1, keepdim=True),
        }
