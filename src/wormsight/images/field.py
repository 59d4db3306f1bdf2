"""One field of view: where it lies on disk, and its pixels."""

from dataclasses import dataclass, field
from os.path import normpath, relpath
from pathlib import Path

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask, Shape
from wormsight.images.place import Place


@dataclass(frozen=True, eq=False)
class Field:
    """Named channels of equal size, each a two-dimensional array of raw pixels. The first is segmented.

    Pixels are uint8, uint16 or float32. `acquisition` holds those of a channel's "exposure_ms", "lamp",
    "gain", "binning" and "bit_depth" that are known. A depth of 16 may be only the container's.
    """

    channels: dict[str, np.ndarray]
    pixel_size: float | None = None  # micrometres
    acquisition: dict[str, dict[str, float]] = field(default_factory=dict)
    hidden: tuple[Mask, ...] = ()  # where the file holds no specimen: unscanned tiles, a scale bar
    colour: np.ndarray | None = None  # the first channel that is stored in colour, as red, green and blue

    def __post_init__(self) -> None:
        shapes = {np.shape(plane) for plane in self.channels.values()}
        if len(shapes) != 1 or len(min(shapes)) != 2:
            raise WormsightError(
                f"A field's channels are two-dimensional arrays of one size, not {sorted(shapes)}."
                " Give each colour or page as a channel of its own."
            )

    @property
    def exposures(self) -> dict[str, float]:
        """In milliseconds, of the channels whose file records it."""
        return {name: own["exposure_ms"] for name, own in self.acquisition.items() if "exposure_ms" in own}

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
    place: Place | None = None

    @property
    def path(self) -> Path:
        """Of the segmented channel's file."""
        return self.channels[0].path

    @property
    def paths(self) -> set[Path]:
        return {channel.path for channel in self.channels}

    def partner_names(self) -> dict[str, str]:
        """By channel, its file relative to the input, where that is not the segmented file."""
        folder = Path(self.name.rpartition(self.path.name)[0]) if self.channels else Path()
        return {
            channel.name: Path(normpath(folder / relpath(channel.path, self.path.parent))).as_posix()
            for channel in self.channels
            if channel.path != self.path
        }
