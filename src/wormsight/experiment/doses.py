"""Each condition's series of doses, and its EC50: the rows of dose-response.csv."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wormsight.experiment.checks.collect import guards_of, withheld
from wormsight.experiment.choices import Scale
from wormsight.experiment.comparisons import samples_of
from wormsight.experiment.curves import Curve, fit_curve
from wormsight.experiment.groups import Group
from wormsight.experiment.measures import at_background
from wormsight.experiment.samples import Sample, levelled, on_one_level
from wormsight.experiment.statistics import has_ratios
from wormsight.experiment.study import Study

FEWEST_DOSES = 4
COLUMNS = [
    "condition", "measure", "ec50", "ec50_low", "ec50_high", "dose_unit", "slope", "start", "end", "scale",
    "doses", "n", "note",
]  # fmt: skip


@dataclass(frozen=True)
class DoseSeries:
    condition: str
    unit: str
    doses: dict[int, float]  # by group, rising, in that unit. A vehicle stands at 0
    own: int  # how many of them are this condition's


def dose_series(study: Study) -> list[DoseSeries]:
    """Those with a dose above zero."""
    dosed: dict[tuple[str, str], list[int]] = defaultdict(list)
    zeros = {}
    for index, group in enumerate(study.groups):
        if group.dose.amount:
            dosed[group.condition, group.dose.on_common_scale[0]].append(index)
        elif group.dose.amount == 0 or not str(group.dose):
            zeros[group.condition] = index
    control = study.groups[0]
    is_vehicle = zeros.get(control.condition) == 0 and all(control.condition != name for name, _ in dosed)
    units: dict[str, Group] = {}
    found = []
    for (condition, kind), groups in dosed.items():
        first = units.setdefault(kind, study.groups[groups[0]])
        per_unit = first.dose.on_common_scale[1] / (first.dose.amount or 1)
        doses = {n: study.groups[n].dose.on_common_scale[1] / per_unit for n in groups}
        # With several factors, a vehicle is the zero only of conditions that differ from it in one.
        apart = sum(a != b for a, b in zip(control.levels, study.groups[groups[0]].levels, strict=False))
        if condition in zeros or (is_vehicle and apart <= 1):
            doses[zeros.get(condition, 0)] = 0.0
        rising = dict(sorted(doses.items(), key=lambda item: item[1]))
        found.append(
            DoseSeries(
                condition, first.dose.unit or first.dose_unit, rising, len(groups) + (condition in zeros)
            )
        )
    return found


def dose_responses(study: Study, measures: Sequence[str]) -> pd.DataFrame:
    """Indexed by the series' place in `dose_series`. It has no rows if none has enough doses."""
    fitted = {
        number: series for number, series in enumerate(dose_series(study)) if series.own >= FEWEST_DOSES
    }
    rows, numbers, guards = [], [], guards_of(study, measures) if fitted else []
    for measure in measures if fitted else ():
        samples, causes, is_share = (
            samples_of(study, measure),
            withheld(guards, measure),
            study.scale_of(measure) == Scale.SHARE,
        )
        ratios = not is_share and has_ratios(samples[0]) and not at_background(study, measure)
        for number, series in fitted.items():
            own = {group: samples[group] for group in series.doses if samples[group].n}
            if cause := causes.get(0) or next(filter(None, map(causes.get, series.doses)), None):
                curve = Curve(note=f"No EC50: {cause}.")
            else:
                curve = _curve(series, own, samples[0], ratios, is_share)
            scale = "% of worms" if is_share else "% of control" if ratios else "difference from control"
            counts = len(own), sum(sample.n for sample in own.values())
            rows.append(
                [series.condition, measure, *curve[:3], series.unit, *curve[3:6], scale, *counts, curve.note]
            )
            numbers.append(number)
    return pd.DataFrame(rows, numbers, COLUMNS)


def _curve(
    series: DoseSeries, own: dict[int, Sample], control: Sample, ratios: bool, is_share: bool
) -> Curve:
    samples = list(own.values()) if is_share else on_one_level([control, *own.values()], ratios)[1:]
    doses = np.repeat([series.doses[group] for group in own], [sample.n for sample in samples])
    if len(np.unique(doses)) < FEWEST_DOSES:
        return Curve(note=f"No EC50: fewer than {FEWEST_DOSES} doses have worms and controls.")
    values, blocks, worms = map(np.concatenate, zip(*samples, strict=True))
    if is_share:
        return fit_curve(doses, values, worms)
    level = control.values.mean()
    table = pd.DataFrame({"value": values, "dose": doses, "block": blocks})
    spent = 0
    if pd.crosstab(table["dose"], table["block"]).all(axis=None):
        # A block that holds every dose is levelled by them all, so that its control's error is not theirs.
        means = table.groupby(["block", "dose"])["value"].mean().groupby("block").mean()
        if not ratios or (means * level > 0).all():
            values = levelled(values, means[blocks].to_numpy(), means.mean(), ratios)
            spent = len(means) - 1
    return fit_curve(doses, 100 * values / level if ratios else values - level, spent=spent)
