"""The rows of worms.csv and profiles.csv for one field."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask
from wormsight.images.field import Field
from wormsight.measure.background import Surroundings, level_and_noise
from wormsight.measure.intensity import INTENSITIES, measure_intensity, unshared_pixels
from wormsight.measure.profile import DEFAULT_BINS, PROFILES, cut_into_bins, intensity_profile, means_by_bin
from wormsight.measure.saturation import saturation_level
from wormsight.measure.shape import UNITLESS, measure_shape, size_columns
from wormsight.worm import Worm

Row = dict[str, Any]  # text, whole numbers, floats and booleans; None where there is no value
MAX_BINS = 200
_ENDS = ("head_x_px", "head_y_px", "tail_x_px", "tail_y_px")


@dataclass(frozen=True)
class Measurements:
    worms: list[Row]
    profiles: list[Row]  # one row for each bin of each worm that has a midline


def worm_columns(channel_names: Iterable[str], calibrated: bool, parts: Iterable[str] = ()) -> list[str]:
    """The columns of worms.csv after `image`. `parts` are the body parts that the model marks."""
    return [
        "worm", *size_columns(False), *(size_columns(True) if calibrated else ()), *UNITLESS,
        "flags", "included", "exclusion",
        *(f"{channel}_{value}" for channel in channel_names for value in INTENSITIES),
        "shared_px", "worms_in_image", "confidence", "head_confidence", *_ENDS, "origin", "note",
        *(f"{part}_centroid_{axis}_px" for part in parts for axis in "xy"),
    ]  # fmt: skip


def profile_columns(channel_names: Iterable[str], calibrated: bool) -> list[str]:
    """The columns of profiles.csv after `image`."""
    return [
        "worm", "bin", "position", "included", "head_sure", "width_px", *(["width_um"] if calibrated else []),
        *(f"{channel}_{value}" for channel in channel_names for value in PROFILES),
    ]  # fmt: skip


def measure_field(
    field: Field,
    worms: Sequence[Worm],
    bins: int = DEFAULT_BINS,
    complete: bool = True,
    ignored: Sequence[Mask] = (),
) -> Measurements:
    """Rejected objects get no row, but they are no more background than the worms are.

    Unless `complete`, the image holds further worms, which have no outline. So may the `ignored` regions.
    """
    if not 2 <= bins <= MAX_BINS:
        raise WormsightError(f"A profile needs from 2 to {MAX_BINS} bins, not {bins}.")
    measured = Measurements([], [])
    real = [worm for worm in worms if not worm.rejected]
    if not real:
        return measured
    surroundings = Surroundings(worms, field.image, complete, ignored)
    count = len(real) if complete and not ignored else None
    ceilings = {name: saturation_level(image) for name, image in field.channels.items()}
    for worm, unshared in zip(real, unshared_pixels(real, field.shape), strict=True):
        around = surroundings.of(worm)
        pixels = {name: image[worm.mask.box][worm.mask.pixels] for name, image in field.channels.items()}
        row = _description(worm) | measure_shape(worm, field.pixel_size)
        row |= {"shared_px": len(unshared) - int(np.count_nonzero(unshared)), "worms_in_image": count}
        for name, values in pixels.items():
            background = level_and_noise(field.channels[name][around])
            intensity = measure_intensity(values, unshared, background, ceilings[name])
            row |= {f"{name}_{key}": value for key, value in intensity.items()}
        measured.profiles.extend(_profile_rows(worm, pixels, unshared, row, field.pixel_size, bins))
        measured.worms.append({key: _cell(value, 8) for key, value in row.items()})
    return measured


def _description(worm: Worm) -> Row:
    ends = [np.nan] * 4 if worm.midline is None else worm.midline[[0, -1]].round(1).ravel().tolist()
    return {
        "worm": worm.number,
        "flags": ";".join(sorted(worm.flags)),
        "included": worm.included,
        "exclusion": worm.exclusion,
        "confidence": round(float(worm.confidence), 4),
        "head_confidence": None if worm.midline is None else round(float(worm.head_confidence), 4),
        **dict(zip(_ENDS, ends, strict=True)),
        "origin": worm.origin,
        "note": worm.note,
        **{
            f"{part}_centroid_{axis}_px": round(float(value), 1)
            for part, point in worm.parts.items()
            for axis, value in zip("xy", point, strict=True)
        },
    }


def _profile_rows(
    worm: Worm, pixels: dict[str, np.ndarray], unshared: np.ndarray, row: Row, scale: float | None, bins: int
) -> list[Row]:
    if worm.midline is None or worm.widths is None:
        return []
    bin_of, widths = cut_into_bins(worm.mask, worm.midline, worm.widths, bins)
    curves = {"position": (np.arange(bins) + 0.5) / bins, "width_px": widths}
    if scale:
        curves["width_um"] = widths * scale
    for name, mean in zip(pixels, means_by_bin(pixels.values(), bin_of * unshared, bins), strict=True):
        profile = intensity_profile(mean, row[f"{name}_background"])
        curves |= {f"{name}_{key}": curve for key, curve in profile.items()}
    keys = ("worm", "included", "head_sure", "bin", *curves)
    common = worm.number, worm.included, bool(worm.head_is_sure)
    return [
        dict(zip(keys, (*common, number, *values), strict=True))
        for number, values in enumerate(_cells(np.array(list(curves.values())).T, 6), start=1)
    ]


def _cells(values: np.ndarray, digits: int) -> list:
    """`_cell` for a whole array at once."""
    with np.errstate(all="ignore"):
        decimals = digits - 1 - np.floor(np.log10(np.abs(np.where(values, values, 1))))
        up, down = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)
        rounded = np.rint(values * up / down) * down / up
    return np.where(np.isfinite(rounded), rounded, np.array(None)).tolist()


def _cell(value: Any, digits: int) -> Any:
    if not isinstance(value, float | np.floating):
        return value
    return float(f"{value:.{digits}g}") if math.isfinite(value) else None
