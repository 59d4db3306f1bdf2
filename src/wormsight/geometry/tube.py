"""From a midline and its widths to a mask."""

import numpy as np

from wormsight.geometry.curves import normals
from wormsight.geometry.mask import Mask, Shape


def tube_outline(midline: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The closed outline: down one side and back up the other."""
    half = normals(midline) * widths[:, None] / 2
    return np.concatenate([midline + half, (midline - half)[::-1]])


def tube_mask(midline: np.ndarray, widths: np.ndarray, shape: Shape) -> Mask:
    return polygon_mask(tube_outline(midline, widths), shape)


def polygon_mask(corners: np.ndarray, shape: Shape) -> Mask:
    """The pixels of an image whose centres a polygon winds around.

    Library fills either add the pixels that the edge touches, which widens a thin worm by a tenth,
    or leave a hole where a worm crosses itself.
    """
    limit = (shape[1], shape[0])
    left, top = np.clip(np.ceil(corners.min(axis=0)), 0, limit).astype(int)
    right, bottom = np.clip(np.ceil(corners.max(axis=0)), 0, limit).astype(int)
    start, end = corners, np.roll(corners, -1, axis=0)
    from_row, to_row = (np.clip(np.ceil(p[:, 1]), top, bottom).astype(int) for p in (start, end))

    rows_crossed = np.abs(to_row - from_row)
    edge = np.repeat(np.arange(len(corners)), rows_crossed)
    nth = np.arange(len(edge)) - (np.cumsum(rows_crossed) - rows_crossed)[edge]
    y = np.minimum(from_row, to_row)[edge] + nth
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    x = np.clip(np.ceil(x0 + (y - y0) * (x1 - x0) / (y1 - y0)), left, right).astype(int)

    # Each row's crossings cancel, so one running sum over the flattened box gives the winding number.
    row_length = right - left + 1
    position = (y - top) * row_length + x - left
    order = np.argsort(position)
    inside = np.append(False, np.cumsum(np.sign(y1 - y0)[order]) != 0)
    runs = np.diff(position[order], prepend=0, append=(bottom - top) * row_length)
    return Mask.of(np.repeat(inside, runs).reshape(bottom - top, row_length), top, left)
