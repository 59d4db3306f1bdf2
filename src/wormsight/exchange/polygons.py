"""Masks to and from polygons, in coordinates where the pixel (x, y) spans x to x + 1 and y to y + 1."""

from collections.abc import Sequence

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.polygons import rings_mask
from wormsight.images import limits


def filled(rings: Sequence[np.ndarray], shape: Shape) -> Mask:
    """The pixels whose centres lie inside an odd number of the (n, 2) rings."""
    if not all(np.isfinite(ring).all() for ring in rings):
        raise WormsightError("an outline has a point that is not a number")
    rows = sum(np.abs(np.diff(ring[:, 1].clip(0, shape[0]))).sum() for ring in rings)
    limits.check_limit("pixels of outline", int(rows), limits.MAX_OUTLINE)
    return rings_mask([ring - 0.5 for ring in rings], shape)


def rings_of(mask: Mask) -> list[np.ndarray]:
    """Outlines along the pixels' edges, of each piece and each hole. `filled` gives back the same mask."""
    # At twice the size, every pixel of a contour touches one corner of the original grid.
    doubled = mask.pixels.view(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = [(contour[:, 0] + 1) // 2 + (mask.left, mask.top) for contour in contours]
    return [ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)] for ring in rings]
