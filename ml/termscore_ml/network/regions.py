"""Causal convolution over terms, then candidate regions of a few terms, pooled and convolved again."""

import math

import torch
from torch import Tensor, nn

from termscore_ml.network.bands import iou
from termscore_ml.network.batch import Batch
from termscore_ml.network.composite import Reader

LENGTHS = (2, 3, 4)
BINS, KEPT, MOST_OVERLAP = 2, 3, 0.5


class CausalConvolution(nn.Module):
    """A term's output depends on it and the two before."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.layer = nn.Conv1d(inputs, width, 3)

    def forward(self, steps: Tensor) -> Tensor:
        return nn.functional.silu(self.layer(nn.functional.pad(steps.mT, (2, 0))).mT)  # (B, L, width)


def region_pool(values: Tensor, start: int, end: int, bins: int) -> Tensor:
    """The greatest of (B, L, C) in each bin of a half-open region: (B, bins, C)."""
    size = end - start
    spans = [
        (start + place * size // bins, start + math.ceil((place + 1) * size / bins)) for place in range(bins)
    ]
    return torch.stack([values[:, first:last].amax(dim=1) for first, last in spans], dim=1)


def suppress(scores: Tensor, overlaps: Tensor, count: int) -> Tensor:
    """Which of the regions (B, R) are kept: the best, then the best that does not overlap it, and so on."""
    kept, left = torch.zeros_like(scores, dtype=torch.bool), scores.clone()
    for _ in range(count):
        top, best = left.max(dim=1, keepdim=True)
        kept |= torch.zeros_like(kept).scatter(1, best, top.isfinite())
        left = left.masked_fill(overlaps[best[:, 0]], -torch.inf)
    return kept


class Regions(Reader):
    spans: Tensor
    overlaps: Tensor

    def __init__(self, inputs: int, terms: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.regions = [(start, start + length) for length in LENGTHS for start in range(terms - length + 1)]
        spans = torch.tensor(self.regions, dtype=torch.float32)
        self.register_buffer("spans", spans, persistent=False)
        self.register_buffer("overlaps", iou(spans[:, None], spans) > MOST_OVERLAP, persistent=False)
        self.convolve = CausalConvolution(inputs, width)
        # A convolution as wide as the bins.
        self.convolve_bins = nn.Linear(BINS * width, width)
        self.scorer = nn.Linear(width + 1, 1)

    def candidates(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each region's features (B, R, width), and its share of the result (B, R)."""
        convolved = self.convolve(batch.steps)
        pooled = torch.stack([region_pool(convolved, *region, BINS) for region in self.regions], dim=1)
        features = nn.functional.silu(self.convolve_bins(pooled.flatten(2)))
        last = self.spans[:, 1].long() - 1
        scores = self.scorer(torch.cat([features, batch.age[:, last, None].log1p()], dim=-1))[..., 0]
        kept = suppress(
            scores.detach().masked_fill(batch.mask[:, last] == 0, -torch.inf), self.overlaps, KEPT
        )
        # The softmax gives the scorer a gradient, which choosing alone would not.
        return features, scores.masked_fill(~kept, -1e9).softmax(dim=1) * kept

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        features, shares = self.candidates(batch)
        return (features * shares[..., None]).sum(dim=1)
