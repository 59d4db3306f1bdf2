"""Signs that the worms in the statistics are not those of their group."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd
from scipy import special

from wormsight.experiment.checks.check import Check, Gravity, extremes
from wormsight.experiment.measures import fluorescent_channels
from wormsight.experiment.study import Study
from wormsight.measure.counts import COUNT
from wormsight.measure.declaration import Level
from wormsight.wording import counted, listed
from wormsight.worm import MODEL_DOUBTS, SURE_HEAD

_EXCLUSION_GAP = 0.15
_COUNT_RATIO = 1.5
_BY_CHANCE = 0.1  # counts whose differences are likelier than this are not worth a warning
_FAINT = 3  # a worm's mean above background, in SDs of the background's pixels
_MANY_FAINT, _MANY_DOUBTFUL = 0.1, 0.2  # of a group's worms
_FEWEST_FAINT = 3
_MANY_UNCOUNTED = 0.1  # of a group's images
_MANY_BLANK = 0.5  # of a group's worms


def group_counts(study: Study) -> pd.DataFrame:
    """Images, worms and exclusions, with one row for each group. Planes and time points add no worms."""
    worms = study.worms[study.worms["distinct"]]
    kinds = {
        "worms": True,
        "included": worms["included"],
        "excluded": ~worms["included"] & ~worms["filtered"],
        **({"filtered": worms["filtered"]} if study.where else {}),
        "unsure_heads": worms["included"] & (worms["head_confidence"] < SURE_HEAD),
    }
    counts = pd.DataFrame(kinds, worms.index).groupby(worms["group"]).sum()
    counts = counts.reindex(range(len(study.groups)), fill_value=0)
    counts.insert(0, "images", study.images.groupby("group").size())
    counts.insert(2, "worms_per_image", study.images.groupby("group")[COUNT].mean())
    reasons: dict[int, list[str]] = {}
    for (group, reason), count in (
        worms[kinds["excluded"]].groupby("group")["exclusion"].value_counts().items()
    ):
        reasons.setdefault(group, []).append(f"{reason} ({count})")
    return counts.assign(reasons=["; ".join(reasons.get(group, ())) for group in counts.index])


def exclusions(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    counts = group_counts(study).query("worms > 0")
    share = counts["excluded"] / counts["worms"]
    kept = 1 - counts["excluded"].sum() / max(counts["worms"].sum(), 1)
    if share.max() - share.min() >= _EXCLUSION_GAP and _uneven(counts["excluded"], counts["worms"], kept):
        what = f"exclusions differ between conditions, {extremes(study.groups, share, '{:.0%}'.format)}"
        yield Check(Gravity.DOUBT, what, "The worms that remain may not be typical; look at the overlays.")


def crowding(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    images = study.images[study.images[COUNT].notna() & study.images["distinct"]]
    worms = images.groupby("group")["worms"]
    rate = worms.mean()
    if rate.max() > _COUNT_RATIO * rate.min() and _uneven(worms.sum(), worms.size()):
        what = f"worms per image differ between conditions, {extremes(study.groups, rate, '{:.1f}'.format)}"
        yield Check(Gravity.DOUBT, what, "Worms may have been missed, or crowding may differ.")


def _uneven(observed: pd.Series, exposure: pd.Series, variance: float = 1.0) -> bool:
    """Pearson's test of counts in proportion to `exposure`."""
    expected = exposure * observed.sum() / exposure.sum()
    statistic = ((observed - expected) ** 2 / expected).sum() / variance
    return bool(special.chdtrc(len(observed) - 1, statistic) < _BY_CHANCE)


def uncounted(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    """A model fails on the fullest images, so those that it could count have too few worms."""
    images = study.images
    if not (lacking := images[COUNT].isna()).any():
        return
    counts = frozenset(m for m in measures if any(part.level == Level.IMAGE for part in study.parts_of(m)))
    share = (lacking & (images["unexplained"] > 0)).groupby(images["group"]).mean()
    names = images["image"][lacking]
    what = f"images in which some worms have no outline ({len(names):,}): {listed(names, 1)}"
    if counts and (groups := tuple(share.index[share > _MANY_UNCOUNTED])):
        remedy, cause = "Outline them in the app.", "some images hold worms that could not be counted"
        yield Check(Gravity.WITHHELD, f"the count of worms, because of {what}", remedy, groups, counts, cause)
    else:
        yield Check(Gravity.DOUBT, what, "They give no count; their outlined worms are compared.")


def blanks(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    """Measures that lack worms in the same groups, or in none to speak of, share one check."""
    worms = study.included
    is_blank = worms[[m for m in measures if study.measures[m].level == Level.WORM]].isna()
    shares = is_blank.groupby(worms["group"]).mean()
    alike = defaultdict(list)
    for measure in is_blank.columns[is_blank.any()]:
        alike[tuple(shares.index[shares[measure] > _MANY_BLANK]), _why_blank(study, measure)].append(measure)
    few = [measure for (groups, _), names in alike.items() if not groups for measure in names]
    for (groups, why), names in alike.items():
        if groups:
            what, cause = f"most worms have no {_named(study, names)}{why}", f"most worms have no value{why}"
            yield Check(Gravity.WITHHELD, what, "", groups, frozenset(names), cause)
    if few:
        few.sort(key=lambda measure: -shares[measure].max())
        worst = shares[few[0]]
        what = f"up to {worst.max():.0%} of a group's worms have no {_named(study, few)}"
        what += _why_blank(study, few[0])
        yield Check(Gravity.DOUBT if worst.max() > _MANY_FAINT else Gravity.NOTE, what, "", (worst.idxmax(),))


def _named(study: Study, measures: list[str]) -> str:
    others = f" (or {counted(len(measures) - 1, 'other measure')})" if measures[1:] else ""
    return listed([study.measures[measures[0]].label]) + others


def _why_blank(study: Study, measure: str) -> str:
    return next((f", as happens if {part.blank_if}" for part in study.parts_of(measure) if part.blank_if), "")


def dim_worms(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    """Worms that are found by their own glow are lost if they are dim, and outlined too thin if half lost."""
    for channel in fluorescent_channels(study):
        if groups := tuple(_losing_groups(study, channel)):
            yield Check(
                Gravity.WITHHELD,
                f"the worms were found in {listed([channel])}, where many are too dim to be found whole",
                "Segment a bright-field channel, or add the missed worms in the app and accept each image.",
                groups,
                frozenset(measures),
                "dim worms were lost, since they were found by their glow",
            )


def _losing_groups(study: Study, channel: str) -> list[int]:
    """Judged on the images that nobody has reviewed.

    Faint worms may all have been found, and wells may hold few worms. Only both together show a loss.
    """
    images = study.images
    unseen = images[(images["segmented_channel"] == channel) & ~images["reviewed"]]
    worms = study.worms[study.worms["image"].isin(unseen["image"])]
    is_faint = worms[f"{channel}_mean_corrected"] < _FAINT * worms[f"{channel}_background_sd"]
    faint = is_faint.groupby(worms["group"])
    dim = faint.mean()[(faint.mean() > _MANY_FAINT) & (faint.sum() >= _FEWEST_FAINT)].index
    if dim.empty:
        return []
    doubtful = worms["exclusion"].str.contains("|".join(MODEL_DOUBTS)).groupby(worms["group"]).mean()
    usable = unseen.groupby("group")["included"].mean()
    usual = images.groupby("group")["included"].mean().drop(dim).median()
    return dim[(doubtful[dim] > _MANY_DOUBTFUL) | (_COUNT_RATIO * usable[dim] < usual)].tolist()
