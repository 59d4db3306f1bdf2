"""Mean profiles from head to tail, for each group."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from wormsight.experiment.choices import Unit
from wormsight.experiment.measures import calibrated, cannot_compare
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import read_table
from wormsight.measure.profile import PROFILES


@dataclass(frozen=True, eq=False)
class MeanProfiles:
    table: pd.DataFrame  # group, measure, position, mean, sem, n
    unit: Unit  # over which the means and their errors are taken


def mean_profiles(study: Study, path: Path) -> MeanProfiles:
    """Of the included worms whose head is sure. The units are worms unless every group has several others."""
    measures = [f"{channel}_{value}" for channel in study.channels for value in PROFILES]
    if not cannot_compare(study, width := "width_um" if calibrated(study) else "width_px"):
        measures.append(width)
    rows = read_table(path, ["included"], ["image", "worm", "position", "included", "head_sure", *measures])
    rows = rows[rows["included"] & rows["head_sure"]]

    images = study.images.set_index("image")
    keys = ["group", *(key for key in study.unit_keys if key != "worm")]
    images["unit"] = study.images.groupby(keys).ngroup().to_numpy()
    rows = rows.join(images[["group", "unit"]], on="image", how="inner")
    by_unit = study.unit != Unit.WORM and bool((rows.groupby("group")["unit"].nunique() > 1).all())
    if by_unit:
        rows = rows.groupby(["group", "unit", "position"], as_index=False)[measures].mean()
    summary = rows.groupby(["group", "position"])[measures].agg(["mean", "sem", "count"])
    table = pd.concat({measure: summary[measure] for measure in measures}, names=["measure"]).reset_index()
    return MeanProfiles(
        table[table["count"] > 0].rename(columns={"count": "n"}), study.unit if by_unit else Unit.WORM
    )
