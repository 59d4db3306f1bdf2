"""Where an image with unlabelled worms is surely empty."""

import cv2
import numpy as np

_FAINTEST_EDGE = 0.2  # of the labelled worms' median edge


def surely_empty(image: np.ndarray, labelled: np.ndarray, worm_width: float) -> np.ndarray:
    """The pixels far from any edge: every part of a worm is within half its width of its outline."""
    if not labelled.any():
        return np.zeros(image.shape, bool)
    soft = cv2.GaussianBlur(image.astype(np.float32), (0, 0), max(1.0, worm_width / 12))
    slope = cv2.magnitude(cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1))
    outlines = cv2.morphologyEx(labelled.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    flat = slope < _FAINTEST_EDGE * np.median(slope[outlines] if outlines.any() else slope)
    return cv2.distanceTransform((flat & ~labelled).view(np.uint8), cv2.DIST_L2, 3) > 0.75 * worm_width
