"""When a lipid count means nothing, and when it needs a second look."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from wormsight.errors import Message, Option, WormsightError
from wormsight.experiment.checks.check import Check, Gravity
from wormsight.experiment.checks.imaging import span_of, varies
from wormsight.experiment.measures import AT_BACKGROUND, one_pixel_size, pixel_sizes
from wormsight.experiment.study import Study
from wormsight.measure.acquisition import settings_of
from wormsight.wording import listed

_BAND = 1 / 7  # the paper accepts 0.3 to 0.4 % for its 0.35 %
_FEW_PIXELS = 15  # passing, in the mean vehicle worm: three or four granules
_FEW_WORMS = 0.05  # of the vehicle's, that hold half of its passing pixels
_SIZE_RATIO = 1.33


def titled(experiment: str) -> str:
    return f"Experiment {experiment!r}" if experiment else "The experiment"


def require_experiments(study: Study) -> None:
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


def require_one_setting(study: Study, channel: str) -> None:
    for setting in (setting for setting in settings_of([channel]) if setting.column in study.images):
        for name, values in study.images.groupby("experiment", sort=False)[setting.column]:
            if varies(values):
                span = span_of(values, setting.unit)
                raise WormsightError(
                    f"{titled(name)} mixes {setting.bias} settings of {channel!r}, from {span}, "
                    "so one threshold cannot serve it. See images.csv."
                )


def require_stain(name: str, vehicle: pd.DataFrame, channel: str, threshold: float) -> None:
    signal, level, noise = (
        vehicle[f"{channel}_{value}"].median() for value in ("mean_corrected", "background", "background_sd")
    )
    if signal <= AT_BACKGROUND * noise and threshold <= level + 3.5 * noise:
        raise WormsightError(
            f"{titled(name)}: the vehicle worms are no brighter in {channel!r} than their background, "
            "so the count would be of noise."
        )


def lipid_checks(study: Study, thresholds: pd.DataFrame, share: float | None) -> Iterator[Check]:
    """`share` is the percentage that should pass, unless the threshold was fixed."""
    alike = defaultdict(list)
    for row in thresholds.itertuples():
        for what, remedy in _doubts(study, row, share):
            alike[remedy].append((row.Index, what))
    for remedy, ((name, what), *others) in alike.items():
        more = f", and the like in {listed((name for name, _ in others), 3)}" if others else ""
        yield Check(Gravity.DOUBT, f"{titled(name)}: {what}{more}" if name else what, remedy)
    if len(empty := study.images["image"][study.images["worms"] == 0]):
        remedy = "Dim worms are the likeliest to be missed, which raises a group's mean."
        yield Check(Gravity.DOUBT, f"images without worms ({len(empty):,}): {listed(empty, 3)}", remedy)
    worms = study.included
    usual = worms[worms["group"] == 0].groupby("experiment")["area_px"].median()
    ratios = (worms["area_px"] / worms["experiment"].map(usual)).groupby(worms["group"]).median()
    if len(odd := ratios[~ratios.between(1 / _SIZE_RATIO, _SIZE_RATIO)]):
        what = f"the worms' area is {listed(map('{:.0%}'.format, odd), 3, quoted=False)} of the vehicle's"
        yield Check(Gravity.DOUBT, what, "Size changes the count as fat does.", tuple(odd.index))


def _doubts(study: Study, row: Any, share: float | None) -> Iterator[tuple[str, str]]:
    if share is not None and abs(row.share_reached / share - 1) > _BAND:
        yield (
            f"the nearest threshold lets {row.share_reached:.2g} % pass, not {share:g} %",
            "The vehicle has few grey levels or few pixels, or saturates.",
        )
    if row.at_saturation:
        yield f"the threshold, {row.threshold:g}, is where the camera saturates", ""
    if row.vehicle_px_per_worm < _FEW_PIXELS:
        what = f"only {row.vehicle_px_per_worm:.2g} pixels pass per vehicle worm, so the counts are noisy"
        yield what, Message("Raise ", Option("share"), ".")
    worms = study.included[(study.included["group"] == 0) & (study.included["experiment"] == row.Index)]
    top = worms.nlargest(max(1, int(_FEW_WORMS * len(worms))), "lipid_px")
    if len(worms) >= 10 and (held := top["lipid_px"].sum() / worms["lipid_px"].sum()) > 0.5:
        yield (
            f"{held:.0%} of the vehicle's passing pixels lie in {len(top)} of its {len(worms)} worms, "
            f"most in worm {top['worm'].iloc[0]} of {listed(top['image'][:1])}",
            "Exclude them if they are dead or lie on debris.",
        )
