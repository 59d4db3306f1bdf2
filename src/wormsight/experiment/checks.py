"""What could make conditions differ for reasons that are not biology."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from wormsight.experiment.choices import Unit
from wormsight.experiment.layout.wells import wells_in_names
from wormsight.experiment.measures import calibrated, one_pixel_size, pixel_sizes
from wormsight.experiment.study import Study
from wormsight.images.names import without_suffix
from wormsight.wording import listed, number
from wormsight.worm import SURE_HEAD

_EXCLUSION_GAP = 0.15
_COUNT_RATIO = 1.5
_BY_CHANCE = 0.1  # counts whose differences are likelier than this are not worth a warning
_BACKGROUND_RATIOS = 2, 8  # between groups and between images; 8 and 12 bits are 16 times apart
_SATURATED = 0.002  # share of the worms' pixels


def group_counts(study: Study) -> pd.DataFrame:
    """Images, worms and exclusions, with one row for each group."""
    worms, by_group = study.worms, study.worms.groupby("group")
    unsure = worms["included"] & (worms["head_confidence"] < SURE_HEAD)
    counts = pd.DataFrame({"images": study.images.groupby("group").size()})
    counts["worms"], counts["included"] = by_group.size(), by_group["included"].sum()
    counts["unsure_heads"] = unsure.groupby(worms["group"]).sum()
    counts = counts.fillna(0).astype(int)
    counts.insert(3, "excluded", counts["worms"] - counts["included"])
    counts.insert(2, "worms_per_image", counts["worms"] / counts["images"])
    reasons = {
        group: "; ".join(f"{reason} ({count})" for reason, count in rows["exclusion"].value_counts().items())
        for group, rows in worms[~worms["included"]].groupby("group")
    }
    return counts.assign(reasons=[reasons.get(group, "") for group in counts.index])


def warnings_for(study: Study, channels: list[str]) -> list[str]:
    """Sentences for the top of a report on these channels."""
    counts = group_counts(study)
    found = [_exclusions(study, counts), _crowding(study, counts), _shared_wells(study), _twins(study)]
    found += [
        check(study, channel)
        for check in (_exposure, _saturation, _background, _no_background)
        for channel in channels
    ]
    if not one_pixel_size(study.images):
        outcome = "only in micrometres" if calibrated(study) else "not at all; segment with --pixel-size"
        found.append(
            f"Pixel sizes differ between images ({pixel_sizes(study.images)}). Sizes are compared {outcome}. "
            "Summed intensities are not compared, and magnification also changes a pixel's brightness."
        )
    if study.unit == Unit.WORM:
        found.append("Worms of one image are not independent, so p-values by worm overstate the evidence.")
    return [*filter(None, found), *study.gaps]


def _extremes(study: Study, values: pd.Series, show: Callable[[float], str]) -> str:
    low, high = (
        f"{show(values[n])} in \u201c{study.groups[n].label}\u201d"
        for n in (values.idxmin(), values.idxmax())
    )
    return f"from {low} to {high}"


def _uneven(observed: pd.Series, exposure: pd.Series, variance: float = 1.0) -> bool:
    """Pearson's test of counts in proportion to `exposure`."""
    expected = exposure * observed.sum() / exposure.sum()
    return (
        special.chdtrc(len(observed) - 1, ((observed - expected) ** 2 / expected).sum() / variance)
        < _BY_CHANCE
    )


def _exclusions(study: Study, counts: pd.DataFrame) -> str:
    counts = counts[counts["worms"] > 0]
    share, kept = counts["excluded"] / counts["worms"], counts["included"].sum() / counts["worms"].sum()
    if not share.max() - share.min() >= _EXCLUSION_GAP or not _uneven(
        counts["excluded"], counts["worms"], kept
    ):
        return ""
    return (
        f"Exclusions differ between conditions, {_extremes(study, share, '{:.0%}'.format)}. "
        "The worms that remain may not be typical; look at the overlays."
    )


def _crowding(study: Study, counts: pd.DataFrame) -> str:
    rate = counts["worms_per_image"]
    if not rate.max() > _COUNT_RATIO * rate.min() or not _uneven(counts["worms"], counts["images"]):
        return ""
    return (
        f"Worms per image differ between conditions, {_extremes(study, rate, '{:.1f}'.format)}. "
        "Worms may have been missed, or crowding may differ."
    )


def _saturation(study: Study, channel: str) -> str:
    share = study.included.groupby("group")[f"{channel}_saturated_share"].mean().dropna()
    if not share.max() > _SATURATED:
        return ""
    if share.max() - share.min() <= _SATURATED:
        extent = f"Saturation in {channel} reaches {share.max():.1%} of the worms' pixels"
    else:
        extremes = _extremes(study, share, "{:.1%}".format)
        extent = f"Saturation in {channel} differs between conditions, {extremes}, of the worms' pixels"
    return f"{extent}. Saturated worms read too dim."


def _exposure(study: Study, channel: str) -> str:
    if (column := f"{channel}_exposure_ms") not in study.images:
        return ""
    times = study.images.dropna(subset=column).groupby("group")[column]
    low, high, usual = times.min().min(), times.max().max(), times.mean()
    if not high > 1.01 * low:
        return ""
    if usual.max() > 1.01 * usual.min():
        extent = f"between conditions, {_extremes(study, usual, lambda time: f'{number(time)} ms')}"
    else:
        extent = f"between images, from {number(low)} to {number(high)} ms"
    return f"The recorded exposure of {channel} differs {extent}. Intensities are not corrected for it."


def _background(study: Study, channel: str) -> str:
    """The one trace of an exposure that no file records, or of a second bit depth."""
    level, noise = f"{channel}_background", f"{channel}_background_sd"
    images = study.included.groupby(["group", "image"])[[level, noise]].median().dropna()
    groups = images.groupby("group").median()

    def differ(table: pd.DataFrame, ratio: float) -> bool:
        low, high = table[level].min(), table[level].max()
        return high > ratio * low and high - low > 3 * table[noise].max()

    if differ(groups, _BACKGROUND_RATIOS[0]):
        extent = f"between conditions, {_extremes(study, groups[level], number)}"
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


def _twins(study: Study) -> str:
    names = study.images["image"]
    twins = names[names.map(without_suffix).duplicated(keep=False)]
    if twins.empty:
        return ""
    return (
        f"Images whose names differ only in their suffix ({len(twins):,}): {listed(twins, 4)}. "
        "If they are copies of one picture, its worms count twice; segment only one kind of file."
    )


def _shared_wells(study: Study) -> str:
    if study.unit != Unit.IMAGE:
        return ""
    named = wells_in_names(study.images["image"].tolist())
    if not all(len(found.wells) == 1 for found in named) or len({found.wells for found in named}) < 2:
        return ""
    if not np.any(pd.Series(list(zip(study.images["group"], named, strict=True))).duplicated()):
        return ""
    return (
        "Each image counts as one observation, but by their names some show the same well. "
        "If they do, give the layout a well column."
    )
