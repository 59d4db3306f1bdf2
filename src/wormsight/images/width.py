"""A worm's width, read from the picture along a midline that a person drew."""

import cv2
import numpy as np

from wormsight.geometry.curves import curve_length, normals, resample
from wormsight.geometry.straighten import sample
from wormsight.geometry.taper import ADULT_TAPER, taper_at

_RATIOS = (7, 35)  # the range of length / width that is searched
_STATIONS = 120
_STEPS = 128  # samples to each side of the midline, out to the widest worm's width


def width_along(image: np.ndarray, midline: np.ndarray) -> float:
    """The greatest width in pixels at which a worm's two sides lie on the strongest edges, of either sign."""
    line, reach = resample(midline, _STATIONS), curve_length(midline) / _RATIOS[0]
    step = reach / _STEPS
    left, top = np.maximum(line.min(axis=0) - reach, 0).astype(int)
    right, bottom = np.maximum(line.max(axis=0) + reach + 2, 1).astype(int)
    patch = image[min(top, image.shape[0] - 1) : bottom, min(left, image.shape[1] - 1) : right]
    patch = cv2.GaussianBlur(patch.astype(np.float32), (0, 0), max(step, 0.5))

    # Offsets shrink with the taper, so that each side of the worm runs along one row.
    offsets = np.arange(-_STEPS, _STEPS + 1)[:, None] * step * taper_at(ADULT_TAPER, _STATIONS)
    points = line - (left, top) + offsets[..., None] * normals(line)
    strip = sample(patch, points[..., 0], points[..., 1])[:, _STATIONS // 6 : -_STATIONS // 6]
    edges = np.abs(np.gradient(cv2.GaussianBlur(strip, (0, 0), sigmaX=2, sigmaY=1.4), axis=0))

    # A drawn line strays from the middle, so each stretch may shift its pair of edges a little.
    def strength(half: int) -> float:
        shifts = _STEPS + np.arange(-(half // 3), half // 3 + 1)
        return float(np.sqrt(edges[shifts - half] * edges[shifts + half]).max(axis=0).mean())

    halves = range(_STEPS * _RATIOS[0] // (2 * _RATIOS[1]), _STEPS // 2 + 1)
    # In a raft, the far sides of the neighbours are edges too, so a narrower fit has the advantage.
    return 2 * step * max(halves, key=lambda half: strength(half) / half**0.2)
