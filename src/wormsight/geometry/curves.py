"""Open curves, as (n, 2) arrays of points.

These run thousands of times for an image, on short arrays, so their time is that of their NumPy calls.
"""

from functools import lru_cache

import numpy as np


def as_complex(points: np.ndarray) -> np.ndarray:
    """x + iy of each point, to be read only."""
    return np.ascontiguousarray(points[:, :2], np.float64).view(np.complex128)[:, 0]


def as_points(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.complex128).view(np.float64).reshape(-1, 2)


def arc_lengths(points: np.ndarray) -> np.ndarray:
    """Distance along the curve from its start to each point."""
    line, along = as_complex(points), np.zeros(len(points))
    np.add.accumulate(np.abs(line[1:] - line[:-1]), out=along[1:])
    return along


def curve_length(points: np.ndarray) -> float:
    return float(arc_lengths(points)[-1])


def resample(points: np.ndarray, count: int) -> np.ndarray:
    """`count` evenly spaced points. Columns after x and y, such as a width, are interpolated with them."""
    along, spaced = arc_lengths(points), np.empty((count, points.shape[1]))
    wanted = np.arange(count, dtype=np.float64) * (along[-1] / (count - 1))
    for column in range(points.shape[1]):
        spaced[:, column] = np.interp(wanted, along, points[:, column])
    return spaced


def headings(points: np.ndarray) -> np.ndarray:
    """Unit vectors along the curve, as complex numbers."""
    line = as_complex(points)
    padded = np.concatenate([line[:1], line, line[-1:]])
    steps = padded[2:] - padded[:-2]
    return steps / np.maximum(np.abs(steps), 1e-9)


def tangents(points: np.ndarray) -> np.ndarray:
    """Unit vectors along the curve."""
    return as_points(headings(points))


def normals(points: np.ndarray) -> np.ndarray:
    """Unit vectors across the curve: +y for a curve that runs along +x."""
    return as_points(headings(points) * 1j)


def smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth along the first axis, `sigma` in samples, without moving the ends or flattening bends.

    A plain Gaussian pulls a bend inwards and so shortens the curve; smoothing what it removed and
    adding that back (Tukey's twicing) cancels the error.
    """
    reach = min(int(6 * sigma) + 1, len(values) - 1)
    first, last = values[0], values[-1]
    before, after = first + first - values[reach:0:-1], last + last - values[-2 : -reach - 2 : -1]
    padded = np.concatenate([before, values, after], dtype=np.float64).reshape(len(values) + 2 * reach, -1)
    kernel, smoothed = _twiced_gaussian(sigma, reach), np.empty((len(values), padded.shape[1]))
    for column in range(padded.shape[1]):
        smoothed[:, column] = np.correlate(padded[:, column], kernel)
    return smoothed.reshape(values.shape)


@lru_cache(256)
def _twiced_gaussian(sigma: float, reach: int) -> np.ndarray:
    once = np.exp(-0.5 * (np.arange(-(reach // 2), reach // 2 + 1) / sigma) ** 2)
    once /= once.sum()
    return np.pad(2 * np.pad(once, reach // 2) - np.convolve(once, once), reach % 2)


def spline_through(clicks: np.ndarray, count: int) -> np.ndarray:
    """`count` evenly spaced points on a smooth curve through at least two distinct clicks."""
    from scipy.interpolate import CubicSpline

    along, distinct = np.unique(arc_lengths(clicks), return_index=True)
    spline = CubicSpline(along, clicks[distinct], bc_type="natural")
    return resample(spline(np.linspace(0, along[-1], 4 * count)), count)
