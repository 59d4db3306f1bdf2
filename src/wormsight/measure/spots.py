"""Aggregates, droplets and puncta: their number, size and brightness in each worm."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wormsight.geometry.curves import resample
from wormsight.measure import regions
from wormsight.measure.assays import Region
from wormsight.measure.declaration import LIGHT, Bias, Measure, Setup
from wormsight.measure.specimen import Specimen, once
from wormsight.measure.spot_centres import SIGNIFICANCE, distances, margin_for
from wormsight.measure.spot_finder import LEAST_CONTRAST, Spots, find_spots
from wormsight.measure.spot_fits import Spot

_METHOD = (
    "Spots were found by one rule in all images, as places where the smoothed signal curved down in every"
    f" direction by more than {SIGNIFICANCE:g} times the local noise, and whose peak stood at least"
    f" {100 * LEAST_CONTRAST:.0f} % above the glow on all sides. A bell or a disc was fitted to each,"
    " and its area is that within half of its peak. Worms whose spots were too small or too dense to count"
    " were left out."
)
_Summary = Callable[[tuple[Spot, ...]], float]


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else np.nan


_AREAS: dict[str, tuple[str, _Summary]] = {
    "area": ("total spot area", lambda spots: float(sum(spot.area for spot in spots))),
    "mean_area": ("mean spot area", lambda spots: _mean([spot.area for spot in spots])),
}


def spot_measures(setup: Setup) -> Iterator[Measure]:
    for channel in setup.assays.spots:
        yield from _measures_of(channel, setup)


def _measures_of(channel: str, setup: Setup) -> Iterator[Measure]:
    name, uncountable = f"{channel}_spots", f"the spots of {channel} are too small or too dense to count"

    def measure(
        ending: str, label: str, unit: str, summary: _Summary, power: int = 0, **more: Any
    ) -> Measure:
        compute = partial(_summarised, channel, summary, power)
        # The light decides which spots stand out of the noise, and so biases all of them.
        biases = LIGHT | {Bias.RESOLUTION} | ({Bias.CALIBRATION} if power else set())
        return Measure(
            name + ending,
            f"{channel} {label}",
            unit,
            compute,
            channel=channel,
            biases=biases,
            method=_METHOD,
            **more,
        )

    count = measure(
        "", "spots per worm", "", len, compared=True, blank_if=uncountable, short_names=("spots",)
    )
    yield count
    for key, (label, summary) in _AREAS.items():
        twin, short = f"{name}_{key}_um2" if setup.calibrated else None, (f"{name}_{key}",)
        yield measure(
            f"_{key}_px", label, "px", summary, compared=True, twin=twin, short_names=() if twin else short
        )
        if twin:
            yield measure(f"_{key}_um2", label, "µm²", summary, 2, compared=True, short_names=short)
    yield measure(
        "_sum", "total spot brightness", "a.u.", lambda spots: sum(s.sum for s in spots), compared=True
    )
    yield measure("_mean_peak", "mean spot peak", "a.u.", lambda spots: _mean([s.peak for s in spots]))
    for fault in ("too_small", "too_dense"):
        yield Measure(
            f"{name}_{fault}",
            f"{channel} spots {fault.replace('_', ' ')}",
            "",
            partial(_fault, channel, fault),
        )
    for region in setup.assays.regions:
        yield replace(
            count,
            name=f"{channel}_{region.name}_spots",
            label=f"{channel} {region.name} spots per worm",
            short_names=(),
            compute=partial(_count_in, channel, region),
            blank_if=f"the head is unsure or {uncountable}",
        )


def _fault(channel: str, fault: str, specimen: Specimen) -> int:
    return int(getattr(spots_of(specimen, channel), fault))


def _summarised(channel: str, summary: _Summary, power: int, specimen: Specimen) -> float | None:
    spots = spots_of(specimen, channel)
    if spots.too_small or spots.too_dense:
        return None
    return summary(spots.found) * ((specimen.field.pixel_size or np.nan) ** power if power else 1)


def _count_in(channel: str, region: Region, specimen: Specimen) -> float | None:
    if regions.pixels_in(specimen, region) is None:
        return None
    return _summarised(
        channel, lambda spots: int(regions.holds(region, _positions(specimen, spots)).sum()), 0, specimen
    )


def _positions(specimen: Specimen, spots: tuple[Spot, ...]) -> np.ndarray:
    if (midline := specimen.worm.midline) is None or not spots:
        return np.full(len(spots), np.nan)
    line = resample(midline, 401)
    return distances(np.reshape([(spot.x, spot.y) for spot in spots], (-1, 2)), line).argmin(axis=1) / (
        len(line) - 1
    )


def spot_columns(setup: Setup) -> list[str]:
    """The columns of spots.csv after `image`."""
    area = ["area_px", "area_um2"] if setup.calibrated else ["area_px"]
    return [
        "worm",
        "channel",
        "spot",
        "included",
        "x_px",
        "y_px",
        "position",
        "head_sure",
        *area,
        "peak",
        "sum",
    ]


def spot_rows(specimen: Specimen, channel: str) -> Iterator[dict[str, Any]]:
    """From the head to the tail."""
    worm, spots = specimen.worm, spots_of(specimen, channel).found
    along = _positions(specimen, spots)
    for number, index in enumerate(np.argsort(along), start=1):
        spot = spots[index]
        yield {
            "worm": worm.number, "channel": channel, "spot": number, "included": worm.included,
            "x_px": round(spot.x, 1), "y_px": round(spot.y, 1), "position": along[index],
            "head_sure": bool(worm.head_is_sure), "area_px": spot.area,
            "area_um2": spot.area * (specimen.field.pixel_size or np.nan) ** 2,
            "peak": spot.peak, "sum": spot.sum,
        }  # fmt: skip


@once
def spots_of(specimen: Specimen, channel: str) -> Spots:
    """Where worms cross, a spot belongs to neither."""
    worm, mask, margin = specimen.worm, specimen.worm.mask, margin_for(specimen.worm.width)
    top, left = max(mask.top - margin, 0), max(mask.left - margin, 0)
    box = slice(top, mask.bottom + margin), slice(left, mask.right + margin)
    patch = specimen.field.channels[channel][box]
    own = mask.window(top, left, top + patch.shape[0], left + patch.shape[1])
    own &= specimen.image.coverage[box] == 1
    own[[0, -1]] = own[:, [0, -1]] = False
    level, noise = specimen.background(channel)
    background = (level, noise) if np.isfinite(level) else (float(patch.min()), np.inf)
    body = np.array([[0, 0, worm.width]])
    if worm.midline is not None and worm.widths is not None:
        body = np.column_stack([worm.midline - (left, top), worm.widths])
    spots = find_spots(patch, own, body, background)
    return replace(
        spots, found=tuple(Spot(s.x + left, s.y + top, s.radius, s.peak, s.power) for s in spots.found)
    )
