"""What the numbers of a palette picture stand for."""

import numpy as np

_RAMP_STEP = 24  # the most that a colour changes between neighbouring entries of a display table


def without_palette(indices: np.ndarray, palette: np.ndarray, from_imagej: bool = False) -> np.ndarray:
    """`palette` is (entries, 3), from 0 to 255.

    A smooth ramp of colours, such as "Fire", only displays the measured numbers, so those are kept.
    A falling ramp turns them round, except in ImageJ, where it is a way of viewing too.
    """
    palette = palette.astype(int)
    inner = palette[1:-1]  # "HiLo" and its like give the two ends warning colours
    is_ramp = len(palette) >= 256 and np.abs(np.diff(inner, axis=0)).max() <= _RAMP_STEP and np.ptp(inner)
    if is_ramp and from_imagej:
        return indices
    if not np.ptp(palette, axis=1).any() and len(palette) <= 256:
        return palette[:, 0].astype(np.uint8)[indices]
    if is_ramp:
        return indices if inner[-1].sum() >= inner[0].sum() else len(palette) - 1 - indices
    return palette.astype(np.uint8)[indices]
