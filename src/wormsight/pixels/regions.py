"""Judging a region of worm pixels: one worm, several that touch, or none."""

from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.tube import tube_mask
from wormsight.worm import Flag, Worm

OVERSIZE = 1.5  # times the typical area
_UNBRANCHED = 0.9  # share of a single worm that lies in the tube around its midline
_ABOVE_NOISE = 1.25  # SDs; noise alone lies 0.8 from its middle, on average


def flag_touching(worm: Worm, typical_area: float | None, shape: Shape) -> Worm:
    """Flagged as a probable merge if it is too large for one worm, or has a limb off its midline."""
    touching = typical_area is not None and worm.mask.area > OVERSIZE * typical_area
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
    reach = max(4, round(mask.area**0.5 / 4))
    top, left = max(mask.top - reach, 0), max(mask.left - reach, 0)
    patch = image[top : mask.bottom + reach, left : mask.right + reach].astype(np.float32)
    inside = mask.window(top, left, top + patch.shape[0], left + patch.shape[1])
    around = cv2.dilate(inside.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)).view(bool) & ~inside
    # Noise is taken from steps between close pixels, or a glow or a neighbour would count as noise.
    steps = np.abs(patch[:, 2:] - patch[:, :-2])[around[:, 2:] & around[:, :-2]]
    if not steps.size:
        return bool(np.ptp(patch))
    noise = np.percentile(steps, 68) / np.sqrt(2)
    return bool(np.abs(patch[inside] - np.median(patch[around])).mean() > _ABOVE_NOISE * noise)
