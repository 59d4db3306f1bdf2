"""Attributes by information gain, after Fayyad and Irani's discretisation, as Weka ranks them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wormsight.pixels.j48.grow import n_log_n


class Ranked(NamedTuple):
    attribute: str
    gain: float  # bits
    cuts: list[float]


def ranked(rows: np.ndarray, is_worm: np.ndarray, names: Sequence[str]) -> list[Ranked]:
    """The most informative first."""
    gains = [Ranked(name, *_gain(values, is_worm)) for name, values in zip(names, rows.T, strict=True)]
    return sorted(gains, key=lambda item: -item.gain)


def _gain(values: np.ndarray, is_worm: np.ndarray) -> tuple[float, list[float]]:
    distinct, index = np.unique(values.astype(float), return_inverse=True)
    counts = np.bincount(2 * index + is_worm, minlength=2 * len(distinct)).reshape(-1, 2)
    before = np.vstack([[0, 0], counts.cumsum(axis=0)])
    cuts, pending = [], [(0, len(distinct))]
    while pending:
        start, end = pending.pop()
        if offset := _accepted_cut(before[start : end + 1] - before[start]):
            cuts.append(start + offset)
            pending += [(start, start + offset), (start + offset, end)]
    cuts.sort()
    intervals = np.diff(before[[0, *cuts, len(distinct)]], axis=0)
    gain = (bits(before[-1]) - bits(intervals).sum()) / len(values)
    return float(gain), [float(distinct[cut - 1] + distinct[cut]) / 2 for cut in cuts]


def _accepted_cut(before: np.ndarray) -> int:
    """From class counts summed along an interval: the best cut if it pays for its description, else 0."""
    whole, lefts = before[-1], before[1:-1]
    if not len(lefts) or not whole.all():
        return 0
    remaining = bits(lefts) + bits(whole - lefts)
    best = int(remaining.argmin())
    parts = np.array([whole, lefts[best], whole - lefts[best]])
    weighted = np.count_nonzero(parts, axis=1) * bits(parts) / parts.sum(axis=1)
    cost = np.log2(len(lefts)) + np.log2(3**2 - 2) - weighted[0] + weighted[1] + weighted[2]
    return best + 1 if bits(whole) - remaining[best] > max(cost, 0) else 0


def bits(counts: np.ndarray) -> np.ndarray:
    """Class entropy times the number of rows."""
    first, second = counts[..., 0], counts[..., 1]
    return n_log_n(first + second) - n_log_n(first) - n_log_n(second)
