"""When a lipid count means nothing, and when it needs a second look."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.measures import SAME_SETTING, one_pixel_size, pixel_sizes
from wormsight.experiment.study import Study
from wormsight.wording import listed, number

BAND = 1 / 7  # the paper accepts 0.3 to 0.4 % for its 0.35 %
_FEW_PIXELS = 15  # passing, in the mean vehicle worm: three or four granules
_FEW_WORMS = 0.05  # of the vehicle's, that hold half of its passing pixels
_SIZE_RATIO = 1.33


def titled(experiment: str) -> str:
    return f"Experiment {experiment!r}" if experiment else "The experiment"


def check_experiments(study: Study) -> None:
    for name, images in study.images.groupby("experiment", sort=False):
        vehicle, label = images[images["group"] == 0], study.groups[0].label
        if vehicle.empty:
            raise WormsightError(f"{titled(name)} has no vehicle group: none of its images is {label!r}.")
        for whose, rows in (("", images), (f" in its vehicle group {label!r}", vehicle)):
            if not rows["included"].sum():
                but = " that are not excluded" if rows["worms"].sum() else ""
                raise WormsightError(f"{titled(name)} has no worms{whose}{but}. Look at its overlays.")
        if not one_pixel_size(images):
            raise WormsightError(
                f"{titled(name)} mixes pixel sizes ({pixel_sizes(images)}), so pixel counts mean nothing."
            )


def check_exposures(study: Study, channel: str) -> None:
    if (column := f"{channel}_exposure_ms") not in study.images:
        return
    for name, times in study.images.groupby("experiment", sort=False)[column]:
        if times.max() > (1 + SAME_SETTING) * times.min():
            raise WormsightError(
                f"{titled(name)} mixes exposures of {channel!r}, from {number(times.min())} to "
                f"{number(times.max())} ms, so one threshold cannot serve it. See images.csv."
            )


def check_stained(name: str, vehicle: pd.DataFrame, channel: str, threshold: float) -> None:
    signal, level, noise = (
        vehicle[f"{channel}_{value}"].median() for value in ("mean_corrected", "background", "background_sd")
    )
    if signal <= 0.5 * noise and threshold <= level + 3.5 * noise:
        raise WormsightError(
            f"{titled(name)}: the vehicle worms are no brighter in {channel!r} than their background, "
            "so the count would be of noise."
        )


def lipid_warnings(study: Study, thresholds: pd.DataFrame, share: float | None) -> list[str]:
    """`share` is the percentage that should pass, unless the threshold was fixed."""
    found = [
        f"{titled(row.Index)}: {doubt}" if row.Index else doubt[0].upper() + doubt[1:]
        for row in thresholds.itertuples()
        for doubt in _doubts(study, row, share)
    ]
    if len(empty := study.images["image"][study.images["worms"] == 0]):
        found.append(
            f"Images without worms ({len(empty):,}): {listed(empty)}. "
            "Dim worms are the likeliest to be missed, which raises a group's mean."
        )
    sizes = study.included["area_px"] / study.included["experiment"].map(
        study.included[study.included["group"] == 0].groupby("experiment")["area_px"].median()
    )
    ratios = sizes.groupby(study.included["group"]).median()
    if len(odd := ratios[~ratios.between(1 / _SIZE_RATIO, _SIZE_RATIO)]):
        groups = (f"\u201c{study.groups[n].label}\u201d ({ratio:.0%})" for n, ratio in odd.items())
        found.append(
            f"The worms' area differs from the vehicle's in {listed(groups, quoted=False)}. Counts are not "
            "divided by area, so a treatment that stunts worms also seems to lower their fat."
        )
    return found


def _doubts(study: Study, row: Any, share: float | None) -> Iterator[str]:
    if share is not None and abs(row.share_reached / share - 1) > BAND:
        yield (
            f"the nearest threshold lets {row.share_reached:.2g} % pass, "
            f"not {share:g} %, since the vehicle has few grey levels or few pixels."
        )
    if row.at_saturation:
        yield f"the threshold, {row.threshold:g}, is where the camera saturates."
    if row.vehicle_px_per_worm < _FEW_PIXELS:
        yield (
            f"only {row.vehicle_px_per_worm:.2g} pixels pass per vehicle worm, "
            "so the counts are noisy. Raise --share."
        )
    worms = study.included[(study.included["group"] == 0) & (study.included["experiment"] == row.Index)]
    top = worms.nlargest(max(1, int(_FEW_WORMS * len(worms))), "lipid_px")
    if len(worms) >= 10 and (held := top["lipid_px"].sum() / worms["lipid_px"].sum()) > 0.5:
        yield (
            f"{held:.0%} of the vehicle's passing pixels lie in {len(top)} of its {len(worms)} worms, "
            f"most in worm {top['worm'].iloc[0]} of {listed(top['image'][:1])}. Every percentage hangs on "
            "them, so exclude them if they are dead or lie on debris."
        )
