"""Taper profiles: width as a share of the greatest width, at even steps from head to tail."""

from collections.abc import Iterable, Sequence

import numpy as np

# The mean of 20 adults, measured for SegBio (doi:10.64898/2026.04.03.716031).
ADULT_TAPER = (
    0.18, 0.40, 0.55, 0.68, 0.77, 0.83, 0.89, 0.92, 0.95, 0.97, 0.98, 1.00,
    1.00, 0.98, 0.96, 0.93, 0.88, 0.81, 0.72, 0.61, 0.51, 0.40, 0.31, 0.17,
)  # fmt: skip


def taper_at(taper: Sequence[float] | np.ndarray, count: int) -> np.ndarray:
    """The profile at `count` even steps, scaled so that its peak is 1."""
    shares = np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(taper)), taper)
    return shares / shares.max()


def narrowing(widths: np.ndarray) -> np.ndarray:
    """Each width as a share of the lesser of the greatest widths on its two sides: below 1 in a waist."""
    return widths / np.minimum(np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1])


def mean_taper(widths_of_worms: Iterable[np.ndarray]) -> tuple[float, ...]:
    """The profile of a user's own worms, from each worm's head-first widths."""
    mean = np.mean([taper_at(widths, len(ADULT_TAPER)) for widths in widths_of_worms], axis=0)
    return tuple((mean / mean.max()).tolist())
