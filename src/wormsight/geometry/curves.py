"""Open curves, as (n, 2) arrays of points."""

from functools import lru_cache

import numpy as np


def arc_lengths(points: np.ndarray) -> np.ndarray:
    """Distance along the curve from its start to each point."""
    steps = points[1:] - points[:-1]
    along = np.zeros(len(points))
    np.cumsum(np.hypot(steps[:, 0], steps[:, 1]), out=along[1:])
    return along


def curve_length(points: np.ndarray) -> float:
    return float(arc_lengths(points)[-1])


def resample(points: np.ndarray, count: int) -> np.ndarray:
    """`count` evenly spaced points. Columns after x and y, such as a width, are interpolated with them."""
    along = arc_lengths(points)
    wanted = np.arange(count) * (along[-1] / (count - 1))
    return np.column_stack([np.interp(wanted, along, column) for column in points.T])


def tangents(points: np.ndarray) -> np.ndarray:
    """Unit vectors along the curve."""
    steps = np.concatenate([points[1:2] - points[:1], points[2:] - points[:-2], points[-1:] - points[-2:-1]])
    return steps / np.maximum(np.hypot(steps[:, 0], steps[:, 1]), 1e-9)[:, None]


def normals(points: np.ndarray) -> np.ndarray:
    """Unit vectors across the curve: +y for a curve that runs along +x."""
    return tangents(points)[:, ::-1] * (-1, 1)


def smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth along the first axis, `sigma` in samples, without moving the ends or flattening bends.

    A plain Gaussian pulls a bend inwards and so shortens the curve; smoothing what it removed and
    adding that back (Tukey's twicing) cancels the error.
    """
    reach = min(int(6 * sigma) + 1, len(values) - 1)
    before, after = 2 * values[0] - values[reach:0:-1], 2 * values[-1] - values[-2 : -reach - 2 : -1]
    padded = np.concatenate([before, values, after], dtype=np.float64).reshape(len(values) + 2 * reach, -1)
    kernel = _twiced_gaussian(sigma, reach)
    return np.array([np.correlate(column, kernel) for column in padded.T]).T.copy().reshape(values.shape)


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
