"""Minimum bounding rectangles of a teacher's past scores against time: their level, slope and scatter."""

import torch
from torch import Tensor

from termscore_ml.network.batch import Batch
from termscore_ml.network.composite import Reader
from termscore_ml.panel import DIMENSIONS, HIGHEST, LOWEST

FEATURES = 8
YEARS_SHOWN = 6


def rectangles(x: Tensor, y: Tensor) -> Tensor:
    """Points (..., L), absent where y is NaN, to (..., 8): the upright box's start, low, end and high, then
    the area, long side, short side and angle of the least box at any angle. Zeros where there is no point.
    """
    is_present = ~y.isnan()
    # An absent point sits on a present one, where it changes no box.
    first = is_present.float().argmax(dim=-1, keepdim=True)
    x, y = (values.where(is_present, values.gather(-1, first)).nan_to_num() for values in (x.expand_as(y), y))
    # The least box lies along an edge of the hull, and every edge joins two of the points.
    one, other = torch.triu_indices(x.shape[-1], x.shape[-1], 1, device=x.device)
    angles = torch.atan2(y[..., other] - y[..., one], x[..., other] - x[..., one])  # (..., pairs)
    cos, sin, xs, ys = angles.cos()[..., None], angles.sin()[..., None], x[..., None, :], y[..., None, :]
    along, across = (
        values.amax(dim=-1) - values.amin(dim=-1) for values in (xs * cos + ys * sin, ys * cos - xs * sin)
    )
    # Of equal areas, the flattest angle wins, so that rounding cannot decide.
    angles = (angles + (across > along) * torch.pi / 2 + torch.pi / 2) % torch.pi - torch.pi / 2
    best = (along * across + 1e-5 * (angles - 0.01).abs()).argmin(dim=-1, keepdim=True)
    along, across, angle = (values.gather(-1, best)[..., 0] for values in (along, across, angles))
    upright = [x.amin(dim=-1), y.amin(dim=-1), x.amax(dim=-1), y.amax(dim=-1)]
    least = [along * across, along.maximum(across), along.minimum(across), angle]
    return torch.stack(upright + least, dim=-1) * is_present.any(dim=-1, keepdim=True)


class Rectangles(Reader):
    """One rectangle for the overall score, and one for each dimension."""

    def __init__(self) -> None:
        super().__init__()
        self.width = FEATURES * (1 + len(DIMENSIONS))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        time = (1 - batch.age / YEARS_SHOWN).clamp(min=0)[:, None]  # (B, 1, L)
        scores = (batch.past_levels[..., : 1 + len(DIMENSIONS)].mT - LOWEST) / (HIGHEST - LOWEST)
        return rectangles(time, scores).flatten(1)
