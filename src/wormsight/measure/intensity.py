"""A worm's brightness in one channel, on raw pixels."""

from collections.abc import Sequence

import numpy as np

from wormsight.geometry.mask import Shape, coverage
from wormsight.worm import Worm

INTENSITIES = (
    "median", "mean", "sum", "background", "background_sd",
    "median_corrected", "mean_corrected", "sum_corrected", "saturated_share",
)  # fmt: skip


def unshared_pixels(worms: Sequence[Worm], shape: Shape) -> list[np.ndarray]:
    """For each worm, which of its mask's pixels, in row order, belong to no other worm."""
    counts = coverage((worm.mask for worm in worms), shape)
    return [counts[worm.mask.box][worm.mask.pixels] == 1 for worm in worms]


def measure_intensity(
    values: np.ndarray, unshared: np.ndarray, background: tuple[float, float], ceiling: float
) -> dict[str, float]:
    """`values` are all of the mask's pixels. The median and the mean use only the unshared ones."""
    own = values[unshared]
    if own.dtype.kind == "f":
        own = own[np.isfinite(own)]
    median, mean = (_median(own), float(own.mean(dtype=float))) if len(own) else (np.nan, np.nan)
    total = values.sum(dtype=float if values.dtype.kind == "f" else np.int64).item()
    level, noise = background
    corrected = median - level, mean - level, total - level * len(values)
    saturated = np.count_nonzero(values >= ceiling) / max(len(values), 1) if ceiling < np.inf else 0.0
    return dict(zip(INTENSITIES, (median, mean, total, level, noise, *corrected, saturated), strict=True))


def _median(values: np.ndarray) -> float:
    """Several times as fast as np.median, since NumPy's sort of 32-bit values is vectorised."""
    ordered = np.sort(values.astype(np.promote_types(values.dtype, np.float32)))
    return (float(ordered[(len(values) - 1) // 2]) + float(ordered[len(values) // 2])) / 2
