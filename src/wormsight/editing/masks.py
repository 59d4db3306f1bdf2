"""Edits to the pixels of worms: painting, cutting and merging. Midlines and widths are found anew."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from wormsight.editing.records import numbered, put, reshaped, swapped
from wormsight.editing.verdicts import delete
from wormsight.errors import WormsightError
from wormsight.geometry.curves import normals, tangents
from wormsight.geometry.mask import Mask, Shape, pieces_of, union
from wormsight.geometry.taper import narrowing
from wormsight.geometry.tube import tube_mask
from wormsight.results.record import Record
from wormsight.worm import Point, Worm

_CRUMB = 0.02  # of a worm's area: a cut that takes off less has only grazed it
_SCRAP, _SCRAP_REASON = 0.4, "cut-off piece"  # a smaller share of the largest piece is seldom a worm
_WIDEST_GAP = 5  # widths between two ends that a merge bridges
_USUAL_RATIO, _ENOUGH_WORMS = 15, 5  # length over width, unless the image has worms enough to tell
_ORDINARY_MISFIT = 0.25  # whole worms differ this much in the logarithm of that ratio
_INSET = 0.12  # of a piece's length: its tip tapers, though the body goes on


def stroke_mask(points: Sequence[Point], radius: float, shape: Shape) -> Mask:
    line = np.rint([points[0], *points]).astype(np.int32)
    left, top = np.clip(line.min(axis=0) - int(radius) - 2, 0, shape[::-1])
    right, bottom = np.clip(line.max(axis=0) + int(radius) + 3, 0, shape[::-1])
    pixels = np.zeros((bottom - top, right - left), np.uint8)
    if pixels.size:
        cv2.polylines(pixels, [line - (left, top)], False, 1, max(round(2 * radius), 1))
    return Mask.of(pixels, top, left)


def paint(record: Record, number: int | None, points: Sequence[Point], radius: float) -> Record:
    """Add a brush stroke to a worm or, without a number, make a new worm of it."""
    stroke = stroke_mask(points, radius, record.shape)
    if not stroke.area:
        return record
    if number is None:
        return put(record, Worm.from_mask(stroke, "drawn"))
    worm = numbered(record, number)
    return put(record, _with_mask(worm, union([worm.mask, stroke])))


def erase(record: Record, number: int, points: Sequence[Point], radius: float) -> Record:
    """Take a brush stroke from a worm. If that parts it, the largest piece is the worm."""
    worm = numbered(record, number)
    pieces = _pieces(worm.mask, stroke_mask(points, radius, record.shape))
    if not pieces.any():
        return delete(record, number)
    rest = Mask.of(pieces == 1, worm.mask.top, worm.mask.left)
    return record if rest.area == worm.mask.area else put(record, _with_mask(worm, rest))


def cut(record: Record, line: Sequence[Point]) -> Record:
    """Part each worm that the line crosses from side to side. No pixel is lost; a small piece is excluded."""
    blade, old, new = stroke_mask(line, 0.5, record.shape), [], []
    for worm in (worm for worm in record.real_worms if worm.mask.shared_area(blade)):
        pieces = _pieces(worm.mask, blade)
        areas = np.bincount(pieces[pieces > 0])[1:]
        count = int((areas > _CRUMB * worm.mask.area).sum())
        if count > 1:
            gaps = ((pieces == 0) | (pieces > count)).view(np.uint8)
            _, nearest = cv2.distanceTransformWithLabels(gaps, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
            owners = pieces[gaps == 0][nearest - 1] * worm.mask.pixels
            masks = [Mask.of(owners == n, worm.mask.top, worm.mask.left) for n in range(1, count + 1)]
            old.append(worm)
            new.append(_with_mask(worm, masks[0]))
            for mask in masks[1:]:
                reason = _SCRAP_REASON if mask.area < _SCRAP * masks[0].area else worm.excluded
                new.append(_with_mask(replace(worm, number=0, excluded=reason), mask))
    if not old:
        raise WormsightError("That line parts no worm. Draw it right across the body.")
    return swapped(record, old, new)


def waist_of(worm: Worm) -> list[Point]:
    """A line across the place where the body narrows most, as between two worms end to end."""
    if worm.midline is None or worm.widths is None:
        return []
    widths, margin = worm.widths, len(worm.widths) // 7
    off_centre = np.abs(np.linspace(-0.1, 0.1, len(widths)))
    at = margin + int((narrowing(widths) + off_centre)[margin:-margin].argmin())
    reach = normals(worm.midline)[at] * (0.6 * widths[at] + 3)
    return [tuple(worm.midline[at] - reach), tuple(worm.midline[at] + reach)]


def merge(record: Record, first: int, second: int) -> Record:
    """Make one worm of two pieces, which lie side by side or end to end. It has the first one's number."""
    one, other = numbered(record, first), numbered(record, second)
    if one is other:
        raise WormsightError("Choose two different pieces to merge.")
    joined = union([one.mask, other.mask, *_bridge(one, other, record.shape)])
    seam = np.ones((3, 3), np.uint8)
    closed = cv2.morphologyEx(np.pad(joined.pixels, 2).view(np.uint8), cv2.MORPH_CLOSE, seam)[2:-2, 2:-2]
    if cv2.connectedComponents(closed)[0] > 2:
        raise WormsightError(f"Worms {first} and {second} lie too far apart. Paint the gap first.")
    both = replace(
        one,
        excluded=next((w.excluded for w in (one, other) if w.excluded not in ("", _SCRAP_REASON)), ""),
        note="; ".join(filter(None, [one.note, other.note])),
        rejected=False,
    )
    return swapped(record, [one, other], [_with_mask(both, Mask.of(closed, joined.top, joined.left))])


def partner_of(record: Record, worm: Worm) -> Worm | None:
    """The likeliest other piece of this worm: the one with which it comes nearest to a worm's proportions.

    A piece beside it or beyond a gap is offered only if that makes a better worm than either is alone.
    """
    if worm.midline is None:
        return None
    others = [other for other in record.real_worms if other is not worm and other.midline is not None]
    ratios = [other.length / other.width for other in others if other.included]
    usual = float(np.median(ratios)) if len(ratios) >= _ENOUGH_WORMS else _USUAL_RATIO
    grown = cv2.dilate(np.pad(worm.mask.pixels, 2).view(np.uint8), np.ones((5, 5), np.uint8))
    around = Mask(worm.mask.top - 2, worm.mask.left - 2, grown.view(bool))

    def misfit(length: float, width: float) -> float:
        return abs(float(np.log(length / width / usual)))

    misfits = {}
    for other in others:
        ends, touches = _facing_ends(worm, other), around.shared_area(other.mask) > 0
        if ends:
            joined = misfit(worm.length + other.length + ends[0], max(worm.width, other.width))
        else:
            joined = misfit(max(worm.length, other.length), worm.width + other.width) if touches else np.inf
        alone = min(misfit(piece.length, piece.width) for piece in (worm, other))
        if (ends and touches) or joined < max(alone, _ORDINARY_MISFIT):
            misfits[other] = joined + (0 if touches else _ORDINARY_MISFIT)
    return min(misfits, key=misfits.__getitem__, default=None)


def _facing_ends(one: Worm, other: Worm) -> tuple[float, Worm, Worm] | None:
    """The gap, and both worms turned so that it lies between their first points."""
    if one is other or one.midline is None or other.midline is None:
        return None
    gaps = np.linalg.norm(one.midline[[0, -1], None] - other.midline[[0, -1]], axis=2)
    if gaps.min() > _WIDEST_GAP * max(one.width, other.width):
        return None
    ends = np.unravel_index(gaps.argmin(), gaps.shape)
    one, other = (worm.flipped() if end else worm for worm, end in zip((one, other), ends, strict=True))
    inwards = [tangents(np.asarray(worm.midline))[:10].mean(axis=0) for worm in (one, other)]
    return (float(gaps.min()), one, other) if inwards[0] @ inwards[1] < 0 else None


def _bridge(one: Worm, other: Worm, shape: Shape) -> list[Mask]:
    if not (ends := _facing_ends(one, other)):
        return []
    stretches = []
    for worm in ends[1:]:
        assert worm.midline is not None and worm.widths is not None
        inset = int(min(_INSET, worm.width / worm.length) * len(worm.midline)) + 1
        stretches.append([*worm.midline[inset], worm.widths[inset]])
    bridge = np.array(stretches)
    return [mask for mask in [tube_mask(bridge[:, :2], bridge[:, 2], shape)] if mask.area]


def _pieces(mask: Mask, taken: Mask) -> np.ndarray:
    """What is left of the mask, labelled from the largest piece down."""
    left = mask.pixels & ~taken.window(mask.top, mask.left, mask.bottom, mask.right)
    pieces, areas = pieces_of(left, connectivity=4)
    ranks = np.argsort(np.argsort(-areas[1:])) + 1
    return np.append(0, ranks).astype(np.int32)[pieces]


def _with_mask(worm: Worm, mask: Mask) -> Worm:
    """The head stays as sure as it was only if the new midline still ends there."""
    shape = Worm.from_mask(mask, head=None if worm.midline is None else tuple(worm.midline[0]))
    moved = (
        shape.midline is None
        or worm.midline is None
        or np.linalg.norm(shape.midline[0] - worm.midline[0]) > min(3 * worm.width, shape.length / 3)
    )
    worm = reshaped(worm, shape)
    return replace(worm, head_confidence=0.5, head_set_by="model") if moved else worm
