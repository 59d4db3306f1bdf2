"""The rows of worms.csv and profiles.csv for one field."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wormsight.errors import Option, WormsightError
from wormsight.geometry.mask import Mask
from wormsight.images.field import Field
from wormsight.measure.assays import Assays
from wormsight.measure.catalogue import measures_of
from wormsight.measure.declaration import Setup
from wormsight.measure.profile import DEFAULT_BINS, PROFILES, cut_into_bins, intensity_profile, means_by_bin
from wormsight.measure.shape import shape_measures
from wormsight.measure.specimen import OutlinedField, Specimen
from wormsight.measure.spots import spot_rows
from wormsight.measure.stain import check_colour
from wormsight.worm import Worm

Row = dict[str, Any]  # text, whole numbers, floats and booleans; None where there is no value
MAX_BINS = 200
_ENDS = ("head_x_px", "head_y_px", "tail_x_px", "tail_y_px")


@dataclass(frozen=True)
class Measurements:
    setup: Setup
    worms: list[Row]
    profiles: list[Row]  # one row for each bin of each worm that has a midline
    spots: list[Row]
    blanks: Counter[str]  # how many included worms lack a value, by cause


def worm_columns(setup: Setup) -> list[str]:
    """The columns of worms.csv after `image`."""
    shapes = [measure.name for measure in shape_measures(setup)]
    return [
        "worm", *shapes, "flags", "included", "exclusion",
        *(name for name in measures_of(setup) if name not in shapes),
        "confidence", "head_confidence", *_ENDS, "origin", "note",
        *(f"{part}_centroid_{axis}_px" for part in setup.parts for axis in "xy"),
    ]  # fmt: skip


def profile_columns(setup: Setup) -> list[str]:
    """The columns of profiles.csv after `image`."""
    return [
        "worm", "bin", "position", "included", "head_sure", "width_px",
        *(["width_um"] if setup.calibrated else []),
        *(f"{channel}_{value}" for channel in setup.channels for value in PROFILES),
    ]  # fmt: skip


def measure_field(
    field: Field,
    worms: Sequence[Worm],
    bins: int = DEFAULT_BINS,
    complete: bool = True,
    ignored: Sequence[Mask] = (),
    assays: Assays = Assays(),
) -> Measurements:
    """Rejected objects get no row. `complete` and `ignored` are as in a record."""
    if not 2 <= bins <= MAX_BINS:
        raise WormsightError(f"A profile needs from 2 to {MAX_BINS} bins, not {bins}.")
    check_assays(field, assays)
    image = OutlinedField(field, worms, complete, ignored)
    parts = tuple(dict.fromkeys(part for worm in image.real_worms for part in worm.parts))
    setup = Setup(tuple(field.channels), field.pixel_size is not None, parts, assays)
    measured, measures = Measurements(setup, [], [], [], Counter()), measures_of(setup)
    for specimen in image.specimens():
        row = _description(specimen.worm)
        row |= {name: measure.compute(specimen) for name, measure in measures.items() if measure.compute}
        measured.worms.append({key: _cell(value, 8) for key, value in row.items()})
        measured.profiles.extend(_profile_rows(specimen, bins))
        for channel in assays.spots:
            spots = spot_rows(specimen, channel)
            measured.spots.extend({key: _cell(value, 6) for key, value in spot.items()} for spot in spots)
        if specimen.worm.included:
            blank = (m for name, m in measures.items() if m.blank_if and row.get(name) is None)
            measured.blanks.update({measure.blank_if for measure in blank})
    return measured


def check_assays(field: Field, assays: Assays) -> None:
    for channel in assays.spots:
        if channel not in field.channels:
            raise WormsightError(
                Option("spots", channel), f" is none of the channels: {', '.join(field.channels)}."
            )
    if assays.stain:
        check_colour(field)
    measures_of(Setup(tuple(field.channels), field.pixel_size is not None, assays=assays))  # names may clash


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


def _profile_rows(specimen: Specimen, bins: int) -> list[Row]:
    worm, scale, channels = specimen.worm, specimen.field.pixel_size, specimen.field.channels
    if worm.midline is None or worm.widths is None:
        return []
    bin_of, widths = cut_into_bins(worm.mask, worm.midline, worm.widths, bins)
    curves = {"position": (np.arange(bins) + 0.5) / bins, "width_px": widths}
    if scale:
        curves["width_um"] = widths * scale
    means = means_by_bin(map(specimen.pixels, channels), bin_of * specimen.unshared, bins)
    for name, mean in zip(channels, means, strict=True):
        profile = intensity_profile(mean, specimen.background(name)[0])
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
