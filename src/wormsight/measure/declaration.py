"""What is declared about a measure, so that nothing need be read from a column's name."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from wormsight.measure.assays import Assays

if TYPE_CHECKING:
    from wormsight.measure.specimen import Specimen


class Level(StrEnum):
    WORM = "worm"
    IMAGE = "image"  # the same for all worms of an image, and known for an image without any


class Bias(StrEnum):
    """What makes a measure incomparable between two images that differ in it."""

    PIXEL_SIZE = "pixel size"  # it counts pixels
    CALIBRATION = "calibration"  # it is blank without a pixel size, which would drop those images
    RESOLUTION = "resolution"  # it depends on the finest detail that can be seen
    EXPOSURE = "exposure"
    LAMP = "lamp intensity"
    GAIN = "gain"
    BINNING = "binning"
    BIT_DEPTH = "bit depth"
    SATURATION = "saturation"


LIGHT = frozenset({Bias.EXPOSURE, Bias.LAMP, Bias.GAIN, Bias.BINNING, Bias.BIT_DEPTH, Bias.SATURATION})


@dataclass(frozen=True)
class Measure:
    name: str  # its column in worms.csv
    label: str
    unit: str = ""
    compute: Callable[[Specimen], float | None] | None = None  # None for one that an analysis derives
    level: Level = Level.WORM
    channel: str | None = None
    biases: frozenset[Bias] = frozenset()
    version: int = 1  # raise it when the values change, and stored rows are measured again
    short_names: tuple[str, ...] = ()  # the first measure in the list that has one gets it
    compared: bool = False  # by an analysis that is asked for no measure
    twin: str | None = None  # the same in micrometres, which is shown in its place
    # For a value above background: the columns that say how far the signal stands above the pixels' noise.
    signal: str | None = None
    noise: str | None = None
    method: str = ""  # for a report's methods; related measures share one text
    blank_if: str = ""  # why a worm may have no value, as a clause

    @property
    def title(self) -> str:
        """For an axis."""
        return f"{self.label} ({self.unit})" if self.unit else self.label


@dataclass(frozen=True)
class Setup:
    """All that decides which measures an image has, or a folder of them."""

    channels: tuple[str, ...] = ()
    calibrated: bool = False
    parts: tuple[str, ...] = ()  # the body parts that the model marks
    assays: Assays = Assays()
