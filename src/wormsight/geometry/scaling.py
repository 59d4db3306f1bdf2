"""The same picture on grids of different size."""

import math

import cv2
import numpy as np

from wormsight.geometry.mask import Mask, Shape


def scaled_shape(shape: Shape, scale: float) -> Shape:
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def resized(image: np.ndarray, shape: Shape) -> np.ndarray:
    """Averaged when shrinking, bilinear when enlarging."""
    method = cv2.INTER_AREA if shape[0] < image.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(image, shape[::-1], interpolation=method)


def rescaled_points(points: np.ndarray, source: Shape, target: Shape) -> np.ndarray:
    """Where (x, y) points land on resizing. The images' corners coincide, not their first pixels."""
    return (points + 0.5) * np.array([target[1] / source[1], target[0] / source[0]]) - 0.5


def rescaled_mask(mask: Mask, source: Shape, target: Shape) -> Mask:
    """Each target pixel takes the source pixel under its centre."""

    def axis(start: int, stop: int, ratio: float) -> tuple[int, np.ndarray]:
        first, last = (math.ceil(edge * ratio - 0.5) for edge in (start, stop))
        return first, (((np.arange(first, last) + 0.5) / ratio).astype(int) - start)

    top, rows = axis(mask.top, mask.bottom, target[0] / source[0])
    left, columns = axis(mask.left, mask.right, target[1] / source[1])
    return Mask.of(mask.pixels.take(rows, 0, mode="clip").take(columns, 1, mode="clip"), top, left)


class Pyramid:
    """An image and its halvings, each made when first needed."""

    def __init__(self, image: np.ndarray) -> None:
        self.shape: Shape = image.shape
        self._levels = [image]

    def level(self, scale: float) -> np.ndarray:
        """The smallest halving that is at least `scale` times the image's size, or the image itself."""
        wanted = max(0, math.floor(-math.log2(scale)))
        while len(self._levels) <= wanted:
            self._levels.append(resized(self._levels[-1], scaled_shape(self._levels[-1].shape, 0.5)))
        return self._levels[wanted]

    def at(self, scale: float) -> np.ndarray:
        return resized(self.level(scale), scaled_shape(self.shape, scale))
