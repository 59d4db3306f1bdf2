"""The same picture on grids of different size."""

import cv2
import numpy as np

from wormsight.geometry.mask import Shape


def scaled_shape(shape: Shape, scale: float) -> Shape:
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def resized(image: np.ndarray, shape: Shape) -> np.ndarray:
    """Averaged when shrinking, bilinear when enlarging."""
    method = cv2.INTER_AREA if shape[0] < image.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(image, shape[::-1], interpolation=method)


def rescaled_points(points: np.ndarray, source: Shape, target: Shape) -> np.ndarray:
    """Where (x, y) points land when an image is resized. The images' corners coincide, not their first pixels."""
    return (points + 0.5) * (target[1] / source[1], target[0] / source[0]) - 0.5


class Pyramid:
    """An image and its halvings, each made when first needed."""

    def __init__(self, image: np.ndarray) -> None:
        self.shape: Shape = image.shape
        self._levels = [image]

    def level(self, scale: float) -> np.ndarray:
        """The smallest halving that is at least `scale` times the image's size, or the image itself."""
        wanted = max(0, int(np.floor(-np.log2(scale))))
        while len(self._levels) <= wanted:
            self._levels.append(resized(self._levels[-1], scaled_shape(self._levels[-1].shape, 0.5)))
        return self._levels[wanted]

    def at(self, scale: float) -> np.ndarray:
        return resized(self.level(scale), scaled_shape(self.shape, scale))
