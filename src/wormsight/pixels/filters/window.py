"""Statistics over a disc around each pixel, and the pixel's neighbours."""

import cv2
import numpy as np

from wormsight.pixels.filters.gaussian import Planes


def mean(image: np.ndarray, radius: float) -> Planes:
    return [_mean(image.astype(float), radius)]


def variance(image: np.ndarray, radius: float) -> Planes:
    values = image.astype(float)
    return [_mean(values**2, radius) - _mean(values, radius) ** 2]


def minimum(image: np.ndarray, radius: float) -> Planes:
    return [cv2.erode(image, _disc(radius), borderType=cv2.BORDER_REPLICATE)]


def maximum(image: np.ndarray, radius: float) -> Planes:
    return [cv2.dilate(image, _disc(radius), borderType=cv2.BORDER_REPLICATE)]


def median(image: np.ndarray, radius: float) -> Planes:
    from skimage.filters import rank

    disc = _disc(radius)
    margin = len(disc) // 2
    return [rank.median(np.pad(image, margin, mode="edge"), disc)[margin:-margin, margin:-margin]]


def neighbours(image: np.ndarray, distance: int) -> Planes:
    padded, (height, width) = np.pad(image, distance, mode="reflect"), image.shape
    starts = 0, distance, 2 * distance
    return [padded[y : y + height, x : x + width] for x in starts for y in starts if not x == y == distance]


def whole_sums(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Sums of whole numbers under a kernel of ones, less the noise of OpenCV's Fourier transform."""
    return np.rint(cv2.filter2D(values, -1, kernel.astype(float), borderType=cv2.BORDER_REPLICATE))


def _mean(values: np.ndarray, radius: float) -> np.ndarray:
    disc = _disc(radius)
    return whole_sums(values, disc) / np.count_nonzero(disc)


def _disc(radius: float) -> np.ndarray:
    reach = int(np.sqrt(radius**2 + 1))
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    return (x**2 + y**2 <= radius**2 + 1).astype(np.uint8)
