"""What a user can ask of a segmentation, beyond the choice of model."""

import re
from dataclasses import dataclass, replace
from typing import Any

from wormsight.errors import Option, WormsightError

SIZE_LIMITS = "min_length", "max_length", "min_width", "max_width"
# A comma before three digits could mark thousands.
_SIZE = re.compile(r"(-?(?:\d+\.?\d*|\.\d+|\d+,\d\d?)(?:e[+-]?\d+)?)\s*([^\W\d]*)", re.IGNORECASE)
_MICROMETRES = {"": 0, "px": 0, "um": 1, "\u00b5m": 1, "\u03bcm": 1, "mm": 1000}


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

    def with_sizes(self, **texts: str | None) -> Limits:
        """From what people type: `with_sizes(min_length="800 um", max_width="30")`."""
        changes: dict[str, Any] = {}
        for name, text in texts.items():
            changes |= {name: None, f"{name}_um": None}
            if not (text := (text or "").strip()):
                continue
            parts = _SIZE.fullmatch(text)
            if not parts or parts[2].lower() not in _MICROMETRES:
                raise WormsightError(
                    Option(name.replace("_", "-")),
                    f" is pixels or has a unit, as 100 or 800um, not {text!r}.",
                )
            size, factor = float(parts[1].replace(",", ".")), _MICROMETRES[parts[2].lower()]
            changes |= {f"{name}_um": size * factor} if factor else {name: size}
        return replace(self, **changes)

    def size_text(self, name: str) -> str:
        """As `with_sizes` reads it."""
        if (size := getattr(self, f"{name}_um")) is not None:
            return f"{size:g} µm"
        return "" if getattr(self, name) is None else f"{getattr(self, name):g}"

    def in_pixels(self, pixel_size: float | None) -> Limits:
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
