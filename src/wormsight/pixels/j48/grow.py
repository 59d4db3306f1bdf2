"""Growing the tree. Each attribute is sorted once, and a node is a stretch of all the sorted lists."""

import numpy as np
from numba import njit
from scipy.special import xlogy

from wormsight.pixels.j48.tree import LEAF, Nodes

_EQUAL = 1e-6  # Weka takes closer gains to be the same
_DISTINCT = 1e-5  # and puts no cut between closer values


def n_log_n(counts: np.ndarray) -> np.ndarray:
    return xlogy(counts, counts) / np.log(2)


def grow(rows: np.ndarray, is_worm: np.ndarray, min_leaf: int) -> Nodes:
    order = np.argsort(np.ascontiguousarray(rows.T), axis=1).astype(np.uint32)
    everything = np.ascontiguousarray(np.take_along_axis(rows.T, order, axis=1))
    values, goes_left = everything.copy(), np.zeros(len(rows), np.uint8)
    terms, worm = n_log_n(np.arange(len(rows) + 1)), is_worm.astype(np.uint8)

    spans = [(0, len(rows), int(worm.sum()))]  # start, end and worm rows of each node; grows as it is read
    tests, children = [], []
    for start, end, worms in spans:
        column, cut, worms_left = _best_cut(values, order, worm, terms, start, end, worms, min_leaf)
        if column == LEAF:
            tests.append((LEAF, 0.0))
            children.append((0, 0))
            continue
        tests.append((column, _threshold(everything[column], values[column, cut - 1], values[column, cut])))
        children.append((len(spans), len(spans) + 1))
        spans += [(start, cut, worms_left), (cut, end, worms - worms_left)]
        _partition(values, order, goes_left, column, start, cut, end)
    columns, thresholds = zip(*tests, strict=True)
    counts = [(worms, end - start - worms) for start, end, worms in spans]
    return Nodes(np.array(columns), np.array(thresholds), np.array(children), np.array(counts))


@njit(cache=True, nogil=True)
def _threshold(everything: np.ndarray, below: float, above: float) -> float:
    """The greatest training value up to the middle of the cut."""
    middle = (np.float64(below) + np.float64(above)) / 2
    return everything[np.searchsorted(everything, middle if middle < above else below, side="right") - 1]


@njit(cache=True, nogil=True)
def _best_cut(
    values: np.ndarray,
    order: np.ndarray,
    worm: np.ndarray,
    terms: np.ndarray,
    start: int,
    end: int,
    worms: int,
    min_leaf: int,
) -> tuple[int, int, int]:
    """Of the attributes with at least average gain, the one with the best gain ratio: its column,
    the place of its cut, and the worm rows before that."""
    size, best = end - start, (LEAF, 0, 0)
    if worms == 0 or worms == size or size < 2 * min_leaf:
        return best
    least = int(np.ceil((min_leaf if size / 20 <= min_leaf else min(25, size / 20)) - _EQUAL))
    found = [
        _scan(values[column, start:end], order[column, start:end], worm, terms, worms, least)
        for column in range(len(values))
    ]
    gains = np.array([gain for gain, _, _ in found])
    usable, best_ratio = gains > _EQUAL, 0.0
    if usable.any():
        for column in np.flatnonzero(usable & (gains >= gains[usable].mean() - 1e-3)):
            gain, left, worms_left = found[column]
            ratio = gain * size / (terms[size] - terms[left] - terms[size - left])
            if ratio > best_ratio + _EQUAL:
                best, best_ratio = (int(column), start + left, worms_left), ratio
    return best


@njit(cache=True, nogil=True)
def _scan(
    values: np.ndarray, order: np.ndarray, worm: np.ndarray, terms: np.ndarray, worms: int, least: int
) -> tuple[float, int, int]:
    """One attribute's best gain, less the cost of choosing among its cuts; the rows and worms before it."""
    size = len(values)
    whole = terms[size] - terms[worms] - terms[size - worms]
    best, best_left, best_worms, candidates, seen = 0.0, 0, 0, 0, 0
    for left in range(1, size - least + 1):
        seen += worm[order[left - 1]]
        if left >= least and values[left - 1] + _DISTINCT < values[left]:
            candidates += 1
            before = terms[left] - terms[seen] - terms[left - seen]
            after = terms[size - left] - terms[worms - seen] - terms[size - left - worms + seen]
            if whole - before - after > best + _EQUAL * size:
                best, best_left, best_worms = whole - before - after, left, seen
    return (best - np.log2(max(candidates, 1))) / size, best_left, best_worms


@njit(cache=True, nogil=True)
def _partition(
    values: np.ndarray, order: np.ndarray, goes_left: np.ndarray, chosen: int, start: int, cut: int, end: int
) -> None:
    """Move the left child's rows to the front of the node's stretch, keeping both parts sorted."""
    goes_left[order[chosen, start:cut]] = 1
    goes_left[order[chosen, cut:end]] = 0
    spare_values, spare_order = np.empty(end - cut + 1, values.dtype), np.empty(end - cut + 1, order.dtype)
    for column in range(len(values)):
        own_values, own_order = values[column, start:end], order[column, start:end]
        left, right = np.uint64(0), np.uint64(0)
        for offset in range(end - start):
            # Written to both sides and kept on one: a branch here could not be predicted.
            value, row = own_values[offset], own_order[offset]
            own_values[left], own_order[left] = value, row
            spare_values[right], spare_order[right] = value, row
            left += np.uint64(goes_left[row])
            right += np.uint64(1 - goes_left[row])
        for offset in range(end - cut):
            own_values[cut - start + offset] = spare_values[offset]
            own_order[cut - start + offset] = spare_order[offset]
