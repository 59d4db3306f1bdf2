"""Reading an image along and across a curve."""

import cv2
import numpy as np

from wormsight.geometry.curves import normals


def sample(image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Bilinear values at two-dimensional arrays of positions. Beyond the image, its edge repeats."""
    x, y = x.astype(np.float32, copy=False), y.astype(np.float32, copy=False)
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def straighten(image: np.ndarray, curve: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """One column for each point of the curve, one row for each offset along its normal (in pixels)."""
    return sample(image, *grid_along(curve, offsets))


def grid_along(curve: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of the points that `straighten` reads."""
    rows, columns = np.ones((len(offsets), 2), np.float32), np.empty((2, 2, len(curve)), np.float32)
    rows[:, 1], columns[:, 0], columns[:, 1] = offsets, curve.T, normals(curve).T
    x, y = rows @ columns  # several times as fast as a broadcast sum
    return x, y
