"""Showing each example several times, mirrored and in other tones. Making one costs more than learning it."""

import torch

from wormsight.train.recipe import Batch
from wormsight.train.settings import TracingSettings

# Each network's arrays. The first holds its pictures.
_ARRAYS = {
    "finder": ("image", "maps"),
    "tracer": ("pixels", "course", "columns", "missed", "head", "rough"),
    "judge": ("planes", "planes_course", "verdict"),
    "outliner": ("band", "body"),
}
_KEPT_STEPS = 60  # times the repeats: how long an example stays
_VERDICTS_PER_SCENE = 6  # about as many as a scene gives


class Memory:
    """The latest examples for one network, on the device that trains."""

    def __init__(self, first: Batch, capacity: int) -> None:
        self.arrays = {name: x.new_empty((capacity, *x.shape[1:])) for name, x in first.items()}
        self.capacity, self.added = capacity, 0

    def add(self, examples: Batch) -> None:
        first = next(iter(examples.values()))
        rows = (self.added + torch.arange(len(first), device=first.device)) % self.capacity
        for name, x in examples.items():
            self.arrays[name][rows] = x
        self.added += len(first)

    def draw(self, count: int) -> Batch:
        device = next(iter(self.arrays.values())).device
        rows = torch.randint(min(self.added, self.capacity), (count,), device=device)
        return {name: x[rows].float() for name, x in self.arrays.items()}


class Replay:
    def __init__(self, settings: TracingSettings) -> None:
        self.settings = settings
        self._memories: dict[str, Memory] = {}
        self._sizes: dict[str, int] = {}

    def mixed_with(self, fresh: Batch) -> Batch:
        """A step's examples. The judge's always come from memory, since a scene may give many or none."""
        batch, repeats = dict(fresh), self.settings.repeats
        for network, names in _ARRAYS.items():
            if repeats == 1 and network != "judge":
                continue
            if names[0] in fresh:
                examples = {name: fresh[name] for name in names}
                if network not in self._memories:
                    self._start(network, examples, len(fresh[names[0]]))
                self._memories[network].add(examples)
            if network in self._memories:
                batch |= _varied(network, self._memories[network].draw(self._sizes[network]))
        return batch

    def _start(self, network: str, examples: Batch, count: int) -> None:
        repeats = self.settings.repeats
        if network == "judge":
            count, repeats = _VERDICTS_PER_SCENE * self.settings.scenes, max(repeats, 2)
        self._sizes[network] = count * repeats
        self._memories[network] = Memory(examples, count * repeats * _KEPT_STEPS)


def _varied(network: str, batch: Batch) -> Batch:
    across, along, turned = (torch.rand(3) < 0.5).tolist()
    pictures = _ARRAYS[network][0]
    for name, x in batch.items():
        if across and name in (pictures, "maps", "body"):
            x = x.flip(-2)
        elif across and name in ("course", "planes_course", "columns"):
            x[:, 1] *= -1  # the bend, or the offset
        if along and name != "verdict" and x.ndim > 1:
            x = x.flip(-1)
        elif along and name == "head":
            x = 1 - x
        batch[name] = x.transpose(-1, -2) if turned and network == "finder" else x
    if network != "outliner":  # to which an edge's place is all that matters
        batch[pictures][:, :1] = _retoned(batch[pictures][:, :1], standardised=network != "finder")
    return batch


def _retoned(pictures: torch.Tensor, standardised: bool) -> torch.Tensor:
    """With another curve and gain, and some with noise. A strip's zeros mark the image's edge, and stay."""
    bend, gain, noise = torch.randn(3, len(pictures), 1, 1, 1, device=pictures.device)
    mean, spread = (0, 1) if standardised else torch.std_mean(pictures, (2, 3), keepdim=True)[::-1]
    values = (pictures - mean) / (spread + 1e-6)
    values = values + 0.12 * bend.clamp(-2, 2) * torch.log1p(values**2)
    values = values + 0.1 * (noise - 0.5).clamp(0, 1.5) * torch.randn_like(values) * (pictures != 0)
    return mean + spread * values * torch.exp(0.1 * gain)
