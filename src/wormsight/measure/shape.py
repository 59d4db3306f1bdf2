"""A worm's size and posture."""

import numpy as np

from wormsight.geometry.curves import resample
from wormsight.worm import Worm

# The power of the pixel size that turns each size into micrometres.
_SIZES = {"length": 1, "width": 1, "mean_width": 1, "area": 2, "volume": 3}
UNITLESS = ("length_width_ratio", "straightness", "curvature")
_BEND_SEGMENTS = 12  # long enough to ignore a ragged outline, short enough to follow a swimming wave


def size_columns(calibrated: bool) -> list[str]:
    """`length_px` and so on, or `length_um` and so on."""
    return [
        f"{size}_um{power if power > 1 else ''}" if calibrated else f"{size}_px"
        for size, power in _SIZES.items()
    ]


def measure_shape(worm: Worm, pixel_size: float | None) -> dict[str, float]:
    """What needs a midline is NaN for a round object."""
    length, width = worm.length, worm.width
    mean_width = volume = straightness = curvature = np.nan
    if worm.midline is not None and worm.widths is not None and length > 0:
        step = 1 / (len(worm.widths) - 1)
        mean_width = np.trapezoid(worm.widths, dx=step)
        volume = np.pi / 4 * length * np.trapezoid(worm.widths**2, dx=step)
        straightness = np.hypot(*(worm.midline[-1] - worm.midline[0])) / length
        curvature = _turning(worm.midline)
    sizes = [length, width, mean_width, worm.mask.area, volume]
    row = dict(zip(size_columns(False), sizes, strict=True))
    if pixel_size:
        scaled = [size * pixel_size**power for size, power in zip(sizes, _SIZES.values(), strict=True)]
        row |= zip(size_columns(True), scaled, strict=True)
    return row | dict(zip(UNITLESS, [length / width, straightness, curvature], strict=True))


def _turning(midline: np.ndarray) -> float:
    """Mean absolute curvature in radians per body length: 0 for a rod, pi for a half circle."""
    steps = np.diff(resample(midline, _BEND_SEGMENTS + 1) @ (1, 1j))
    return float(np.abs(np.angle(steps[1:] * steps[:-1].conj())).mean() * _BEND_SEGMENTS)
