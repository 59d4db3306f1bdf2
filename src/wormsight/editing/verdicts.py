"""A reviewer's decisions about a worm or an image. None changes an outline that a model found."""

from dataclasses import replace

import numpy as np

from wormsight.editing.records import annotated, numbered, put, swapped
from wormsight.errors import WormsightError
from wormsight.results.record import Record
from wormsight.worm import Point, Worm

REASONS = ("unusable", "dead", "damaged", "out of focus", "wrong stage", "bad outline")  # the usual ones
_SAME_BODY = 0.6  # of a rejected object's pixels


def delete(record: Record, number: int) -> Record:
    """Say that it is no worm. Unless a person drew it, it stays in the record and can be restored."""
    worm = numbered(record, number)
    # A seed under it would bring it back at the next re-segmenting.
    strokes = tuple(
        stroke
        for stroke in record.guidance.strokes
        if stroke.layer != "seed" or stroke.erase or worm.mask.contains(np.array(stroke.points)).mean() < 0.5
    )
    record = replace(record, guidance=replace(record.guidance, strokes=strokes))
    if worm.origin == "drawn":
        return swapped(record, [worm], [])
    return put(record, replace(worm, rejected=True, origin="corrected"))


def exclude(record: Record, number: int, reason: str) -> Record:
    """Leave a real worm out of the statistics. It is still measured, and never taught as background."""
    if not reason.strip():
        raise WormsightError("Give a reason for leaving this worm out.")
    worm = numbered(record, number)
    return (put if worm.rejected else annotated)(
        record, replace(worm, excluded=reason.strip(), rejected=False)
    )


def restore(record: Record, number: int) -> Record:
    """Include it, whether it was flagged, excluded or deleted. A deleted one is judged by its flags first."""
    worm = numbered(record, number)
    if worm.is_unexplained:
        raise WormsightError(
            f"Object {number} is no outline of one worm. Draw the worms in it, then delete it."
        )
    if worm.rejected:
        for other in record.worms if worm.origin == "model" else ():
            if other.included and other.mask.shared_area(worm.mask) > _SAME_BODY * worm.mask.area:
                raise WormsightError(f"Most of object {number} is worm {other.number}, which counts already.")
        return put(record, replace(worm, rejected=False, origin="corrected"))
    if worm.included:
        return record
    return annotated(record, replace(worm, excluded="", restored=worm.restored or not worm.excluded))


def set_note(record: Record, number: int, note: str) -> Record:
    worm = numbered(record, number)
    return record if note == worm.note else annotated(record, replace(worm, note=note))


def flip(record: Record, number: int) -> Record:
    return set_head(record, number, tuple(_midline(numbered(record, number))[-1]))


def set_head(record: Record, number: int, near: Point) -> Record:
    """Make the end nearer to a point the head, for certain."""
    worm = numbered(record, number)
    midline, headed = _midline(worm), worm.with_head_near(near)
    if "head" in worm.parts:  # a model's mark of the head goes to the same end
        station = int(np.linalg.norm(midline - worm.parts["head"], axis=1).argmin())
        if (station < len(midline) / 2) != (headed.midline is midline):
            x, y = midline[-1 - station].tolist()
            headed = replace(headed, parts=worm.parts | {"head": (x, y)})
    if worm.origin == "drawn" and worm.widths is not None and headed.clicks != worm.clicks:
        # Its taper was only assumed, and starts at the head.
        regrown = Worm.from_clicks(headed.clicks, worm.width, record.shape, worm.widths.tolist())
        headed = replace(headed, mask=regrown.mask, midline=regrown.midline, widths=regrown.widths)
    return put(record, headed)


def set_complete(record: Record, complete: bool) -> Record:
    """Only in a complete image does training take all that has no outline for background."""
    return record if record.complete == complete else replace(record, complete=complete)


def accept(record: Record) -> Record:
    """Mark the image as reviewed, which makes it training data and protects it from reruns."""
    if not (record.complete or record.worms):
        raise WormsightError(
            "Nothing is outlined here yet. If the image has no worms, say first that every worm is outlined."
        )
    return record if record.reviewed else replace(record, reviewed=True)


def _midline(worm: Worm) -> np.ndarray:
    if worm.midline is None:
        raise WormsightError(f"Object {worm.number} has no midline, and so no head.")
    return worm.midline
