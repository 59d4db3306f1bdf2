"""Mean profiles from head to tail, for each group."""

from dataclasses import dataclass

import pandas as pd

from wormsight.experiment.choices import Unit
from wormsight.experiment.measures import calibrated, cannot_compare
from wormsight.experiment.study import Study
from wormsight.measure.profile import PROFILES

_LABELS = {
    "mean": "{} raw intensity (a.u.)",
    "mean_corrected": "{} above background (a.u.)",
    "normalised": "{}, relative to each worm's peak",
}


@dataclass(frozen=True, eq=False)
class MeanProfiles:
    table: pd.DataFrame  # group, measure, position, mean, sem, n
    unit: Unit  # over which the means and their errors are taken

    def labels(self, channels: list[str]) -> dict[str, dict[str, str]]:
        """By channel or "Width", those of its measures that have a profile."""
        families = {c: {f"{c}_{key}": label.format(c) for key, label in _LABELS.items()} for c in channels}
        families["Width"] = {"width_um": "Width (µm)", "width_px": "Width (px)"}
        known = set(self.table["measure"])
        return {
            title: {m: text for m, text in labels.items() if m in known} for title, labels in families.items()
        }

    def of(self, measure: str) -> pd.DataFrame:
        return self.table[self.table["measure"] == measure]


def mean_profiles(study: Study) -> MeanProfiles:
    """Of the included worms whose head is sure. The units are worms unless every group has several others."""
    measures = [f"{channel}_{value}" for channel in study.tables.channels for value in PROFILES]
    if not cannot_compare(study, width := "width_um" if calibrated(study) else "width_px"):
        measures.append(width)
    rows = study.tables.profiles(["image", "worm", "position", "head_sure", *measures])
    rows = rows[rows["head_sure"]].merge(study.included[["image", "worm", "distinct"]])

    images = study.images.set_index("image")
    keys = ["group", *(key for key in study.unit_keys if key != "worm")]
    images["unit"] = study.images.groupby(keys).ngroup().to_numpy()
    rows = rows.join(images[["group", "unit"]], on="image", how="inner")
    by_unit = study.unit != Unit.WORM and bool((rows.groupby("group")["unit"].nunique() > 1).all())
    rows = rows if by_unit else rows[rows["distinct"]]
    if by_unit:
        rows = rows.groupby(["group", "unit", "position"], as_index=False)[measures].mean()
    summary = rows.groupby(["group", "position"])[measures].agg(["mean", "sem", "count"])
    table = pd.concat({measure: summary[measure] for measure in measures}, names=["measure"]).reset_index()
    return MeanProfiles(
        table[table["count"] > 0].rename(columns={"count": "n"})[
            ["group", "measure", "position", "mean", "sem", "n"]
        ],
        study.unit if by_unit else Unit.WORM,
    )
