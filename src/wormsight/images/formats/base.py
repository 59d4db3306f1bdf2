"""What a reader of any format provides."""

import re
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.images.calibration import PixelSize


@dataclass(frozen=True)
class Channel:
    name: str = ""
    exposure: float | None = None  # milliseconds
    bit_depth: int | None = None
    lamp: float | None = None  # its intensity, and the gain, in the instrument's own units
    gain: float | None = None
    binning: float | None = None  # sensor pixels along a pixel's side


@dataclass(frozen=True)
class Scene:
    """One position of a file, as its header describes it."""

    shape: Shape
    channels: tuple[Channel, ...] = (Channel(),)
    sizes: dict[str, int] = field(default_factory=dict)  # of the axes "z", "time" and "page"
    pixel_size: PixelSize | None = None
    name: str = ""
    in_colour: bool = False
    tiles: tuple[tuple[int, int, int, int], ...] = ()  # of a mosaic: top, left, height and width
    well: str = ""  # where the file records it


class ImageFile(Protocol):
    """Built from a path, which reads the header only."""

    scenes: list[Scene]

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        """(height, width), or (height, width, 3) in the order red, green, blue."""

    def close(self) -> None: ...


def number_in(text: object) -> float | None:
    """The first number of a setting as headers write it: "2x2", "10.00 %" or "Gain 1 (1x)"."""
    found = re.search(r"\d+(\.\d*)?(e[+-]?\d+)?", str(text), re.IGNORECASE)
    return float(found[0]) if found else None


def unravel(index: int, sizes: dict[str, int]) -> dict[str, int]:
    """One number that runs through several axes, as an index on each."""
    return dict(zip(sizes, map(int, np.unravel_index(index, tuple(sizes.values()))), strict=True))
