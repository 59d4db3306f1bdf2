"""The options of step 4 that the results folder remembers, and the study that they give."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from wormsight.app.control.conditions import Conditions
from wormsight.app.control.project import Project
from wormsight.errors import WormsightError
from wormsight.experiment.appearance import with_appearance
from wormsight.experiment.defined import with_definitions
from wormsight.experiment.groups import groups_of
from wormsight.experiment.layout.layout import Layout
from wormsight.experiment.measures import (
    cannot_compare,
    choose_measures,
    fluorescent_channels,
    leading_measures,
    shown_measures,
)
from wormsight.experiment.profiles import MeanProfiles, mean_profiles
from wormsight.experiment.study import Study, rate_name
from wormsight.experiment.tables_in import Tables, prefixes_of
from wormsight.measure.counts import COUNT
from wormsight.results.folder import ResultsFolder

_KEY = "questions"
COMBINED = "combined"  # the folder for a report on several results folders


class AnalysisOptions(msgspec.Struct, frozen=True):
    """The options of `analyze`. Groups go by their labels."""

    define: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()  # further results folders
    order: tuple[str, ...] = ()
    labels: dict[str, str] = {}
    colours: dict[str, str] = {}

    @classmethod
    def of(cls, project: Project) -> Self:
        return msgspec.json.decode(project.preferences.choices.get(_KEY, "{}"), type=cls)

    def change(self, project: Project, **changes: Any) -> None:
        text = msgspec.json.encode(msgspec.structs.replace(self, **changes)).decode()
        project.remember(choices=project.preferences.choices | {_KEY: text})

    def appearance(self, layout: Layout) -> dict[str, Any]:
        """For the groups that are still there."""
        known = {
            group.label for group in groups_of((e for e in layout.entries if e.condition), layout.dose_unit)
        }
        return {
            "order": [name for name in self.order if name in known],
            "labels": {name: text for name, text in self.labels.items() if text and name in known},
            "colours": {name: text for name, text in self.colours.items() if text and name in known},
        }

    def experiment(self, folder: ResultsFolder, layout: Layout) -> tuple[list[ResultsFolder], Layout]:
        """All the folders, and one layout of the conditions that were painted in each."""
        folders, entries = [folder, *map(ResultsFolder.open, self.folders)], []
        for prefix, each in prefixes_of(folders).items():
            own = layout if each is folder else Conditions(each.path, each.names(), each.places()).layout
            if not own.conditions or own.dose_unit != layout.dose_unit:
                lack = "has its doses in another unit" if own.conditions else "has no conditions"
                raise WormsightError(f"{each.path} {lack}. Open it, and set them in step 3.")
            entries += [replace(entry, image=prefix + entry.image) for entry in own.entries]
        return folders, replace(layout, entries=tuple(entries))

    def arguments(self, folder: ResultsFolder, design: dict[str, Any]) -> dict[str, Any]:
        """For `analyze`, given those of the window's fields."""
        folders, layout = self.experiment(folder, design["layout"])
        out: Path | None = folder.path / COMBINED if self.folders else None
        asked = {"folder": folders, "layout": layout, "define": self.define, "where": self.where, "out": out}
        return design | asked | self.appearance(layout)


@dataclass(frozen=True, eq=False)
class PlotData:
    study: Study
    measures: dict[str, str]  # the title of each that can be shown, the likeliest first
    profiles: MeanProfiles

    @classmethod
    def of(cls, folder: ResultsFolder, design: dict[str, Any], options: AnalysisOptions) -> Self:
        folders, layout = options.experiment(folder, design["layout"])
        design = {**design, "layout": layout}
        study = Study.of(Tables.of(*folders), **design)
        study = with_definitions(study, options.define, options.where)
        study = with_appearance(study, **options.appearance(layout))
        usual = shown_measures(study, choose_measures(study))
        further = [
            name
            for channel in fluorescent_channels(study)
            for name in (rate_name(channel), f"{channel}_median")
        ]
        further = [
            name for name in (*further, COUNT) if name in study.measures and not cannot_compare(study, name)
        ]
        names = [*leading_measures(study, usual), *usual, *further] if len(study.worms) else []
        return cls(study, {name: study.measures[name].title for name in names}, mean_profiles(study))

    def profile_of(self, measure: str) -> dict[str, str]:
        """The titles of the profiles that go with a measure: its channel's, or else the width's."""
        channel = self.study.measures[measure].channel
        families = self.profiles.labels([channel] if channel else [])
        return families[channel or "Width"]
