"""The flags that follow from the worms' geometry, whoever made them."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.mask import Shape, neighbour_pairs
from wormsight.geometry.taper import ADULT_TAPER, taper_at
from wormsight.images.outside import Outside
from wormsight.segment.settings import Limits
from wormsight.worm import MODEL_DOUBTS, Flag, Worm

_OVERLAP_SHARE = 0.03  # neighbours in a raft share a sliver along their sides, which is no crossing
_USUAL_RATIO = (6, 32)  # length / width
_USUAL_AREA = (0.4, 2.0)  # relative to the image's median worm
_TAPER_TOLERANCE = 0.26  # root mean square, as a share of the greatest width
_TOUCHING = 1.5  # pixels, from centre to centre
_BLUNT = 0.8  # of the greatest width, half a width from the tip
_SHORT = 0.65  # of the image's median length


def flagged(
    worms: Sequence[Worm], shape: Shape, limits: Limits, outside: Sequence[Outside] = ()
) -> list[Worm]:
    """All worms of one image, with their flags brought up to date. The limits are in pixels."""
    real = [worm for worm in worms if not worm.rejected]
    overlapping = _overlapping(real)
    whole = [worm for worm in real if not worm.cut and _gap_to_edge(worm, shape) > 0]
    typical_area = np.median([worm.mask.area for worm in whole]) if len(whole) >= 3 else None
    typical_length = np.median(lengths) if (lengths := [w.length for w in whole if w.length > 0]) else 0.0

    def is_cut(worm: Worm, border: int) -> bool:
        return (
            worm.cut
            or _gap_to_edge(worm, shape) <= border
            or any(_runs_into(part, worm, border, typical_length) for part in outside)
        )

    def flags_of(worm: Worm) -> frozenset[Flag]:
        applies = {
            Flag.EDGE: limits.border is not None and is_cut(worm, limits.border),
            Flag.OVERLAP: worm in overlapping,
            Flag.ODD_SHAPE: _has_odd_shape(worm),
            Flag.ODD_SIZE: typical_area is not None and _outside(worm.mask.area / typical_area, *_USUAL_AREA),
            Flag.UNSURE_HEAD: worm.midline is not None and not worm.head_is_sure,
            Flag.LIMIT: fails_limits(worm, limits),
        }
        # Only a decoder can tell these, so they stay until a person changes the worm.
        from_decoder = worm.flags & MODEL_DOUBTS if worm.origin == "model" else frozenset()
        return from_decoder | {flag for flag, holds in applies.items() if holds}

    return [replace(worm, flags=flags_of(worm)) for worm in worms]


def _overlapping(worms: list[Worm]) -> set[Worm]:
    found = set()
    for i, j in neighbour_pairs([worm.mask for worm in worms]):
        shared = worms[i].mask.shared_area(worms[j].mask)
        found |= {worm for worm in (worms[i], worms[j]) if shared > _OVERLAP_SHARE * worm.mask.area}
    return found


def _gap_to_edge(worm: Worm, shape: Shape) -> int:
    mask = worm.mask
    return min(mask.top, mask.left, shape[0] - mask.bottom, shape[1] - mask.right)


def _runs_into(outside: Outside, worm: Worm, border: int, typical_length: float) -> bool:
    """Whole worms touch a wall too. There, and where an outline stops just short, its shape decides."""
    mask, reach = worm.mask, border + outside.blur + max(worm.width / 2, 2)
    pad = int(reach) + 2
    box = mask.top - pad, mask.left - pad, mask.bottom + pad, mask.right + pad
    if not (hidden := outside.mask.window(*box)).any():
        return False
    distance = cv2.distanceTransform((~hidden).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3)
    gap = distance[mask.window(*box)].min(initial=np.inf)
    if not outside.is_wall and gap <= border + max(outside.blur, _TOUCHING):
        return True
    if worm.midline is None or worm.widths is None:
        return False
    columns, rows = (np.rint(worm.midline[[0, -1]]).astype(int) - (box[1], box[0])).T
    is_near = distance[rows.clip(0, len(distance) - 1), columns.clip(0, distance.shape[1] - 1)] <= reach
    inset = min(round(len(worm.widths) * worm.width / 2 / max(worm.length, 1)), len(worm.widths) // 2)
    is_blunt = worm.widths[[inset, -1 - inset]] >= _BLUNT * worm.width
    return bool((is_near & (is_blunt | (worm.length < _SHORT * typical_length))).any())


def _has_odd_shape(worm: Worm) -> bool:
    if worm.widths is None:
        return False
    deviation = worm.widths / worm.width - taper_at(ADULT_TAPER, len(worm.widths))
    return (
        _outside(worm.length / worm.width, *_USUAL_RATIO) or np.sqrt(np.mean(deviation**2)) > _TAPER_TOLERANCE
    )


def fails_limits(worm: Worm, limits: Limits) -> bool:
    length = worm.width if worm.midline is None else worm.length
    return (
        _outside(length, limits.min_length, limits.max_length)
        or _outside(worm.width, limits.min_width, limits.max_width)
        or _outside(length / worm.width, limits.min_ratio, limits.max_ratio)
    )


def _outside(value: float, low: float | None, high: float | None) -> bool:
    return bool((low is not None and value < low) or (high is not None and value > high))
