"""Following one worm from a guide to both its tips."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wormsight.geometry.curves import curve_length, normals, resample, smooth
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
    width = first_width * np.clip(found.width / first_width, 0.4, 2.5) ** _WIDTH_TRUST
    return Guide(found.midline[_TRIM:-_TRIM], float(width))


def _follows(found: Trace, guide: Guide) -> bool:
    """Whether the guide already ran along the whole worm, short of its very tips."""
    gaps = np.abs((found.midline @ (1, 1j))[:, None] - resample(guide.points, STATIONS // 2) @ (1, 1j))
    astray, unguided = gaps.min(axis=0).max(), gaps[[0, -1]].min(axis=1).max()
    misjudged = abs(np.log(found.width / guide.width))
    return bool(astray < _ASTRAY * guide.width and unguided < _UNGUIDED * guide.width and misjudged < 0.3)


def trace_once(tracer: Network, image: Pyramid, guide: Guide, blocked: Barrier | None = None) -> Trace | None:
    strip = Strip.along(guide)
    (line, shift, width), reached, (quality, head_logit) = tracer(strip.pixels(image), strip.course())
    columns = np.arange(COLUMNS // 2)
    rows = np.clip(line.argmax(axis=0) + np.array([[-1], [0], [1]]), 0, len(CELL_OFFSETS) - 1)
    weights = np.exp(line[rows, columns] - line.max(axis=0))
    weights /= weights.sum(axis=0)
    offsets = ((CELL_OFFSETS[rows] + shift[rows, columns]) * weights).sum(axis=0)
    widths = (width[rows, columns] * weights).sum(axis=0)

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
    inner = np.arange(int(np.ceil(span[0])), int(span[1]) + 1)
    stations = smooth(np.column_stack([points, widths])[inner], 1.2)
    first = stations[0] + (stations[0] - stations[1]) * (inner[0] - span[0])
    last = stations[-1] + (stations[-1] - stations[-2]) * (span[1] - inner[-1])
    stations = resample(np.vstack([first, stations, last]), STATIONS)
    return stations[:, :2], np.maximum(stations[:, 2], 0.5)


def head_logit(tracer: Network, image: Pyramid, midline: np.ndarray, width: float) -> float:
    """That a known midline starts at the head, judged from both ends."""
    strips = Strip.along(Guide(midline, width)), Strip.along(Guide(midline[::-1], width))
    forwards, backwards = (tracer(strip.pixels(image), strip.course())[2][1] for strip in strips)
    return float(forwards - backwards) / 2


def _span(reached: np.ndarray, offsets: np.ndarray) -> tuple[float, float] | None:
    """The unbroken stretch of worm nearest the strip's middle, in fractional columns."""
    present = np.flatnonzero(reached > 0.5)
    breaks = (np.diff(present) > 1) | (np.abs(np.diff(offsets[present])) > _LARGEST_STEP)
    runs = [run for run in np.split(present, np.flatnonzero(breaks) + 1) if len(run) >= 4]
    if not runs:
        return None
    run = min(runs, key=lambda run: np.abs(run - len(reached) / 2).min())
    # A column's value is the share of it that the worm reaches, so the two at a tip add up to its place.
    padded = np.concatenate([[0], reached, [0]])
    before, after = padded[run[0] : run[0] + 2].sum(), padded[run[-1] + 1 : run[-1] + 3].sum()
    return run[0] + 0.5 - min(before, 1.49), run[-1] - 0.5 + min(after, 1.49)
