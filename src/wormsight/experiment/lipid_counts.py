"""Each experiment's threshold, and each worm's passing pixels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.choices import PAPER_SHARE, ShareOf
from wormsight.experiment.lipid_checks import BAND, check_stained, titled
from wormsight.experiment.measures import fluorescent_channels
from wormsight.experiment.study import Study
from wormsight.measure.intensity import unshared_pixels
from wormsight.measure.lipids import Histogram
from wormsight.measure.saturation import saturation_level
from wormsight.progress import Progress
from wormsight.results.folder import ResultsFolder
from wormsight.wording import listed

_FLAT_TOP = 3  # times the wanted share, all at the brightest value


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


def stain_channel(study: Study, asked: str | None) -> str:
    choices = fluorescent_channels(study)
    if asked is not None:
        choices = [channel for channel in study.channels if channel.casefold() == asked.casefold()]
    if len(choices) != 1:
        cause = f"There is no channel {asked!r}" if asked else "It is not plain which channel is the stain"
        raise WormsightError(f"{cause}. Choose with --channel among {listed(study.channels, 12)}.")
    return choices[0]


def count_lipids(
    folder: ResultsFolder,
    study: Study,
    channel: str,
    settings: LipidSettings,
    progress: Progress,
) -> tuple[pd.Series, pd.DataFrame]:
    """The count of each of the study's worms, and a row on each experiment's threshold.

    Where worms cross, their light adds up to the brightest pixels of all, so those count for neither.
    The study's images and worms have an `experiment` column.
    """
    vehicle = study.included[study.included["group"] == 0]
    total, done = vehicle["image"].nunique() + study.worms["image"].nunique(), 0

    def read(worms: pd.DataFrame) -> Iterator[tuple[pd.Index, np.ndarray, list[np.ndarray]]]:
        nonlocal done
        for image, rows in worms.groupby("image", sort=False):
            record = folder.read(image)
            plane = record.read_field().channels.get(channel)
            if plane is None:
                raise WormsightError(f"{image} has no channel {channel!r}. Leave it out of the layout.")
            real = record.real_worms
            own = {
                worm.number: plane[worm.mask.box][worm.mask.pixels][unshared]
                for worm, unshared in zip(real, unshared_pixels(real, record.shape), strict=True)
            }
            yield rows.index, plane, [own[number] for number in rows["worm"]]
            progress(done := done + 1, total)

    thresholds = {}
    for name, worms in vehicle.groupby("experiment", sort=False):
        thresholds[name] = _threshold(name, read(worms), settings)
        check_stained(name, worms, channel, thresholds[name]["threshold"])
    counts = pd.Series(np.nan, study.worms.index)
    for name, worms in study.worms.groupby("experiment", sort=False):
        for index, _, pixels in read(worms):
            counts[index] = [np.count_nonzero(values >= thresholds[name]["threshold"]) for values in pixels]
    table = pd.DataFrame(thresholds.values(), pd.Index(thresholds, name="experiment"))
    of_vehicle = counts[vehicle.index].groupby(vehicle["experiment"])
    return counts, table.assign(vehicle_worms=of_vehicle.size(), vehicle_px_per_worm=of_vehicle.mean())


def _threshold(
    name: str, images: Iterator[tuple[pd.Index, np.ndarray, list[np.ndarray]]], settings: LipidSettings
) -> dict[str, float]:
    histogram, frame, levels = Histogram(), 0, set()
    for _, plane, pixels in images:
        histogram.add(np.concatenate(pixels))
        frame += plane.size
        levels.add(saturation_level(plane))
    ceiling = max(levels - {np.inf}, default=np.inf)
    ceiling = ceiling if ceiling >= histogram.values[-1] else np.inf  # a round maximum by chance
    basis = frame if settings.share_of == ShareOf.FRAME else histogram.counts.sum()
    wanted = basis * settings.share / 100
    threshold = histogram.threshold_for(wanted) if settings.threshold is None else settings.threshold
    passing, top = histogram.at_or_above(threshold), histogram.values[-1]
    if (
        settings.threshold is None
        and threshold == top
        and passing > wanted * (1 + BAND if top >= ceiling else _FLAT_TOP)
    ):
        raise WormsightError(
            f"{titled(name)} has a {'saturated' if top >= ceiling else 'saturated or blank'} vehicle: "
            f"{passing / basis:.2%} of its pixels are at the brightest value, {top:g}, so no threshold "
            f"lets just {settings.share:g} % pass. Exclude the worms that saturate, if they are few; raise "
            "--share; or image it again with another exposure."
        )
    if not passing:
        raise WormsightError(
            f"{titled(name)}: no vehicle pixel reaches {threshold:g} (the brightest is {top:g}), "
            "so there is no percentage of the vehicle."
        )
    return {
        "threshold": threshold,
        "share_reached": 100 * passing / basis,
        "at_saturation": threshold >= ceiling,
    }
