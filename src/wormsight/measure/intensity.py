"""A worm's brightness in each channel, on raw pixels."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wormsight.measure.declaration import LIGHT, Bias, Measure, Setup
from wormsight.measure.specimen import Specimen, once


class Brightness(NamedTuple):
    median: float
    mean: float
    sum: float
    background: float
    background_sd: float
    median_corrected: float
    mean_corrected: float
    sum_corrected: float
    saturated_share: float


_LABELS = {
    "median": "median",
    "mean": "mean",
    "sum": "sum",
    "background": "background",
    "background_sd": "background sd",
    "median_corrected": "median above background",
    "mean_corrected": "mean above background",
    "sum_corrected": "sum above background",
    "saturated_share": "saturated share",
}
# Each value above background, and the one that is set against the noise of a single pixel.
_SIGNALS = {
    "median_corrected": "median_corrected",
    "mean_corrected": "mean_corrected",
    "sum_corrected": "mean_corrected",
}
_SUMS = ("sum", "sum_corrected")


def intensity_measures(setup: Setup) -> Iterator[Measure]:
    return (intensity_measure(channel, value) for channel in setup.channels for value in _LABELS)


def intensity_measure(channel: str, value: str, region: str = "") -> Measure:
    """With a `region`, all but its `compute` is that region's."""
    stem, signal = f"{channel}_{region}" if region else channel, _SIGNALS.get(value)
    return Measure(
        f"{stem}_{value}",
        " ".join(filter(None, [channel, region, _LABELS[value]])),
        "" if value == "saturated_share" else "a.u.",
        partial(_value, channel, value),
        channel=channel,
        biases=LIGHT | ({Bias.PIXEL_SIZE} if value in _SUMS else set()),
        short_names=(stem,) if value == "mean_corrected" else (),
        compared=value == "mean_corrected" if region else bool(signal),
        signal=signal and f"{stem}_{signal}",
        noise=signal and f"{channel}_background_sd",
    )


def _value(channel: str, value: str, specimen: Specimen) -> float:
    return getattr(_whole_worm(specimen, channel), value)


@once
def _whole_worm(specimen: Specimen, channel: str) -> Brightness:
    return brightness(specimen, channel, slice(None), specimen.background(channel))


def brightness(
    specimen: Specimen, channel: str, chosen: np.ndarray | slice, background: tuple[float, float]
) -> Brightness:
    """Of some of the mask's pixels. The median and the mean use only the unshared ones."""
    values = specimen.pixels(channel)[chosen]
    own = values[specimen.unshared[chosen]]
    if own.dtype.kind == "f":
        own = own[np.isfinite(own)]
    median, mean = (_median(own), float(own.mean(dtype=float))) if len(own) else (np.nan, np.nan)
    total = values.sum(dtype=float if values.dtype.kind == "f" else np.int64).item()
    (level, noise), ceiling = background, specimen.image.ceiling(channel)
    corrected = median - level, mean - level, total - level * len(values)
    saturated = np.count_nonzero(values >= ceiling) / max(len(values), 1) if ceiling < np.inf else 0.0
    return Brightness(median, mean, total, level, noise, *corrected, saturated)


def _median(values: np.ndarray) -> float:
    """Several times as fast as np.median: a single partition of 32-bit values is vectorised."""
    parted, middle = values.astype(np.promote_types(values.dtype, np.float32)), len(values) // 2
    parted.partition(middle)
    return (float(parted[: middle + len(values) % 2].max()) + float(parted[middle])) / 2
