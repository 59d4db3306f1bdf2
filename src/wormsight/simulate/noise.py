"""Random numbers and patterns that the simulation draws again and again."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.mask import Shape


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def mottle(rng: Generator, shape: Shape, grain: float, grain_across: float | None = None) -> np.ndarray:
    """Smooth noise of about unit spread, with features `grain` pixels long in x."""
    cells = int(shape[0] / (grain_across or grain)) + 2, int(shape[1] / grain) + 2
    return cv2.resize(rng.standard_normal(cells, np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)


def wander(rng: Generator, count: int, turns: float) -> np.ndarray:
    """A smooth random sequence of about unit spread that changes course about `turns` times."""
    return mottle(rng, (1, count), count / turns)[0]


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    if sigma > 4:
        return cv2.stackBlur(image, (2 * int(2.4 * sigma) + 1,) * 2)
    return cv2.GaussianBlur(image, (0, 0), sigma)
