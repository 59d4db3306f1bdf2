"""Following one worm from a guide to both its tips."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from wormsight.geometry.curves import as_complex, curve_length, normals, resample, smooth
from wormsight.geometry.midline import STATIONS
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import Network, sigmoid
from wormsight.segment.tracing.strip import CELL_OFFSETS, COLUMNS, Guide, Strip

_MOST_PASSES = 5
_HOPELESS = 0.15  # quality
_LARGEST_STEP = 0.6  # widths across in one column; more is a jump to another worm
_ASTRAY, _UNGUIDED = 0.5, 1.6  # widths
_TRIM = 3  # stations at each end
_WIDTH_TRUST = 0.5
_LONGEST = 45  # widths
_CELLS, _NEIGHBOURS = np.arange(COLUMNS // 2), np.array([[-1], [0], [1]])

Barrier = Callable[[np.ndarray], np.ndarray]  # which of some points a worm may not pass


@dataclass(frozen=True, eq=False)
class Trace:
    midline: np.ndarray
    widths: np.ndarray
    quality: float  # the tracer's own estimate of its IoU with a whole worm
    head_logit: float  # that the midline starts at the head

    @cached_property
    def length(self) -> float:
        return curve_length(self.midline)

    @cached_property
    def width(self) -> float:
        return float(self.widths.max())


def trace(tracer: Network, image: Pyramid, guide: Guide, blocked: Barrier | None = None) -> Trace | None:
    """Each pass straightens the image along the last result, which brings more of the worm into view."""
    passes: list[Trace] = []
    first_width = guide.width
    for _ in range(_MOST_PASSES):
        found = trace_once(tracer, image, guide, blocked)
        if found is None or found.length > _LONGEST * guide.width:
            break
        if _follows(found, guide):
            head_logit = (found.head_logit + passes[-1].head_logit) / 2 if passes else found.head_logit
            return replace(found, head_logit=head_logit)
        passes.append(found)
        if len(passes) > 1 and found.quality < _HOPELESS:
            break
        guide = guide_after(found, first_width)
    return max(passes, key=lambda found: found.quality, default=None)


def guide_after(found: Trace, first_width: float) -> Guide:
    """The tracer leans towards its guide, so one made wholly of its own output would amplify errors."""
    width = first_width * min(max(found.width / first_width, 0.4), 2.5) ** _WIDTH_TRUST
    return Guide(found.midline[_TRIM:-_TRIM], float(width))


def _follows(found: Trace, guide: Guide) -> bool:
    """Whether the guide already ran along the whole worm, short of its very tips."""
    if abs(math.log(found.width / guide.width)) >= 0.3:
        return False
    gaps = np.abs(as_complex(found.midline)[:, None] - as_complex(resample(guide.points, STATIONS // 2)))
    astray, unguided = gaps.min(axis=0).max(), max(gaps[0].min(), gaps[-1].min())
    return bool(astray < _ASTRAY * guide.width and unguided < _UNGUIDED * guide.width)


def trace_once(tracer: Network, image: Pyramid, guide: Guide, blocked: Barrier | None = None) -> Trace | None:
    strip = Strip.along(guide)
    cells, reached, (quality, head_logit) = tracer(strip.pixels(image), strip.course())
    rows = np.minimum(np.maximum(cells[0].argmax(axis=0) + _NEIGHBOURS, 0), len(CELL_OFFSETS) - 1)
    line, shift, width = cells.reshape(3, -1).take(rows * len(_CELLS) + _CELLS, axis=1)
    weights = np.exp(line - line[1])
    weights /= weights.sum(axis=0)
    offsets, widths = ((CELL_OFFSETS[rows] + shift) * weights).sum(axis=0), (width * weights).sum(axis=0)

    centres = (strip.curve[::2] + strip.curve[1::2]) / 2
    points = centres + normals(centres) * (offsets * strip.width)[:, None]
    present = sigmoid(reached) * ~blocked(points) if blocked else sigmoid(reached)
    stations = stations_along(points, widths * strip.width, present, offsets)
    return stations and Trace(*stations, float(sigmoid(quality)), float(head_logit))


def stations_along(
    points: np.ndarray, widths: np.ndarray, reached: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """A midline and its widths, from what a network says of each column. `offsets` are in widths."""
    span = _span(reached, offsets)
    if span is None:
        return None
    start, stop = math.ceil(span[0]), int(span[1]) + 1
    stations = np.empty((stop - start + 2, 3))
    inner = stations[1:-1]
    inner[:, :2], inner[:, 2] = points[start:stop], widths[start:stop]
    inner[:] = smooth(inner, 1.2)
    stations[0] = inner[0] + (inner[0] - inner[1]) * (start - span[0])
    stations[-1] = inner[-1] + (inner[-1] - inner[-2]) * (span[1] + 1 - stop)
    stations = resample(stations, STATIONS)
    return stations[:, :2], np.maximum(stations[:, 2], 0.5)


def head_logit(tracer: Network, image: Pyramid, midline: np.ndarray, width: float) -> float:
    """That a known midline starts at the head, judged from both ends."""
    strips = Strip.along(Guide(midline, width)), Strip.along(Guide(midline[::-1], width))
    forwards, backwards = (tracer(strip.pixels(image), strip.course())[2][1] for strip in strips)
    return float(forwards - backwards) / 2


def _span(reached: np.ndarray, offsets: np.ndarray) -> tuple[float, float] | None:
    """The unbroken stretch of worm nearest the strip's middle, in fractional columns."""
    present, middle = reached > 0.5, len(reached) / 2
    joined = present[1:] & present[:-1] & (np.abs(offsets[1:] - offsets[:-1]) <= _LARGEST_STEP)
    ends = [-1, *(~joined).nonzero()[0].tolist(), len(joined)]
    runs = [(before + 1, last) for before, last in pairwise(ends) if last - before >= 4]
    if not runs:
        return None
    first, last = min(runs, key=lambda run: max(run[0] - middle, middle - run[1]))
    # A column's value is the share of it that the worm reaches, so the two at a tip add up to its place.
    padded = [0, *reached.tolist(), 0]
    before, after = sum(padded[first : first + 2]), sum(padded[last + 1 : last + 3])
    return first + 0.5 - min(before, 1.49), last - 0.5 + min(after, 1.49)
