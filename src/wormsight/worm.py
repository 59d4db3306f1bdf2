"""The one object that drawing, predicting, importing and correcting all yield."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Literal

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.curves import curve_length, spline_through
from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.midline import STATIONS, midline_of
from wormsight.geometry.taper import ADULT_TAPER, taper_at
from wormsight.geometry.tube import tube_mask

Origin = Literal["model", "drawn", "corrected", "imported"]
HeadSource = Literal["model", "marker", "person"]  # imported labels are a person's
Point = tuple[float, float]
SURE_HEAD = 0.8


class Flag(StrEnum):
    EDGE = "edge"
    OVERLAP = "overlap"
    ODD_SHAPE = "odd_shape"
    ODD_SIZE = "odd_size"
    UNSURE_HEAD = "unsure_head"
    MERGE = "probable_merge"
    FRAGMENT = "probable_fragment"
    TANGLE = "tangle"
    LIMIT = "outside_limits"
    MODEL_LIMIT = "outside_model_limits"


MODEL_DOUBTS = frozenset({Flag.MERGE, Flag.FRAGMENT, Flag.TANGLE, Flag.MODEL_LIMIT})  # only a model sets them
_EXCLUDING_FLAGS = MODEL_DOUBTS | {Flag.EDGE, Flag.LIMIT}


@dataclass(frozen=True, eq=False)
class Worm:
    """A mask at the image's full resolution, which may overlap others, with its midline and widths.

    `midline` holds evenly spaced (x, y) points from the head to the tail and `widths` the width at
    each, in pixels. A round object, such as a nucleus, has neither.
    """

    mask: Mask
    midline: np.ndarray | None = None
    widths: np.ndarray | None = None
    origin: Origin = "model"
    number: int = 0  # its name within the image, from 1
    confidence: float = 1.0
    head_confidence: float = 0.5  # chance that the midline starts at the head; 0.5 is a guess
    flags: frozenset[Flag] = frozenset()
    excluded: str = ""  # a person's reason to leave this real worm out
    restored: bool = False  # a person included it in spite of its flags
    rejected: bool = False  # no worm at all: kept so that it can be restored, but in no table or export
    note: str = ""
    clicks: tuple[Point, ...] = ()  # of a drawn worm, head first
    parts: dict[str, Point] = field(default_factory=dict)  # centroids of the body parts that a model marks
    cut: bool = False  # its label says that it is cut off, wherever it lies
    head_set_by: HeadSource = "model"

    @classmethod
    def from_mask(cls, mask: Mask, origin: Origin = "model", head: Point | None = None) -> Worm:
        """Keep the mask pixel for pixel and find its midline. `head` is a point near the head."""
        midline, widths = midline_of(mask) or (None, None)
        worm = cls(mask, midline, widths, origin)
        return worm if head is None else worm.with_head_near(head)

    @classmethod
    def from_clicks(
        cls, clicks: Sequence[Point], width: float, shape: Shape, taper: Sequence[float] = ADULT_TAPER
    ) -> Worm:
        """Grow a worm from points along its midline, head first, and its greatest width."""
        points = np.array(clicks, float).reshape(-1, 2)
        if len(np.unique(points, axis=0)) < 2 or not width > 0:
            raise WormsightError("A worm needs at least two different midline points and a width above 0.")
        midline, widths = spline_through(points, STATIONS), width * taper_at(taper, STATIONS)
        mask = tube_mask(midline, widths, shape)
        if not mask.area:
            raise WormsightError("That worm covers no pixel of the image.")
        return cls(mask, midline, widths, origin="drawn", clicks=tuple((x, y) for x, y in points.tolist()))

    @cached_property
    def length(self) -> float:
        """Pixels from tip to tip; NaN for a round object."""
        return np.nan if self.midline is None else curve_length(self.midline)

    @cached_property
    def width(self) -> float:
        """The greatest width in pixels; for a round object, the diameter of a disc of its area."""
        return float(2 * np.sqrt(self.mask.area / np.pi) if self.widths is None else self.widths.max())

    @property
    def head_is_sure(self) -> bool:
        return self.head_confidence >= SURE_HEAD

    @property
    def is_unexplained(self) -> bool:
        """Worm-like matter that the model could not outline, and that no person has dealt with."""
        return Flag.TANGLE in self.flags and self.midline is None and not (self.rejected or self.restored)

    @property
    def exclusion(self) -> str:
        """Why statistics leave this worm out; empty if they do not."""
        if self.rejected:
            return "no worm"
        return self.excluded or ("" if self.restored else ";".join(sorted(self.flags & _EXCLUDING_FLAGS)))

    @property
    def included(self) -> bool:
        return not self.exclusion

    def flipped(self) -> Worm:
        """The same worm with its other end first."""
        if self.midline is None or self.widths is None:
            return self
        return replace(self, midline=self.midline[::-1], widths=self.widths[::-1], clicks=self.clicks[::-1])

    def with_head_near(self, point: Point, confidence: float = 1.0, by: HeadSource = "person") -> Worm:
        if self.midline is None:
            return self
        to_first, to_last = np.linalg.norm(self.midline[[0, -1]] - point, axis=1)
        return replace(
            self if to_first <= to_last else self.flipped(), head_confidence=confidence, head_set_by=by
        )
