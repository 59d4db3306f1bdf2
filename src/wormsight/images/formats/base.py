"""What a reader of any format provides, and what several readers share."""

import re
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.images.calibration import PixelSize

_RAMP_STEP = 24  # the most that a colour changes between neighbouring entries of a display table


@dataclass(frozen=True)
class Channel:
    name: str = ""
    exposure: float | None = None  # milliseconds
    bit_depth: int | None = None
    lamp: float | None = None  # its intensity, and the gain, in the instrument's own units
    gain: float | None = None
    binning: float | None = None  # sensor pixels along a pixel's side


@dataclass(frozen=True)
class SceneHeader:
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

    scenes: list[SceneHeader]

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


def without_palette(indices: np.ndarray, palette: np.ndarray, from_imagej: bool = False) -> np.ndarray:
    """`palette` is (entries, 3), from 0 to 255.

    A smooth ramp of colours, such as "Fire", only displays the measured numbers, so those are kept.
    A falling ramp turns them round, except in ImageJ, where it is a way of viewing too.
    """
    palette = palette.astype(int)
    inner = palette[1:-1]  # "HiLo" and its like give the two ends warning colours
    is_ramp = len(palette) >= 256 and np.abs(np.diff(inner, axis=0)).max() <= _RAMP_STEP and np.ptp(inner)
    if is_ramp and from_imagej:
        return indices
    if not np.ptp(palette, axis=1).any() and len(palette) <= 256:
        return palette[:, 0].astype(np.uint8)[indices]
    if is_ramp:
        return indices if inner[-1].sum() >= inner[0].sum() else len(palette) - 1 - indices
    return palette.astype(np.uint8)[indices]
