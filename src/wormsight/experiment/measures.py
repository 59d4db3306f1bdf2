"""Which columns of worms.csv may be compared, and what to call them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.choices import Unit
from wormsight.experiment.study import COUNT, RATE, Study
from wormsight.measure.intensity import INTENSITIES
from wormsight.measure.shape import UNITLESS, size_columns
from wormsight.wording import listed, number

_COMPARED = ("median_corrected", "mean_corrected", "sum_corrected")
_SAME_PIXEL_SIZE = 1.002  # formats round a calibration differently
SAME_SETTING = 0.01
_UNITS = {"um": "µm", "um2": "µm²", "um3": "µm³", "px": "px"}
_NAMES = {
    "width": "Greatest width",
    "length_width_ratio": "Length / width",
    "straightness": "Straightness (chord / length)",
    "curvature": "Curvature (rad per body length)",
    COUNT: "Worms per image",
    "lipid_percent": "Passing pixels (% of vehicle)",
    "lipid_px": "Passing pixels per worm",
}


def one_pixel_size(images: pd.DataFrame) -> bool:
    """Whether the images all have the same pixel size, or all have none."""
    sizes = images["pixel_size_um"]
    return bool(sizes.isna().all() or (sizes.notna().all() and sizes.max() <= _SAME_PIXEL_SIZE * sizes.min()))


def pixel_sizes(images: pd.DataFrame) -> str:
    sizes = images["pixel_size_um"].drop_duplicates().sort_values()
    return listed(("uncalibrated" if np.isnan(s) else f"{number(s, 4)} µm" for s in sizes), quoted=False)


def calibrated(study: Study) -> bool:
    return bool(study.images["pixel_size_um"].notna().all())


def channel_of(study: Study, measure: str) -> str | None:
    values = (*INTENSITIES, RATE)
    return next((c for c in study.channels for value in values if measure == f"{c}_{value}"), None)


def imaged_otherwise(study: Study, column: str) -> list[int]:
    """The groups whose setting in images.csv is not the control's, within a replicate if that is the unit."""
    if column not in study.images:
        return []
    images = study.images.assign(block=study.images["replicate"] if study.unit == Unit.REPLICATE else "")
    control = images[images["group"] == 0]
    values = images.groupby(["group", "block"], as_index=False)[column].mean()
    usual = values["block"].map(control.groupby("block")[column].mean()).fillna(control[column].mean())
    return values["group"][(values[column] / usual - 1).abs() > SAME_SETTING].unique().tolist()


def cannot_compare(study: Study, measure: str) -> str:
    """Why the unit or the images' pixel sizes forbid it; empty if they do not."""
    if measure == COUNT and study.unit == Unit.WORM:
        return "it belongs to an image, and the unit is the worm"
    in_pixels = measure.endswith(("_px", "_sum", "_sum_corrected"))
    if in_pixels and not one_pixel_size(study.images):
        return f"it counts pixels, and the images' pixel sizes differ ({pixel_sizes(study.images)})"
    if measure in size_columns(True) and not calibrated(study):
        return "some images have no pixel size; give `segment` a --pixel-size"
    return ""


def choose_measures(study: Study, asked: Sequence[str] = ()) -> list[str]:
    """By default the corrected intensities, sizes and posture, wherever they can be compared."""
    numeric = list(study.worms.select_dtypes("float"))
    asked = [_column_named(name, numeric) for names in asked for name in names.split(",") if name.strip()]
    for measure in asked:
        if reason := cannot_compare(study, measure):
            raise WormsightError(f"{measure} cannot be compared: {reason}.")
    if asked:
        return list(dict.fromkeys(asked))
    glowing = fluorescent_channels(study)
    dark = [channel for channel in study.channels if channel not in glowing]
    usual = [
        *(f"{channel}_{value}" for channel in glowing for value in _COMPARED),
        *size_columns(True), *size_columns(False), *UNITLESS,
        *(f"{channel}_{value}" for channel in dark for value in _COMPARED),
    ]  # fmt: skip
    return [
        m for m in usual if m in numeric and not cannot_compare(study, m) and study.worms[m].notna().any()
    ]


def _column_named(name: str, columns: list[str]) -> str:
    """In any case. `length` is in micrometres if they are known, and `gfp` is its mean above background."""
    if name in columns:
        return name
    plain = "_".join(name.casefold().split())
    known = {"_".join(column.casefold().split()): column for column in columns}
    for suffix in ("", "_um", "_um2", "_um3", "_px", "_mean_corrected"):
        if plain + suffix in known:
            return known[plain + suffix]
    raise WormsightError(f"worms.csv has no measure {name!r}. It has: {', '.join(columns)}.")


def measures_to_show(study: Study, measures: list[str]) -> tuple[list[str], list[str]]:
    """All but sizes in pixels that are there in micrometres too; and the same without bright-field."""
    twins = dict(zip(size_columns(False), size_columns(True), strict=True))
    shown = [measure for measure in measures if twins.get(measure) not in measures]
    glowing = fluorescent_channels(study)
    return shown, [measure for measure in shown if channel_of(study, measure) in (None, *glowing)] or shown


def fluorescent_channels(study: Study) -> list[str]:
    """All but those in which worms are clearly darker than their surroundings."""
    worms = study.worms
    return [
        channel
        for channel in study.channels
        if worms[f"{channel}_mean_corrected"].notna().any()
        and not (worms[f"{channel}_mean_corrected"] < -0.5 * worms[f"{channel}_background_sd"]).mean() > 0.5
    ]


def control_at_background(study: Study, measure: str) -> bool:
    """Whether a percentage of the control would be a ratio to noise.

    So it is if the control's signal is under half the background's pixel noise, or if it lies on both
    sides of zero and within three standard errors of it.
    """
    channel = channel_of(study, measure)
    if channel is None or not measure.endswith(("_corrected", RATE)):
        return False
    control = study.included[study.included["group"] == 0]
    signal = control[
        measure if measure.endswith("_median_corrected") else f"{channel}_mean_corrected"
    ].dropna()
    level, noise = abs(signal.mean()), control[f"{channel}_background_sd"].median()
    return bool(level <= 0.5 * noise or (signal.min() <= 0 <= signal.max() and level <= 3 * signal.sem()))


def label_of(study: Study, measure: str) -> str:
    if (channel := channel_of(study, measure)) is not None:
        value = measure.removeprefix(f"{channel}_").replace("_corrected", " above background")
        if value == RATE:
            return f"{channel} mean above background (a.u. per ms)"
        return f"{channel} {value.replace('_', ' ')}" + ("" if value.endswith("share") else " (a.u.)")
    name, _, unit = measure.rpartition("_")
    if measure in _NAMES or unit not in _UNITS:
        return _NAMES.get(measure, measure)
    return f"{_NAMES.get(name, name.replace('_', ' ').capitalize())} ({_UNITS[unit]})"
