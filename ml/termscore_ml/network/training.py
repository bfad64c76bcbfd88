"""The Lightning side: optimiser, schedule and loop. The same code runs on CPU and CUDA."""

import logging
import warnings
from collections.abc import Iterator
from typing import Any

import pytorch_lightning as lightning
import torch
from torch import Tensor

from termscore_ml.network.batch import Batch
from termscore_ml.network.composite import Network

logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)

WEIGHT_DECAY = 0.1
MAX_GRADIENT_NORM = 2.0


class Shuffled:
    """Row numbers for `epochs` passes. Batches are sliced on the device, which a DataLoader would not do."""

    def __init__(self, count: int, epochs: int) -> None:
        self.count, self.epochs = count, epochs
        self.size = min(count, max(64, min(512, count // 64)))

    def __len__(self) -> int:
        return self.count // self.size * self.epochs

    def __iter__(self) -> Iterator[Tensor]:
        for _ in range(self.epochs):
            yield from torch.randperm(self.count).split(self.size)[: self.count // self.size]


class NetworkTraining(lightning.LightningModule):
    def __init__(self, network: Network, data: Batch, rate: float, steps: int) -> None:
        super().__init__()
        self.network, self.data, self.rate, self.steps = network, data, rate, steps

    def training_step(self, rows: Tensor) -> Tensor:
        return self.network.loss(self.data.take(rows))

    def configure_optimizers(self) -> Any:
        learning = [weights for weights in self.network.parameters() if weights.requires_grad]
        optimizer = torch.optim.AdamW(learning, self.rate, weight_decay=WEIGHT_DECAY, fused=True)
        warm_up = max(self.steps // 10, 1)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / warm_up, 1 - step / self.steps)
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimiser.
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM, foreach=True)


def run(module: lightning.LightningModule, batches: Shuffled, device: torch.device) -> None:
    with warnings.catch_warnings():
        # Advice on data loaders, validation loops and idle GPUs, none of which applies.
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        trainer = lightning.Trainer(accelerator=device.type, devices=1, max_epochs=1, barebones=True)
        trainer.fit(module, batches)
    # Lightning leaves what it trained on the CPU.
    module.to(device)


def train(network: Network, data: Batch, epochs: int, rate: float) -> None:
    batches = Shuffled(len(data.baseline), epochs)
    run(NetworkTraining(network.train(), data, rate, len(batches)), batches, data.baseline.device)
