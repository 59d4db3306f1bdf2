"""One field of view: where it lies on disk, and its pixels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wormsight.geometry.mask import Shape


@dataclass(frozen=True, eq=False)
class Field:
    """Named channels of equal size, each a two-dimensional array of raw pixels. The first is segmented."""

    channels: dict[str, np.ndarray]
    pixel_size: float | None = None  # micrometres

    @property
    def image(self) -> np.ndarray:
        return next(iter(self.channels.values()))

    @property
    def shape(self) -> Shape:
        height, width = self.image.shape
        return height, width


@dataclass(frozen=True)
class ChannelSource:
    name: str
    path: Path


@dataclass(frozen=True)
class FieldSource:
    """All that is needed to read the same field again."""

    name: str  # the `image` column: the segmented file's path, relative to the input
    channels: tuple[ChannelSource, ...]
    pixel_size: float | None = None  # micrometres, where the user gave it
