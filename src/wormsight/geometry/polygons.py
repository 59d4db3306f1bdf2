"""From polygons to the pixels whose centres they hold.

Library fills either add the pixels that the edge touches, which widens a thin worm by a tenth, or leave a
hole where a worm crosses itself.
"""

from collections.abc import Sequence

import numpy as np

from wormsight.geometry.mask import Mask, Shape


def polygon_mask(corners: np.ndarray, shape: Shape) -> Mask:
    """The pixels that a polygon winds around, however often."""
    x, y, direction = _crossings(corners, _next(corners), shape[0])
    return _between(np.ceil(x), y, direction, shape)


def rings_mask(rings: Sequence[np.ndarray], shape: Shape) -> Mask:
    """The pixels inside an odd number of the rings, so that a ring may be a hole."""
    start, end = (np.concatenate([np.empty((0, 2)), *points]) for points in (rings, map(_next, rings)))
    x, y, _ = _crossings(start, end, shape[0])
    return _between(np.floor(x) + 1, y, None, shape)


def _next(corners: np.ndarray) -> np.ndarray:
    return np.concatenate([corners[1:], corners[:1]])


def _crossings(start: np.ndarray, end: np.ndarray, height: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where the edges cross the image's rows, and whether they run down (1) or up (-1) there."""
    from_row, to_row = np.ceil([start[:, 1], end[:, 1]]).clip(0, height).astype(int)
    counts = np.abs(to_row - from_row)
    x0, y0, x1, y1 = np.concatenate([start.T, end.T]).repeat(counts, axis=1)
    y = np.arange(len(x0)) + (np.maximum(from_row, to_row) - counts.cumsum()).repeat(counts)
    return x0 + (y - y0) * (x1 - x0) / (rise := y1 - y0), y, np.sign(rise)


def _between(x: np.ndarray, y: np.ndarray, direction: np.ndarray | None, shape: Shape) -> Mask:
    """Each row's crossings cancel, so one running sum over them all tells what is inside."""
    x = x.clip(0, shape[1]).astype(int)
    order = (y * (shape[1] + 1) + x).argsort(kind="stable")  # quick on an outline's long runs
    x, y = x[order], y[order]
    winding = np.arange(1, len(x) + 1) % 2 if direction is None else direction[order].cumsum()
    begins = ((winding[:-1] != 0) & (x[1:] > x[:-1])).nonzero()[0]
    return Mask.of_runs(y[begins], x[begins], x[begins + 1])
