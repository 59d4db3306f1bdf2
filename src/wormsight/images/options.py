"""What a user can say about how files are read."""

import math
from dataclasses import dataclass

from wormsight.errors import Option, WormsightError
from wormsight.images.survey.pattern import Pattern

STACK_AXES = ("z", "time", "page")
PROJECTIONS = ("max", "min", "mean")


@dataclass(frozen=True)
class ReadOptions:
    """`z`, `time` and `page` each take a number from 1, a projection, or "all" for a field per plane."""

    channels: str | None = None  # as in "bright=d4,gfp=d1"; the first is segmented
    pixel_size: float | None = None  # micrometres; overrides the files' metadata
    z: str | None = None
    time: str | None = None
    page: str | None = None  # any other axis, such as the pages of a TIFF that does not say what they are
    pattern: str | None = None  # as in "{plate}/{well}_s{site}_{channel}.tif"

    def __post_init__(self) -> None:
        if self.pixel_size is not None and not 0 < self.pixel_size < math.inf:
            raise WormsightError(
                Option("pixel-size"), f" is micrometres per pixel, above 0, not {self.pixel_size}."
            )
        for axis in STACK_AXES:
            choice = getattr(self, axis)
            if choice not in (None, "all", *PROJECTIONS) and not (str(choice).isdecimal() and int(choice)):
                raise WormsightError(
                    Option(axis), f" takes a number from 1, max, min, mean or all, not {choice!r}."
                )
        self.named_channels()
        if self.pattern is not None:
            Pattern(self.pattern)

    def named_channels(self) -> dict[str, str]:
        """Each channel's name, and the text that identifies it."""
        if self.channels is None:
            return {}
        items = [[side.strip() for side in item.split("=", 1)] for item in self.channels.split(",")]
        if any(len(item) != 2 or not all(item) for item in items):
            raise WormsightError(
                Option("channels"), f" is written like bright=d4,gfp=d1, not {self.channels!r}."
            )
        named = {item[0]: item[1] for item in items}
        if len({text.lower() for text in named.values()}) < len(items):
            raise WormsightError(Option("channels", self.channels), " gives a name or a channel twice.")
        return named
