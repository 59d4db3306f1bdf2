"""What step 4 can show of an experiment: its measures, and its profiles from head to tail."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from wormsight.experiment.checks import warnings_for
from wormsight.experiment.measures import choose_measures, fluorescent_channels, label_of, measures_to_show
from wormsight.experiment.profiles import MeanProfiles, mean_profiles
from wormsight.experiment.report.analysis import PROFILE_LABELS
from wormsight.experiment.study import COUNT, RATE, Study
from wormsight.experiment.tables_in import Tables
from wormsight.results.folder import ResultsFolder
from wormsight.worm import SURE_HEAD


@dataclass(frozen=True, eq=False)
class Findings:
    study: Study
    measures: dict[str, str]  # the label of each column of worms.csv
    means: MeanProfiles
    warnings: list[str]

    @classmethod
    def of(cls, folder: ResultsFolder, design: dict[str, Any]) -> "Findings":
        study = Study.of(Tables.of(folder), **design)
        further = [
            *(f"{c}_{value}" for c in fluorescent_channels(study) for value in (RATE, "median")),
            COUNT,
        ]
        further = [m for m in further if m in study.worms and study.worms[m].notna().any()]
        measures = {
            m: label_of(study, m) for m in [*measures_to_show(study, choose_measures(study))[0], *further]
        }
        means = mean_profiles(study, folder.path / "profiles.csv")
        return cls(study, measures, means, warnings_for(study, study.channels))

    @property
    def profiles(self) -> dict[str, str]:
        """The label of each column of profiles.csv that has a mean."""
        channels = fluorescent_channels(self.study) or self.study.channels
        labels = {f"{c}_{key}": text.format(c) for c in channels for key, text in PROFILE_LABELS.items()}
        labels |= {"width_um": "Width (\u00b5m)", "width_px": "Width (px)"}
        known = set(self.means.table["measure"])
        return {measure: text for measure, text in labels.items() if measure in known}

    def to_report(self, shown: str) -> list[str]:
        """The usual measures, and the one whose label is shown."""
        return [*choose_measures(self.study), *(m for m, text in self.measures.items() if text == shown)]

    def profile(self, measure: str) -> pd.DataFrame:
        return self.means.table[self.means.table["measure"] == measure]

    @property
    def profile_note(self) -> str:
        heads = self.study.included["head_confidence"]
        unsure = int((heads < SURE_HEAD).sum())
        return f"Mean \u00b1 standard error over {self.means.unit}s." + bool(unsure) * (
            f" {unsure:,} of {len(heads):,} included worms have an unsure head and are left out."
            " Set them in step 2 with H or F, or choose a head marker in Settings."
        )
