"""Worms made of midline points, one width and a taper profile."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from wormsight.editing.records import as_found, numbered, put, reshaped, typical_width
from wormsight.errors import WormsightError
from wormsight.geometry.curves import curve_length, resample
from wormsight.geometry.mask import Shape
from wormsight.geometry.taper import ADULT_TAPER, mean_taper
from wormsight.geometry.tube import tube_mask
from wormsight.images.field import Field
from wormsight.images.width import width_along
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.segment.tracing.model import TracingModel
from wormsight.worm import Point, Worm

_HANDLES = 11  # on a worm that was not drawn
_LEAST_QUALITY = 0.3
_SAME_WORM = 0.6  # IoU
_STOUTEST = 3  # length over width: a wider reading has run across a raft or a shadow
UNFINISHED = "unfinished drawing"  # why a worm is left out while its midline is being clicked
_ENOUGH_WORMS = 200


def draw(
    record: Record,
    clicks: Sequence[Point],
    width: float,
    taper: Sequence[float] = ADULT_TAPER,
    finished: bool = True,
) -> Record:
    """Add a worm through the clicks. Its head is the first, but only as a guess until `set_head`."""
    worm = Worm.from_clicks(clicks, width, record.shape, taper)
    return put(record, worm if finished else replace(worm, excluded=UNFINISHED))


def redraw(
    record: Record,
    number: int,
    clicks: Sequence[Point] | None = None,
    width: float | None = None,
    taper: Sequence[float] | None = None,
) -> Record:
    """Change the points, greatest width or taper of any worm that has a midline, and keep the others."""
    return put(record, redrawn(numbered(record, number), record.shape, clicks, width, taper))


def redrawn(
    worm: Worm,
    shape: Shape,
    clicks: Sequence[Point] | None = None,
    width: float | None = None,
    taper: Sequence[float] | None = None,
) -> Worm:
    if worm.midline is None or worm.widths is None:
        raise WormsightError(f"Object {worm.number} has no midline. Use the brush, or draw it anew.")
    grown = Worm.from_clicks(
        clicks or worm.clicks or worm.midline.tolist(),
        worm.width if width is None else width,
        shape,
        taper or worm.widths.tolist(),
    )
    if not (clicks or worm.clicks):
        assert grown.widths is not None
        widths = np.interp(
            np.linspace(0, 1, len(worm.midline)), np.linspace(0, 1, len(grown.widths)), grown.widths
        )
        grown = Worm(tube_mask(worm.midline, widths, shape), worm.midline, widths)
    return reshaped(worm, grown)


def handles_of(worm: Worm) -> list[Point]:
    """The points by which its midline can be dragged."""
    if worm.clicks or worm.midline is None:
        return list(worm.clicks)
    return [(x, y) for x, y in resample(worm.midline, _HANDLES).tolist()]


def with_point(worm: Worm, point: Point) -> list[Point]:
    """Its handles and one more: between two of them if the point lies on the body, else at the nearer end."""
    handles = handles_of(worm)
    to_handles = np.linalg.norm(np.array(handles) - point, axis=1)
    if worm.mask.contains(np.array([point]))[0]:
        detours = to_handles[:-1] + to_handles[1:] - np.linalg.norm(np.diff(handles, axis=0), axis=1)
        index = int(detours.argmin()) + 1
    else:
        index = 0 if to_handles[0] < to_handles[-1] else len(handles)
    return [*handles[:index], point, *handles[index:]]


class WidthProposer:
    """Reads the greatest width of the worm under a midline that is being clicked."""

    def __init__(self, field: Field, tracer: TracingModel) -> None:
        self.field, self._tracer = field, tracer
        self._found: Worm | None = None

    def __call__(self, record: Record, clicks: Sequence[Point]) -> float:
        found, points = self._found, np.array(clicks, float)
        # While the clicks follow the worm that was found, there is nothing new to learn.
        if found is None or any(
            np.linalg.norm(found.midline - p, axis=1).min() > found.width / 2 for p in points
        ):
            found = self._found = _traced(record, self.field, self._tracer, clicks)
        width = found.width if found else width_along(self.field.image, points)
        widest = max(curve_length(points) / _STOUTEST, 1)
        return width if width <= widest else min(width, typical_width(record) or widest)


def add_at(record: Record, field: Field, tracer: TracingModel, point: Point) -> Record:
    """Add the whole worm under one click."""
    found = _traced(record, field, tracer, [point])
    if found is None:
        raise WormsightError("No worm was found there. Click the middle of its body, or draw its midline.")
    for worm in record.real_worms:
        if worm.mask.iou(found.mask) > _SAME_WORM:
            raise WormsightError(f"That is worm {worm.number}, which has an outline already.")
    return put(record, replace(as_found([found], record, field)[0], origin="drawn", confidence=1.0))


def _traced(record: Record, field: Field, tracer: TracingModel, points: Sequence[Point]) -> Worm | None:
    """The whole worm under the points: at the width of the image's other worms, or else at any."""
    for width in dict.fromkeys([typical_width(record), None]):
        found = tracer.propose(field, points, width)
        if found and found.confidence >= _LEAST_QUALITY and found.length > _STOUTEST * found.width:
            return found
    return None


def parse_taper(text: str) -> tuple[float, ...]:
    """Widths in any unit, parted by spaces or semicolons. They are scaled so that the greatest is 1."""
    try:
        widths = [float(word.strip(",").replace(",", ".")) for word in text.replace(";", " ").split()]
    except ValueError:
        widths = []
    if len(widths) < 3 or not all(0 <= width < math.inf for width in widths) or not all(widths[1:-1]):
        raise WormsightError(
            "A shape is three or more widths above 0 with spaces between them, like 0.2 1 0.1."
        )
    return tuple(width / max(widths) for width in widths)


def reviewed_taper(folder: ResultsFolder) -> tuple[float, ...]:
    """The mean of reviewed worms whose outlines come from the image, and whose heads are sure."""
    records = (folder.read(name) for name, summary in folder.index().items() if summary.reviewed)
    worms = (worm for record in records for worm in record.worms if worm.included and worm.head_is_sure)
    widths = list(islice((w.widths for w in worms if w.widths is not None and not w.clicks), _ENOUGH_WORMS))
    if not widths:
        raise WormsightError(
            "No reviewed image has a worm with a sure head that was found or painted, not drawn."
        )
    return mean_taper(widths)
