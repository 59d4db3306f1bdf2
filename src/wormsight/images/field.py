"""One field of view: where it lies on disk, and its pixels."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wormsight.geometry.mask import Shape


@dataclass(frozen=True, eq=False)
class Field:
    """Named channels of equal size, each a two-dimensional array of raw pixels. The first is segmented.

    Pixels are uint8, uint16 or float32. `exposures` and `bit_depths` list only the channels whose
    file records them, and a recorded depth may be the container's (16) rather than the camera's (12).
    """

    channels: dict[str, np.ndarray]
    pixel_size: float | None = None  # micrometres
    exposures: dict[str, float] = field(default_factory=dict)  # milliseconds
    bit_depths: dict[str, int] = field(default_factory=dict)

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
    index: int = 0  # among the file's channels
    colour: str | None = None  # "red", "green" or "blue": the plane of an RGB picture that the user named
    usual_colour: str | None = None  # the plane that holds the signal in this channel's other pictures


@dataclass(frozen=True)
class FieldSource:
    """All that is needed to read the same field again.

    `z`, `time` and `page` each hold an index from 0, or the name of a projection. `page` may also be
    "channels", where the user said that the pages of a plain TIFF are its channels.
    """

    name: str  # the `image` column: the segmented file's path, relative to the input
    channels: tuple[ChannelSource, ...]
    pixel_size: float | None = None  # micrometres, where the user gave it
    scene: int = 0  # among the file's positions
    z: int | str = 0
    time: int | str = 0
    page: int | str = 0
