"""Rectangles that cover the marked cells of a grid, so that the finder can skip empty ground."""

import numpy as np

Box = tuple[int, int, int, int]  # top, left, bottom, right
_FULL = 0.7  # a box with this share of marked cells is not worth dividing


def patches(marked: np.ndarray, top: int = 0, left: int = 0) -> list[Box]:
    """They do not overlap, and cost no more than one around all, if each needs a margin of one cell."""
    rows, columns = (np.flatnonzero(marked.any(axis=axis)).tolist() for axis in (1, 0))
    if not rows:
        return []
    marked = marked[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    (height, width), top, left = marked.shape, top + rows[0], left + columns[0]
    whole = [(top, left, top + height, left + width)]
    if np.count_nonzero(marked) > _FULL * marked.size:
        return whole
    if height > width:
        cut = _emptiest(marked.sum(axis=1))
        parts = patches(marked[:cut], top, left) + patches(marked[cut:], top + cut, left)
    else:
        cut = _emptiest(marked.sum(axis=0))
        parts = patches(marked[:, :cut], top, left) + patches(marked[:, cut:], top, left + cut)
    return min(whole, parts, key=_cost)


def _emptiest(counts: np.ndarray) -> int:
    """A line in the middle half, so that the division soon ends."""
    start = max(len(counts) // 4, 1)
    return start + int(counts[start : len(counts) - start + 1].argmin())


def _cost(boxes: list[Box]) -> int:
    return sum((bottom - top + 2) * (right - left + 2) for top, left, bottom, right in boxes)
