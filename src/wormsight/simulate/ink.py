"""Drawing the things that are no worm, on an 8-bit plane that then darkens or lights the picture."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.simulate.noise import wander
from wormsight.simulate.postures import curve_of

_FRACTION_BITS = 3
_POINTS = 120


def anywhere(rng: Generator, ink: np.ndarray) -> np.ndarray:
    return rng.random(2) * ink.shape[::-1]


def draw_line(ink: np.ndarray, points: np.ndarray, value: float, thickness: float) -> None:
    fixed = (points * 2**_FRACTION_BITS).astype(np.int32)
    cv2.polylines(ink, [fixed], False, value, max(1, round(thickness)), cv2.LINE_AA, _FRACTION_BITS)


def long_curve(
    rng: Generator, ink: np.ndarray, length: float, waviness: float, turns: float, bend: float = 0
) -> np.ndarray:
    """Its middle lies in the picture. `bend` is a steady turn from end to end, in radians."""
    headings = rng.uniform(0, 7) + waviness * wander(rng, _POINTS, turns) + np.linspace(0, bend, _POINTS)
    curve = curve_of(headings, length)
    return curve - curve[_POINTS // 2] + anywhere(rng, ink)
