"""Filters that keep edges: bilateral, the Lipschitz top hat and anisotropic diffusion.

The libraries' filters of these names use other windows and weights, so these are written out.
"""

import cv2
import numpy as np
from numba import njit

from wormsight.pixels.filters.gaussian import Planes
from wormsight.pixels.prepare import stretched

_CROSS_WEIGHTS = np.array([2 - np.sqrt(2), 2 * np.sqrt(2) - 2, 2 - np.sqrt(2)]) / 4


def bilateral(image: np.ndarray, radius: float, grey_range: float) -> Planes:
    offsets, differences = np.arange(-int(radius), int(radius) + 1), np.arange(256)
    near = np.exp(-((offsets / (0.4 * (radius + 1))) ** 2) / 2)
    alike = np.exp(-((differences / (0.4 * (grey_range + 1))) ** 2) / 2) * (differences <= grey_range)
    # Single precision, as in Fiji: it decides which way a nearly whole mean is rounded down.
    padded = np.pad(stretched(image), int(radius))
    return [_bilateral(*(array.astype(np.float32) for array in (padded, near, alike)))]


@njit(cache=True, nogil=True)
def _bilateral(padded: np.ndarray, near: np.ndarray, alike: np.ndarray) -> np.ndarray:
    side = len(near)
    result = np.empty((padded.shape[0] - side + 1, padded.shape[1] - side + 1))
    for y, x in np.ndindex(result.shape):
        centre, total, weights = padded[y + side // 2, x + side // 2], np.float32(0), np.float32(0)
        for row in range(side):
            line = padded[y + row, x : x + side]
            for column in range(side):
                weight = near[row] * near[column] * alike[np.uint8(abs(line[column] - centre))]
                total += weight * line[column]
                weights += weight
        result[y, x] = np.floor(total / weights)
    return result


def lipschitz(image: np.ndarray, slope: float) -> Planes:
    values = stretched(image).astype(np.int16)
    cover, previous = values, None
    axial, diagonal = int(slope), int(slope * np.sqrt(2))
    cross, square = (cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT))
    while previous is None or (cover != previous).any():  # at most 255 / slope rounds
        reached = np.maximum(cv2.dilate(cover, cross) - axial, cv2.dilate(cover, square) - diagonal)
        cover, previous = np.maximum(cover, reached), cover
    return [255 - (cover - values)]


def diffusion(image: np.ndarray, smoothings: int, along_edges: float, rounds: int = 20) -> Planes:
    """Tschumperlé and Deriche's scheme. It is chaotic: rounding alone moves pixels by some grey levels."""
    values, unit = image.astype(np.float32), float(image.std()) / 256
    low, high = values.min(), values.max()
    difference = np.array([-1.0, 0, 1])
    for _ in range(rounds if unit else 0):
        x = cv2.sepFilter2D(values, -1, difference, _CROSS_WEIGHTS, borderType=cv2.BORDER_REPLICATE)
        y = cv2.sepFilter2D(values, -1, _CROSS_WEIGHTS, difference, borderType=cv2.BORDER_REPLICATE)
        steepness = x**2 + y**2
        edge = np.log(1 + steepness / unit**2)
        along = np.exp(-along_edges * edge)
        excess = (np.exp(-0.9 * edge) - along) / np.maximum(steepness, 1e-20)
        tensor = along + excess * x * x, excess * x * y / 2, along + excess * y * y
        for _ in range(smoothings):
            flow = _flow(cv2.copyMakeBorder(values, 1, 1, 1, 1, cv2.BORDER_REPLICATE), *tensor)
            fastest = cv2.norm(flow, cv2.NORM_INF) or 1
            cv2.scaleAdd(flow, 120 * unit / fastest, values, dst=values).clip(low, high, out=values)
    return [np.floor(values)]


@njit(cache=True, nogil=True)
def _flow(padded: np.ndarray, xx: np.ndarray, half_xy: np.ndarray, yy: np.ndarray) -> np.ndarray:
    flow = np.empty_like(xx)
    for y in range(flow.shape[0]):
        above, row, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(flow.shape[1]):
            twice = row[x + 1] + row[x + 1]
            flow[y, x] = (
                xx[y, x] * (row[x] + row[x + 2] - twice)
                + half_xy[y, x] * (above[x] + below[x + 2] - above[x + 2] - below[x])
                + yy[y, x] * (above[x + 1] + below[x + 1] - twice)
            )
    return flow
