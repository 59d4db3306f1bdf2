"""Differences in how the images were taken."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from wormsight.errors import Message, Option
from wormsight.experiment.checks.check import Check, Gravity, extremes
from wormsight.experiment.measures import (
    calibrated,
    channels_of,
    fluorescent_channels,
    one_pixel_size,
    pixel_sizes,
)
from wormsight.experiment.study import Study, rate_name
from wormsight.measure.acquisition import Setting, settings_of
from wormsight.measure.declaration import Bias
from wormsight.wording import listed, number

_SAME_SETTING = 0.01
_BACKGROUND_RATIOS = 2, 8  # between groups and between images; 8 and 12 bits are 16 times apart
_SATURATED = 0.002  # share of the worms' pixels


def varies(values: pd.Series) -> bool:
    return bool(values.max() - values.min() > _SAME_SETTING * values.abs().min())


def span_of(values: pd.Series, unit: str) -> str:
    return f"{values.min():.4g} to {values.max():.4g} {unit}".strip()


def settings(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    """A channel's settings that differ in the same groups share one check."""
    apart: dict[tuple[str, tuple[int, ...]], list[Setting]] = defaultdict(list)
    for setting in settings_of(channels_of(study, measures)):
        if setting.column in study.images and varies(study.images[setting.column]):
            apart[setting.channel, _unlike_control(study, setting.column)].append(setting)
    for (channel, groups), differing in apart.items():
        biased = {setting: _resting_on(study, measures, setting.bias, channel) for setting in differing}
        if not (relevant := [setting for setting in differing if biased[setting]]):
            continue
        spans = listed(
            (f"{s.bias} ({span_of(study.images[s.column], s.unit)})" for s in relevant), quoted=False
        )
        what = f"{channel} was recorded with another {spans}"
        if not groups:
            yield Check(
                Gravity.DOUBT, f"in some images of all conditions, {what}", "It is not corrected for."
            )
            continue
        unlike = [s.bias for (own, whom), found in apart.items() if own == channel and whom for s in found]
        remedy = "Image all groups alike."
        if unlike == [Bias.EXPOSURE] and rate_name(channel) in study.measures:
            remedy = Message(
                "If lamp and gain were alike, choose ", Option("measure", rate_name(channel)), "."
            )
        cause = f"it was imaged with another {listed((s.bias for s in relevant), quoted=False)}"
        yield Check(Gravity.WITHHELD, what, remedy, groups, frozenset().union(*biased.values()), cause)
    lit = frozenset(measure for measure in measures if channels_of(study, [measure]))
    if lit and (groups := _unlike_control(study, "pixel_size_um")):
        what = "intensities, since magnification changes a pixel's brightness"
        yield Check(Gravity.WITHHELD, what, "", groups, lit, "the pixel size is not the control's")


def _resting_on(study: Study, measures: Sequence[str], bias: Bias, channel: str) -> frozenset[str]:
    return frozenset(
        measure
        for measure in measures
        if any(part.channel == channel and bias in part.biases for part in study.parts_of(measure))
    )


def _unlike_control(study: Study, column: str) -> tuple[int, ...]:
    """The groups whose value in images.csv is not that of the controls of their block."""
    values = study.images.groupby(["group", "block"], as_index=False)[column].mean()
    control = values[values["group"] == 0].set_index("block")[column]
    usual = values["block"].map(control).fillna(control.mean())
    is_apart = ((values[column] - usual).abs() > _SAME_SETTING * usual.abs()) & (values["group"] > 0)
    return tuple(values["group"][is_apart].unique().tolist())


def taken_alike(study: Study, groups: Collection[int]) -> tuple[Study, list[str]]:
    """For pictures at one contrast: the images with settings that all these groups have.

    Where there are none it is the whole study, and the channels that cannot be shown side by side.
    """
    images = study.images[study.images["group"].isin(groups) & (study.images["worms"] > 0)]
    differing = [
        setting
        for setting in settings_of(fluorescent_channels(study))
        if setting.column in images and varies(images[setting.column])
    ]
    if not differing:
        return study, []
    kinds = images.groupby([setting.column for setting in differing], dropna=False).ngroup()
    shared = kinds[images["group"].groupby(kinds).transform("nunique") == images["group"].nunique()]
    if shared.empty:
        return study, list(dict.fromkeys(setting.channel for setting in differing))
    unlike = images["image"][kinds != shared.mode()[0]]
    images, worms = (rows[~rows["image"].isin(unlike)] for rows in (study.images, study.worms))
    return replace(study, images=images, worms=worms), []


def pixel_sizes_differ(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    if not one_pixel_size(study.images):
        remedy = (
            "Sizes are compared only in micrometres, and summed intensities not at all."
            if calibrated(study)
            else Message("No size is compared until all have one: segment with ", Option("pixel-size"), ".")
        )
        yield Check(Gravity.DOUBT, f"pixel sizes differ between images ({pixel_sizes(study.images)})", remedy)


def saturation(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    for channel in channels_of(study, measures):
        share = study.included.groupby("group")[f"{channel}_saturated_share"].mean().dropna()
        if share.max() > _SATURATED:
            extent = f"reaches {share.max():.1%}"
            if share.max() - share.min() > _SATURATED:
                extent = f"differs between conditions, {extremes(study.groups, share, '{:.1%}'.format)},"
            what = f"saturation in {channel} {extent} of the worms' pixels"
            yield Check(Gravity.DOUBT, what, "Saturated worms read too dim.")


def background(study: Study, measures: Sequence[str]) -> Iterator[Check]:
    """The one trace of an exposure that no file records, or of a second bit depth."""
    for channel in channels_of(study, measures):
        columns = [f"{channel}_background", f"{channel}_background_sd"]
        images = study.included.groupby(["group", "image"])[columns].median().dropna()
        images = images.set_axis(["level", "noise"], axis=1)
        groups, levels = images.groupby("group").median(), images["level"].droplevel("group")
        if _spread_out(groups, _BACKGROUND_RATIOS[0]):
            extent = f"conditions, {extremes(study.groups, groups['level'], number)}"
        elif _spread_out(images, _BACKGROUND_RATIOS[1]):
            low, high = (f"{number(levels[n])} in {listed([n])}" for n in (levels.idxmin(), levels.idxmax()))
            extent = f"images, from {low} to {high}"
        else:
            continue
        remedy = "Make sure that exposure, gain and bit depth were alike."
        yield Check(Gravity.DOUBT, f"the background of {channel} differs between {extent}", remedy)


def _spread_out(backgrounds: pd.DataFrame, ratio: float) -> bool:
    low, high = backgrounds["level"].min(), backgrounds["level"].max()
    return bool(high > ratio * low and high - low > 3 * backgrounds["noise"].max())
