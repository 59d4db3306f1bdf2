"""A mask's edge as it is drawn on the screen."""

import cv2
import numpy as np

from wormsight.geometry.mask import Mask


def outlines_of(mask: Mask) -> list[np.ndarray]:
    """Closed lines of (x, y), smoothed so that the pixels' steps do not show."""
    pixels = np.ascontiguousarray(mask.pixels).view(np.uint8)
    found, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=(mask.left, mask.top))
    smooth = (
        c.take(np.arange(len(c)) + np.arange(-2, 3)[:, None], axis=0, mode="wrap").mean(0) for c in found
    )
    return [cv2.approxPolyDP(line.astype(np.float32), 0.35, True)[:, 0] for line in smooth]
