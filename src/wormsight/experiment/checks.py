"""What could make conditions differ for reasons that are not biology."""

import numpy as np
import pandas as pd
from scipy import special

from wormsight.experiment.choices import Unit
from wormsight.experiment.intensity_checks import extremes, intensity_warnings
from wormsight.experiment.layout.wells import wells_in_names
from wormsight.experiment.measures import calibrated, one_pixel_size, pixel_sizes
from wormsight.experiment.study import Study
from wormsight.images.names import without_suffix
from wormsight.wording import listed
from wormsight.worm import SURE_HEAD

_EXCLUSION_GAP = 0.15
_COUNT_RATIO = 1.5
_BY_CHANCE = 0.1  # counts whose differences are likelier than this are not worth a warning


def group_counts(study: Study) -> pd.DataFrame:
    """Images, worms and exclusions, with one row for each group."""
    worms, by_group = study.worms, study.worms.groupby("group")
    unsure = worms["included"] & (worms["head_confidence"] < SURE_HEAD)
    counts = pd.DataFrame({"images": study.images.groupby("group").size()})
    counts["worms"], counts["included"] = by_group.size(), by_group["included"].sum()
    counts["unsure_heads"] = unsure.groupby(worms["group"]).sum()
    counts = counts.fillna(0).astype(int)
    counts.insert(3, "excluded", counts["worms"] - counts["included"])
    counts.insert(2, "worms_per_image", study.counted_images.groupby("group")["worms"].mean())
    reasons = {
        group: "; ".join(f"{reason} ({count})" for reason, count in rows["exclusion"].value_counts().items())
        for group, rows in worms[~worms["included"]].groupby("group")
    }
    return counts.assign(reasons=[reasons.get(group, "") for group in counts.index])


def warnings_for(study: Study, channels: list[str]) -> list[str]:
    """Sentences for the top of a report on these channels."""
    counts = group_counts(study)
    found = [_exclusions(study, counts), _crowding(study), _shared_wells(study), _twins(study)]
    found += [_partly_outlined(study), *intensity_warnings(study, channels)]
    if not one_pixel_size(study.images):
        outcome = "only in micrometres" if calibrated(study) else "not at all; segment with --pixel-size"
        found.append(
            f"Pixel sizes differ between images ({pixel_sizes(study.images)}). Sizes are compared {outcome}. "
            "Magnification changes a pixel's brightness, so summed intensities are not compared, and the "
            "others only with a control of the same pixel size."
        )
    if study.unit == Unit.WORM:
        found.append("Worms of one image are not independent, so p-values by worm overstate the evidence.")
    return [*filter(None, found), *study.gaps]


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
        f"Exclusions differ between conditions, {extremes(study, share, '{:.0%}'.format)}. "
        "The worms that remain may not be typical; look at the overlays."
    )


def _crowding(study: Study) -> str:
    worms = study.counted_images.groupby("group")["worms"]
    rate = worms.mean()
    if not rate.max() > _COUNT_RATIO * rate.min() or not _uneven(worms.sum(), worms.size()):
        return ""
    return (
        f"Worms per image differ between conditions, {extremes(study, rate, '{:.1f}'.format)}. "
        "Worms may have been missed, or crowding may differ."
    )


def _partly_outlined(study: Study) -> str:
    partial = study.images["image"].drop(study.counted_images.index)
    if partial.empty:
        return ""
    return (
        f"Images in which some worms have no outline ({len(partial):,}): {listed(partial, 3)}. They give no "
        "count of worms. Their outlined worms are compared, so beware of picking them by their looks."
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
