"""What a user can ask of a segmentation, beyond the choice of model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Sizes in pixels of the original image. A worm that fails a limit is flagged and not included."""

    min_length: float | None = None
    max_length: float | None = None
    min_width: float | None = None
    max_width: float | None = None
    min_ratio: float | None = None  # length / width
    max_ratio: float | None = None
    border: int | None = (
        0  # a worm within this many pixels of the image's edge is cut; None turns the rule off
    )


@dataclass(frozen=True)
class SegmentSettings:
    worm_width: float | None = None  # pixels; found from each image if not given
    head_marker: str | None = None  # a channel that is brightest at the head end
    limits: Limits = Limits()
