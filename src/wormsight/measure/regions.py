"""Brightness in stretches of the body, such as the head or the anterior gut."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from wormsight.geometry.body import body_pixels
from wormsight.measure.assays import Region
from wormsight.measure.background import level_and_noise
from wormsight.measure.declaration import Measure, Setup
from wormsight.measure.intensity import Brightness, brightness, intensity_measure
from wormsight.measure.specimen import Specimen, once

UNSURE_HEAD = "the head is unsure, so the regions cannot be placed"
_VALUES = "mean", "median_corrected", "mean_corrected", "sum_corrected"
_CHUNK = 4096
_FEWEST_SAMPLES = 200


def region_measures(setup: Setup) -> Iterator[Measure]:
    for region in setup.assays.regions:
        for channel in setup.channels:
            for value in _VALUES:
                measure = intensity_measure(channel, value, region.name)
                yield replace(
                    measure,
                    compute=partial(_value, channel, region, value),
                    method=method_of(region),
                    blank_if=UNSURE_HEAD,
                )


def method_of(region: Region) -> str:
    return (
        f"The region \u201c{region.name}\u201d ran from {region.start:g} to {region.stop:g} % of the"
        " midline's length from the head, and was measured only in worms whose head was known."
    )


def _value(channel: str, region: Region, value: str, specimen: Specimen) -> float | None:
    found = _brightness(specimen, channel, region)
    return None if found is None else getattr(found, value)


@once
def _brightness(specimen: Specimen, channel: str, region: Region) -> Brightness | None:
    if (chosen := pixels_in(specimen, region)) is None or not chosen.any():
        return None
    background = level_and_noise(specimen.field.channels[channel][_around(specimen, region)])
    return brightness(specimen, channel, chosen, background)


@once
def _around(specimen: Specimen, region: Region) -> tuple[np.ndarray, np.ndarray]:
    """The region's share of the worm's background pixels, since the light may slope along the body."""
    midline, (rows, columns) = np.asarray(specimen.worm.midline), specimen.around
    stations = np.rint(np.linspace(region.start, region.stop, 9) / 100 * (len(midline) - 1)).astype(int)
    x, y = midline[stations].T
    nearest = np.argsort(((rows - y[:, None]) ** 2 + (columns - x[:, None]) ** 2).min(axis=0), kind="stable")
    nearest = nearest[: max(round(len(rows) * (region.stop - region.start) / 100), _FEWEST_SAMPLES)]
    return rows[nearest], columns[nearest]


@once
def pixels_in(specimen: Specimen, region: Region) -> np.ndarray | None:
    """Which of the mask's pixels; None where the head is not known."""
    along = positions(specimen) if specimen.worm.head_is_sure else None
    return None if along is None else holds(region, along)


def holds(region: Region, along: np.ndarray) -> np.ndarray:
    """Regions that meet share no pixel, and lose none."""
    return (along >= region.start / 100) & ((along < region.stop / 100) | (region.stop == 100))


@once
def positions(specimen: Specimen) -> np.ndarray | None:
    """Of the mask's pixels along the midline, from 0 at the head to 1 at the tail."""
    worm, mask = specimen.worm, specimen.worm.mask
    if worm.midline is None or worm.widths is None:
        return None
    midline = worm.midline - (mask.left, mask.top)
    body = body_pixels(midline, worm.widths, (len(mask.pixels), mask.pixels.shape[1]), 2 + worm.width / 8)
    plane = np.full(mask.pixels.size, np.nan, np.float32)
    plane[body.index] = body.along
    at = np.flatnonzero(mask.pixels)
    along = plane[at]
    rest = np.flatnonzero(np.isnan(along))  # beyond the tips, and on bulges
    for chunk in np.split(rest, range(_CHUNK, len(rest), _CHUNK)):
        y, x = np.divmod(at[chunk, None], mask.pixels.shape[1])
        along[chunk] = ((x - midline[:, 0]) ** 2 + (y - midline[:, 1]) ** 2).argmin(axis=1) / (
            len(midline) - 1
        )
    return along.clip(0, 1)
