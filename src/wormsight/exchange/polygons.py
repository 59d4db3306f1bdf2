"""Masks to and from polygons, in coordinates where the pixel (x, y) spans x to x + 1 and y to y + 1."""

from collections.abc import Sequence

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask, Shape
from wormsight.images import limits


def filled(rings: Sequence[np.ndarray], shape: Shape) -> Mask:
    """The pixels whose centres lie inside an odd number of the (n, 2) rings, so that a ring may be a hole.

    OpenCV's fill would add every pixel that the outline touches, and so fatten each worm by one pixel.
    """
    start = np.concatenate([np.empty((0, 2)), *rings]) - 0.5
    end = np.concatenate([np.empty((0, 2)), *(np.roll(ring, -1, axis=0) for ring in rings)]) - 0.5
    if not np.isfinite(start).all():
        raise WormsightError("an outline has a point that is not a number")
    first, last = np.sort(np.clip(np.ceil([start[:, 1], end[:, 1]]), 0, shape[0]).astype(int), axis=0)
    counts = last - first
    limits.check_limit("pixels of outline", int(counts.sum()), limits.MAX_OUTLINE)
    edge = np.repeat(np.arange(len(start)), counts)
    if not len(edge):
        return Mask.of(np.zeros((0, 0), bool))
    y = np.arange(len(edge)) + (last - np.cumsum(counts))[edge]
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    x = np.clip(np.floor(x0 + (y - y0) / (y1 - y0) * (x1 - x0)) + 1, 0, shape[1]).astype(int)
    crossings = np.zeros((np.ptp(y) + 1, np.ptp(x) + 1), bool)
    np.logical_xor.at(crossings, (y - y.min(), x - x.min()), True)
    return Mask.of(np.logical_xor.accumulate(crossings, axis=1), y.min(), x.min())


def rings_of(mask: Mask) -> list[np.ndarray]:
    """Outlines along the pixels' edges, of each piece and each hole. `filled` gives back the same mask."""
    # At twice the size, every pixel of a contour touches one corner of the original grid.
    doubled = mask.pixels.view(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = [(contour[:, 0] + 1) // 2 + (mask.left, mask.top) for contour in contours]
    return [ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)] for ring in rings]
