"""What the numbers of a palette picture stand for."""

import numpy as np

_RAMP_STEP = 24  # the most that a colour changes between neighbouring entries of a display table


def without_palette(indices: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """`palette` is (entries, 3), from 0 to 255.

    A smooth ramp of colours, such as "Fire", only displays the measured numbers, so those are kept.
    """
    palette = palette.astype(int)
    if not np.ptp(palette, axis=1).any() and len(palette) <= 256:
        return palette[:, 0].astype(np.uint8)[indices]
    if len(palette) >= 256 and np.abs(np.diff(palette, axis=0)).max() <= _RAMP_STEP:
        return indices if palette[-1].sum() >= palette[0].sum() else len(palette) - 1 - indices
    return palette.astype(np.uint8)[indices]
