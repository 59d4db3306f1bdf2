"""What step 4 can show of an experiment: its measures, and its profiles from head to tail."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from wormsight.experiment.checks.collect import checks_of
from wormsight.experiment.measures import choose_measures, fluorescent_channels, shown_measures
from wormsight.experiment.profiles import MeanProfiles, mean_profiles
from wormsight.experiment.study import Study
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
        shown = shown_measures(study, choose_measures(study))
        warnings = [str(check.line(study.groups)) for check in checks_of(study, shown)]
        return cls(study, {m: study.measures[m].title for m in shown}, mean_profiles(study), warnings)

    @property
    def profiles(self) -> dict[str, str]:
        families = self.means.labels(fluorescent_channels(self.study)).values()
        return {measure: text for labels in families for measure, text in labels.items()}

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
