"""A screen: how well each plate parts its controls, each well's robust z-score, and the hits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wormsight.errors import Option, WormsightError
from wormsight.experiment.checks.check import Check, Gravity
from wormsight.experiment.checks.collect import guards_of, withheld
from wormsight.experiment.choices import Scale
from wormsight.experiment.groups import groups_named
from wormsight.experiment.statistics import FEWEST_UNITS
from wormsight.experiment.study import Study
from wormsight.wording import listed

HIT = 3  # robust z
_MAD_TO_SD = 1.4826
_PLATE = ["replicate", "plate"]


@dataclass(frozen=True, eq=False)
class Screen:
    positive: int  # the positive control's group
    plates: pd.DataFrame
    wells: pd.DataFrame
    hits: pd.DataFrame

    def telling(self, measures: Sequence[str]) -> list[str]:
        """Those in which the controls are apart on most plates; or else the first."""
        z_prime = self.plates.groupby("measure")["z_prime"].median()
        return [measure for measure in measures if z_prime.get(measure, 0) > 0] or list(measures[:1])

    def checks(self, measures: Sequence[str]) -> list[Check]:
        plates = self.plates[self.plates["measure"].isin(measures[:1])]
        found = []
        for chosen, what, remedy in (
            (plates["z_prime"].isna(), "no Z\u2032",
             f"It needs {FEWEST_UNITS} comparable wells of each control on the plate."),
            (plates["z_prime"] <= 0, "Z\u2032 is not above 0",
             "The controls overlap, so a single well cannot be called a hit."),
        ):  # fmt: skip
            if chosen.any():
                names = listed(map(plate_name, plates[chosen].itertuples()), 3)
                found.append(Check(Gravity.DOUBT, f"{what} for {measures[0]} in {names}", remedy))
        return found


def plate_name(row: object) -> str:
    return ", ".join(dict.fromkeys(filter(None, (getattr(row, key) for key in _PLATE)))) or "the plate"


def screen_of(study: Study, measures: Sequence[str], positive_control: str) -> Screen:
    """Where the images have no wells, each field stands for one."""
    positive, *others = groups_named(study.groups, positive_control)
    if others or not positive:
        choices = listed(study.groups[group].label for group in (positive, *others))
        why = f"could be {choices}. Write it in full" if others else "is the control itself"
        raise WormsightError(Option("positive-control", positive_control), f" {why}.")
    guards, unit = guards_of(study, measures), "well" if study.images["well"].all() else "field"
    parts, plates = [], study.images[_PLATE].drop_duplicates()
    for measure in measures:
        wells = plates.merge(study.means_by([*_PLATE, unit, "group"], measure)).rename(columns={unit: "well"})
        wells = wells.assign(
            measure=measure, usable=wells["mean"].mask(wells["group"].isin(withheld(guards, measure)))
        )
        parts.append(_scored(wells, positive, study.scale_of(measure) == Scale.SHARE))
    return Screen(positive, *(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def _scored(wells: pd.DataFrame, positive: int, is_share: bool) -> tuple[pd.DataFrame, ...]:
    plate = wells.groupby(_PLATE, sort=False).ngroup()
    plates = wells.groupby(plate)[[*_PLATE, "measure"]].first()
    for name, group in (("control", 0), ("positive", positive)):
        values = wells["usable"].where(wells["group"] == group).groupby(plate)
        plates[[f"{name}_wells", f"{name}_mean", f"{name}_sd"]] = values.agg(["count", "mean", "std"])
    window = plates["positive_mean"] - plates["control_mean"]
    enough = plates[["control_wells", "positive_wells"]].min(axis=1) >= FEWEST_UNITS
    z_prime = 1 - 3 * (plates["control_sd"] + plates["positive_sd"]) / window.abs().replace(0, np.nan)
    plates.insert(3, "z_prime", z_prime.where(enough))

    controls = wells["usable"].where(wells["group"] == 0)
    median = controls.groupby(plate).transform("median")
    spread = _MAD_TO_SD * (controls - median).abs().groupby(plate).transform("median")
    if is_share:  # most control wells may stand at 0 %, yet a well's share is no surer than its worms allow
        share = (controls.groupby(plate).transform("mean") / 100 * wells["worms"] + 0.5) / (
            wells["worms"] + 1
        )
        spread = np.maximum(spread, 100 * np.sqrt(share * (1 - share) / wells["worms"]))
    is_scored = (spread > 0) & (plate.map(plates["control_wells"]) >= FEWEST_UNITS)
    wells = wells.assign(
        robust_z=(wells["usable"] - median) / spread.where(is_scored),
        percent_of_positive=100
        * (wells["usable"] - plate.map(plates["control_mean"]))
        / plate.map(window).replace(0, np.nan),
    )[["group", *_PLATE, "well", "measure", "worms", "mean", "robust_z", "percent_of_positive"]]

    tested = wells[~wells["group"].isin([0, positive]) & wells["robust_z"].notna()]
    hits = tested.groupby(["group", "measure"], as_index=False).agg(
        robust_z=("robust_z", "median"), percent_of_positive=("percent_of_positive", "median"),
        n=("well", "size"), worms=("worms", "sum"),
    )  # fmt: skip
    hits = hits[hits["robust_z"].abs() >= HIT].sort_values("robust_z", key=lambda z: -z.abs(), kind="stable")
    own = tested[tested["group"].isin(hits["group"])]
    well_names = pd.Series(
        [" ".join(filter(None, row)) for row in own[[*_PLATE, "well"]].to_numpy()], own.index, object
    )
    hits = hits.assign(wells=hits["group"].map(well_names.groupby(own["group"]).agg("; ".join)))
    hits.insert(0, "rank", range(1, len(hits) + 1))
    return plates, wells, hits
