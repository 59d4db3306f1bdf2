"""Worms that are found by their own glow are lost if they are dim, and those that remain read too bright."""

import pandas as pd

from wormsight.experiment.measures import fluorescent_channels
from wormsight.experiment.study import Study
from wormsight.wording import listed
from wormsight.worm import MODEL_DOUBTS

NO_COMPARISON = "No comparison: dim worms were lost, since they were found in the measured channel."
_FAINT = 3  # a worm's mean above background, in SDs of the background's pixels
_MANY_FAINT, _MANY_DOUBTFUL = 0.1, 0.2  # of a group's worms
_FEWEST_FAINT = 3
_COUNT_RATIO = 1.5


def biased_groups(study: Study, channel: str) -> list[int]:
    """Those whose intensities cannot be compared with the control's."""
    losing = _losing_groups(study, channel).index
    return list(range(1, len(study.groups))) if 0 in losing else list(losing)


def dim_worms_warning(study: Study, channel: str) -> str:
    if (losing := _losing_groups(study, channel)).empty:
        return ""
    groups = (f"\u201c{study.groups[n].label}\u201d ({share:.0%})" for n, share in losing.items())
    withheld = listed(study.groups[group].label for group in biased_groups(study, channel))
    return (
        f"The worms were found in the channel {listed([channel])}, where many are hardly above the noise: "
        f"{listed(groups, quoted=False)}. Dim worms were missed or excluded there, so the rest read too "
        "bright, in the plots too. "
        + (f"This channel is not compared in {withheld}. " if withheld else "")
        + "Segment a bright-field channel instead, or add the missed worms in the app and accept each image."
    )


def _losing_groups(study: Study, channel: str) -> pd.Series:
    """Each one's share of faint worms, in the images that nobody has reviewed.

    Faint worms may all have been found, and wells may hold few worms. Only both together show a loss.
    """
    images = study.images
    if "segmented_channel" not in images or channel not in fluorescent_channels(study):
        return pd.Series()
    unseen = images[(images["segmented_channel"] == channel) & ~images["reviewed"]]
    worms = study.worms[study.worms["image"].isin(unseen["image"])]
    is_faint = worms[f"{channel}_mean_corrected"] < _FAINT * worms[f"{channel}_background_sd"]
    faint = is_faint.groupby(worms["group"])
    shares = faint.mean()[(faint.mean() > _MANY_FAINT) & (faint.sum() >= _FEWEST_FAINT)]
    if shares.empty:
        return shares
    doubtful = worms["exclusion"].str.contains("|".join(MODEL_DOUBTS)).groupby(worms["group"]).mean()
    usable = unseen.groupby("group")["included"].mean()
    usual = images.groupby("group")["included"].mean().drop(shares.index).median()
    return shares[(doubtful[shares.index] > _MANY_DOUBTFUL) | (_COUNT_RATIO * usable[shares.index] < usual)]
