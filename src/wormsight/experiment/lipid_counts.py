"""The Nile red count as a measure: each worm's pixels at or above its experiment's threshold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wormsight.errors import Option, WormsightError
from wormsight.experiment.checks.lipids import (
    lipid_checks,
    require_experiments,
    require_one_setting,
    require_stain,
    titled,
)
from wormsight.experiment.choices import PAPER_SHARE, Scale, ShareOf
from wormsight.experiment.measures import fluorescent_channels
from wormsight.experiment.reshuffling import OWN_STEP, STEPS, passing_at, reshuffled_p, steps_around
from wormsight.experiment.study import DefinedMeasure, Study
from wormsight.measure.declaration import LIGHT
from wormsight.measure.lipids import Histogram
from wormsight.measure.specimen import OutlinedField
from wormsight.progress import Progress
from wormsight.wording import listed

LIPID_MEASURES = PIXELS, PERCENT = "lipid_px", "lipid_percent"
# Times the wanted share, all at the brightest value. Refusing less would keep only the dimmer vehicles.
_FLAT_TOP = 3
Read = Iterator[tuple[pd.Index, OutlinedField, list[np.ndarray]]]  # rows of worms, their image, their pixels


@dataclass(frozen=True)
class LipidSettings:
    channel: str | None = None  # by default the one fluorescence channel
    share: float = PAPER_SHARE  # percent of the vehicle's pixels that pass
    share_of: ShareOf = ShareOf.WORMS
    threshold: float | None = None  # a fixed raw value for all experiments, instead of a share

    def __post_init__(self) -> None:
        if not 0 < self.share < 100:
            raise WormsightError(f"The share is a percentage above 0 and below 100, not {self.share:g}.")
        if self.threshold is not None and not np.isfinite(self.threshold):
            raise WormsightError(f"The threshold is a raw pixel value, not {self.threshold}.")

    @property
    def rule(self) -> str:
        if self.threshold is not None:
            return f"The threshold was fixed at {self.threshold:g} for all experiments."
        whole = "the vehicle images' area" if self.share_of == ShareOf.FRAME else "the vehicle worms' pixels"
        return (
            "Each experiment's threshold is the raw value at which the vehicle worms' passing pixels come "
            f"nearest to {self.share:g} % of {whole}."
        )


def _stain_channel(study: Study, asked: str | None) -> str:
    choices = fluorescent_channels(study)
    if asked is not None:
        choices = [channel for channel in study.tables.channels if channel.casefold() == asked.casefold()]
    if len(choices) != 1:
        cause = f"There is no channel {asked!r}" if asked else "It is not plain which channel is the stain"
        raise WormsightError(
            f"{cause}. Choose with ", Option("channel"), f" among {listed(study.tables.channels, 12)}."
        )
    return choices[0]


def with_lipids(study: Study, settings: LipidSettings, progress: Progress) -> tuple[Study, pd.DataFrame]:
    """The study with the lipid measures and their checks, and a row on each experiment's threshold."""
    require_experiments(study)
    channel = _stain_channel(study, settings.channel)
    require_one_setting(study, channel)
    counts, thresholds = _counted(study, channel, settings, progress)
    method = (
        f"Following Lehner et al., the raw pixels of the channel {listed([channel])} at or above a "
        "threshold were counted within each worm, less those that it shares with another, and worms with "
        f"none were kept. {settings.rule} Where a t-test against the vehicle gave p < 0.05, the wells of "
        "the two groups were also reshuffled within each experiment, and the greater p-value was kept."
    )
    study = with_counts(study, counts, channel, method)
    thresholds = thresholds.assign(**_vehicles(study))
    checks = lipid_checks(study, thresholds, settings.share if settings.threshold is None else None)
    return replace(study, checks=[*checks, *study.checks]), thresholds


def with_counts(study: Study, by_step: np.ndarray, channel: str, method: str = "") -> Study:
    """Each worm's passing pixels, and the same as a percentage of its experiment's vehicle.

    `by_step` has a row for each worm, and a column for each of `steps_around` the threshold.
    """
    counts = pd.Series(by_step[:, OWN_STEP], study.worms.index, float)
    pixels = DefinedMeasure(
        PIXELS, "Passing pixels per worm", channel=channel, biases=LIGHT, method=method, scale=Scale.COUNT,
        retest=lambda worms: reshuffled_p(worms, by_step[worms.index]),
    )  # fmt: skip
    percent = replace(pixels, name=PERCENT, label="Passing pixels", unit="% of vehicle", scale=Scale.AMOUNT)
    study = study.with_measure(pixels, counts)
    usual = study.worms["experiment"].map(_vehicles(study)["vehicle_px_per_worm"])
    return study.with_measure(percent, 100 * counts / usual)


def _vehicles(study: Study) -> dict[str, pd.Series]:
    """By experiment. As in every table, the level is the mean of the units."""
    units = (
        study.means_by(["group", "experiment", *study.unit_keys], PIXELS)
        .query("group == 0")
        .groupby("experiment")
    )
    return {"vehicle_worms": units["worms"].sum(), "vehicle_px_per_worm": units["mean"].mean()}


def _counted(
    study: Study, channel: str, settings: LipidSettings, progress: Progress
) -> tuple[np.ndarray, pd.DataFrame]:
    """Where worms cross, their light adds up to the brightest pixels of all, so those count for neither."""
    vehicle = study.included[study.included["group"] == 0]
    total, done = vehicle["image"].nunique() + study.worms["image"].nunique(), 0

    def read(worms: pd.DataFrame) -> Read:
        nonlocal done
        for name, rows in worms.groupby("image", sort=False):
            record = study.tables.record(name)
            image = OutlinedField(record.read_field(), record.worms, record.complete, record.ignored)
            if channel not in image.field.channels:
                raise WormsightError(f"{name} has no channel {channel!r}. Leave it out of the layout.")
            own = {each.worm.number: each.pixels(channel)[each.unshared] for each in image.specimens()}
            yield rows.index, image, [own[number] for number in rows["worm"]]
            progress(done := done + 1, total)

    thresholds, steps = {}, {}
    for name, worms in vehicle.groupby("experiment", sort=False):
        thresholds[name], steps[name] = _threshold(name, read(worms), channel, settings)
        require_stain(name, worms, channel, thresholds[name]["threshold"])
    counts = np.zeros((len(study.worms), len(STEPS)), np.int32)
    for name, worms in study.worms.groupby("experiment", sort=False):
        for index, _, pixels in read(worms):
            counts[index] = [passing_at(steps[name], values) for values in pixels]
    return counts, pd.DataFrame(thresholds.values(), pd.Index(thresholds, name="experiment"))


def _threshold(
    name: str, images: Read, channel: str, settings: LipidSettings
) -> tuple[dict[str, float], np.ndarray]:
    """An experiment's row of lipids-thresholds.csv, and the thresholds that other vehicles might have set."""
    histogram, frame, levels = Histogram(), 0, set()
    for _, image, pixels in images:
        histogram.add(np.concatenate(pixels))
        frame += image.field.channels[channel].size
        levels.add(image.ceiling(channel))
    ceiling = max(levels - {np.inf}, default=np.inf)
    ceiling = ceiling if ceiling >= histogram.values[-1] else np.inf  # a round maximum by chance
    basis = frame if settings.share_of == ShareOf.FRAME else histogram.counts.sum()
    wanted = basis * settings.share / 100
    threshold = histogram.threshold_for(wanted) if settings.threshold is None else settings.threshold
    passing, top = histogram.at_or_above(threshold), histogram.values[-1]
    if settings.threshold is None and threshold == top and passing > wanted * _FLAT_TOP:
        raise WormsightError(
            f"{titled(name)} has a {'saturated' if top >= ceiling else 'saturated or blank'} vehicle: "
            f"{passing / basis:.2%} of its pixels are at the brightest value, {top:g}, so no threshold "
            f"lets just {settings.share:g} % pass. Exclude the worms that saturate, if they are few; raise ",
            Option("share"), "; or image it again with another exposure.",
        )  # fmt: skip
    if not passing:
        raise WormsightError(
            f"{titled(name)}: no vehicle pixel reaches {threshold:g} (the brightest is {top:g}), "
            "so there is no percentage of the vehicle."
        )
    steps = (
        steps_around(threshold, histogram) if settings.threshold is None else np.full(len(STEPS), threshold)
    )
    return {
        "threshold": threshold,
        "share_reached": 100 * passing / basis,
        "at_saturation": threshold >= ceiling,
    }, steps
