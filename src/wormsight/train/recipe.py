"""What the training loop asks of a way of training."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch

from wormsight.segment.model_file import ModelFile

Arrays = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]


class Batches(Protocol):
    """The data side of a recipe. It runs in worker processes, so it holds no network."""

    def steps(self, rng: np.random.Generator) -> Iterator[list[Arrays]]:
        """Endless. The batches of one item share an optimiser step: their gradients are averaged."""

    def validation(self) -> list[Arrays]:
        """The same batches at every call, from the images set aside; empty if there are none."""


class Recipe(Protocol):
    network: torch.nn.Module
    batches: Batches
    steps: int  # how long it trains when the user sets no limit

    def optimizers(self) -> list[torch.optim.Optimizer]:
        """Called once the network is on its device."""

    def rate_factor(self, step: int, progress: float) -> float:
        """Multiplies each optimiser's first learning rate. `progress` runs from 0 to 1."""

    def measures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """`loss`, which is minimised, and any other numbers for the log."""

    def model_file(self) -> ModelFile: ...


def stacked(samples: Sequence[Arrays]) -> Arrays:
    return {name: np.stack([sample[name] for sample in samples]) for name in samples[0]}
