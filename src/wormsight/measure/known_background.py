"""Where an image with unlabelled worms is surely empty."""

import cv2
import numpy as np

_FAINTEST_EDGE = 0.2  # of the labelled worms' median edge
_ABOVE_NOISE = 4.5  # SDs of a slope


def surely_empty(image: np.ndarray, labelled: np.ndarray, worm_width: float, noise: float = 0) -> np.ndarray:
    """The pixels far from any edge: every part of a worm is within half its width of its outline.

    Given the pixels' `noise`, slopes that it explains are no edges, however faint the worms are.
    """
    if not labelled.any():
        return np.zeros(image.shape, bool)
    sigma = max(1.0, worm_width / 12)
    soft = cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)
    slope = cv2.magnitude(cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1))
    outlines = cv2.morphologyEx(labelled.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    edge = float(np.median(slope[outlines] if outlines.any() else slope))
    slope_noise = noise * np.sqrt(8 / np.pi) / (sigma**2 + 0.4)  # of white noise, after both filters
    flat = slope < max(_FAINTEST_EDGE * edge, _ABOVE_NOISE * slope_noise)
    return cv2.distanceTransform((flat & ~labelled).view(np.uint8), cv2.DIST_L2, 3) > 0.75 * worm_width
