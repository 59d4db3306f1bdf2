"""Judging a region of worm pixels: one worm, several that touch, or none."""

from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.tube import tube_mask
from wormsight.worm import Flag, Worm

_OVERSIZE = 1.5  # times the typical area
_UNBRANCHED = 0.9  # share of a single worm that lies in the tube around its midline
_SURROUND = 8  # pixels


def flag_touching(worm: Worm, typical_area: float | None, shape: Shape) -> Worm:
    """Flagged as a probable merge if it is too large for one worm, or has a limb off its midline."""
    touching = typical_area is not None and worm.mask.area > _OVERSIZE * typical_area
    if not touching and worm.midline is not None and worm.widths is not None:
        tube = tube_mask(worm.midline, worm.widths + 0.2 * worm.width, shape)
        touching = worm.mask.shared_area(tube) < _UNBRANCHED * worm.mask.area
    return (
        replace(worm, flags=worm.flags | {Flag.MERGE}, confidence=worm.confidence / 2) if touching else worm
    )


def stands_out(mask: Mask, image: np.ndarray) -> bool:
    """Whether the raw pixels differ from those around them, in level or in spread, by more than noise.

    Adjusting gives an empty frame the contrast of a full one, and a tree then finds regions in its noise.
    """
    top, left = max(mask.top - _SURROUND, 0), max(mask.left - _SURROUND, 0)
    patch = image[top : mask.bottom + _SURROUND, left : mask.right + _SURROUND]
    inside = mask.window(top, left, top + patch.shape[0], left + patch.shape[1])
    near = cv2.dilate(inside.view(np.uint8), np.ones((2 * _SURROUND + 1,) * 2, np.uint8)) > 0
    around = patch[near & ~inside].astype(float)
    if not around.size:
        return False
    level = np.median(around)
    noise = np.percentile(np.abs(around - level), 60)  # robust to a bright neighbour
    return bool(np.abs(patch[inside] - level).mean() > 1.5 * noise)
