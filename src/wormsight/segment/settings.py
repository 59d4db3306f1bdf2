"""What a user can ask of a segmentation, beyond the choice of model."""

from dataclasses import dataclass, replace
from typing import Any

from wormsight.errors import Option, WormsightError

SIZE_LIMITS = "min_length", "max_length", "min_width", "max_width"


@dataclass(frozen=True)
class Limits:
    """A worm that fails a limit is flagged and not included. Sizes are in pixels, or else end in `_um`."""

    min_length: float | None = None
    max_length: float | None = None
    min_width: float | None = None
    max_width: float | None = None
    min_ratio: float | None = None  # length / width
    max_ratio: float | None = None
    border: int | None = (
        0  # a worm within this many pixels of the image's edge is cut; None turns the rule off
    )
    min_length_um: float | None = None
    max_length_um: float | None = None
    min_width_um: float | None = None
    max_width_um: float | None = None

    def in_pixels(self, pixel_size: float | None) -> "Limits":
        """For an image with pixels of so many micrometres. Of two limits on one size, the stricter holds."""
        changes: dict[str, Any] = {}
        for name in SIZE_LIMITS:
            if (size := getattr(self, f"{name}_um")) is None:
                continue
            if not pixel_size:
                raise WormsightError(
                    Option(name.replace("_", "-")),
                    " is in micrometres, but the image records no pixel size. Give it with ",
                    Option("pixel-size"),
                    ".",
                )
            both = [limit for limit in (size / pixel_size, getattr(self, name)) if limit is not None]
            changes |= {name: max(both) if name.startswith("min") else min(both), f"{name}_um": None}
        return replace(self, **changes)


@dataclass(frozen=True)
class SegmentSettings:
    worm_width: float | None = None  # pixels; found from each image if not given
    head_marker: str | None = None  # a channel that is brightest at the head end
    limits: Limits = Limits()
