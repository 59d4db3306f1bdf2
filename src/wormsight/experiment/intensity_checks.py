"""What could make a channel's intensities differ for reasons that are not biology."""

from collections.abc import Callable

import pandas as pd

from wormsight.experiment.dim_worms import dim_worms_warning
from wormsight.experiment.measures import SAME_SETTING, imaged_otherwise
from wormsight.experiment.study import RATE, Study
from wormsight.wording import listed, number

_BACKGROUND_RATIOS = 2, 8  # between groups and between images; 8 and 12 bits are 16 times apart
_SATURATED = 0.002  # share of the worms' pixels


def intensity_warnings(study: Study, channels: list[str]) -> list[str]:
    checks = dim_worms_warning, _exposure, _saturation, _background, _no_background
    return [check(study, channel) for check in checks for channel in channels]


def extremes(study: Study, values: pd.Series, show: Callable[[float], str]) -> str:
    low, high = (
        f"{show(values[n])} in \u201c{study.groups[n].label}\u201d"
        for n in (values.idxmin(), values.idxmax())
    )
    return f"from {low} to {high}"


def _saturation(study: Study, channel: str) -> str:
    share = study.included.groupby("group")[f"{channel}_saturated_share"].mean().dropna()
    if not share.max() > _SATURATED:
        return ""
    if share.max() - share.min() <= _SATURATED:
        extent = f"Saturation in {channel} reaches {share.max():.1%} of the worms' pixels"
    else:
        span = extremes(study, share, "{:.1%}".format)
        extent = f"Saturation in {channel} differs between conditions, {span}, of the worms' pixels"
    return f"{extent}. Saturated worms read too dim."


def _exposure(study: Study, channel: str) -> str:
    if (column := f"{channel}_exposure_ms") not in study.images:
        return ""
    times = study.images[column]
    if not times.max() > (1 + SAME_SETTING) * times.min():
        return ""
    if not (apart := imaged_otherwise(study, column)):
        return (
            f"The recorded exposure of {channel} differs between images, from {number(times.min())} to "
            f"{number(times.max())} ms, alike in all conditions. Intensities are not corrected for it."
        )
    usual = times.groupby(study.images["group"]).mean().dropna()
    advice = f" If the lamp and the gain were the same, compare the measure {channel}_{RATE}."
    return (
        f"The recorded exposure of {channel} differs between conditions, "
        f"{extremes(study, usual, lambda time: f'{number(time)} ms')}. So this channel is not compared in "
        f"{listed(study.groups[group].label for group in apart)}, whose plots and pictures show it "
        f"uncorrected.{advice if f'{channel}_{RATE}' in study.worms else ''}"
    )


def _background(study: Study, channel: str) -> str:
    """The one trace of an exposure that no file records, or of a second bit depth."""
    level, noise = f"{channel}_background", f"{channel}_background_sd"
    images = study.included.groupby(["group", "image"])[[level, noise]].median().dropna()
    groups = images.groupby("group").median()

    def differ(table: pd.DataFrame, ratio: float) -> bool:
        low, high = table[level].min(), table[level].max()
        return high > ratio * low and high - low > 3 * table[noise].max()

    if differ(groups, _BACKGROUND_RATIOS[0]):
        extent = f"between conditions, {extremes(study, groups[level], number)}"
    elif differ(images, _BACKGROUND_RATIOS[1]):
        levels = images[level].droplevel("group")
        low, high = (f"{number(levels[n])} in {listed([n])}" for n in (levels.idxmin(), levels.idxmax()))
        extent = f"between images, from {low} to {high}"
    else:
        return ""
    return (
        f"The background of {channel} differs {extent}. If the exposure, gain or bit depth differs too, "
        "the intensities cannot be compared."
    )


def _no_background(study: Study, channel: str) -> str:
    lacking = study.included["image"][study.included[f"{channel}_mean_corrected"].isna()]
    if lacking.empty:
        return ""
    return (
        f"Worms with no corrected {channel} value ({len(lacking):,}), in {listed(lacking.unique(), 3)}: "
        "the image lacks that channel or any free background, or other worms cover them wholly."
    )
