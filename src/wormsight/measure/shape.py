"""A worm's size and posture. What needs a midline is blank for a round object."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from wormsight.geometry.curves import resample
from wormsight.measure.declaration import Bias, Measure, Setup
from wormsight.measure.specimen import Specimen
from wormsight.worm import Worm

_BEND_SEGMENTS = 12  # long enough to ignore a ragged outline, short enough to follow a swimming wave
_MICROMETRES = {1: ("um", "µm"), 2: ("um2", "µm²"), 3: ("um3", "µm³")}


def _mean_of_widths(worm: Worm, power: int) -> float:
    if worm.widths is None or not worm.length > 0:
        return np.nan
    return np.trapezoid(worm.widths**power, dx=1 / (len(worm.widths) - 1))


def _straightness(worm: Worm) -> float:
    if worm.midline is None or not worm.length > 0:
        return np.nan
    return np.hypot(*(worm.midline[-1] - worm.midline[0])) / worm.length


def _curvature(worm: Worm) -> float:
    """The mean absolute value in radians per body length: 0 for a rod, pi for a half circle."""
    if worm.midline is None or not worm.length > 0:
        return np.nan
    steps = np.diff(resample(worm.midline, _BEND_SEGMENTS + 1) @ (1, 1j))
    return float(np.abs(np.angle(steps[1:] * steps[:-1].conj())).mean() * _BEND_SEGMENTS)


# Each with its label, and the power of the pixel size that turns it into micrometres.
_SIZES: dict[str, tuple[str, int, Callable[[Worm], float]]] = {
    "length": ("Length", 1, lambda worm: worm.length),
    "width": ("Greatest width", 1, lambda worm: worm.width),
    "mean_width": ("Mean width", 1, lambda worm: _mean_of_widths(worm, 1)),
    "area": ("Area", 2, lambda worm: worm.mask.area),
    "volume": ("Volume", 3, lambda worm: np.pi / 4 * worm.length * _mean_of_widths(worm, 2)),
}
_POSTURES: dict[str, tuple[str, str, Callable[[Worm], float]]] = {
    "length_width_ratio": ("Length / width", "", lambda worm: worm.length / worm.width),
    "straightness": ("Straightness", "chord / length", _straightness),
    "curvature": ("Curvature", "rad per body length", _curvature),
}


def shape_measures(setup: Setup) -> Iterator[Measure]:
    for name, (label, power, size) in _SIZES.items():
        yield Measure(
            f"{name}_px",
            label,
            "px",
            partial(_value, size, 0),
            biases=frozenset({Bias.PIXEL_SIZE}),
            short_names=() if setup.calibrated else (name,),
            compared=True,
            twin=f"{name}_{_MICROMETRES[power][0]}" if setup.calibrated else None,
        )
    for name, (label, power, size) in _SIZES.items() if setup.calibrated else ():
        ending, unit = _MICROMETRES[power]
        yield Measure(
            f"{name}_{ending}",
            label,
            unit,
            partial(_value, size, power),
            biases=frozenset({Bias.CALIBRATION}),
            short_names=(name,),
            compared=True,
        )
    for name, (label, unit, posture) in _POSTURES.items():
        yield Measure(name, label, unit, partial(_value, posture, 0), compared=True)


def _value(of: Callable[[Worm], float], power: int, specimen: Specimen) -> float:
    return of(specimen.worm) * ((specimen.field.pixel_size or np.nan) ** power if power else 1)
