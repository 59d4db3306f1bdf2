"""`analyze`: from results folders and a layout to comparisons, figures and a report."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from wormsight.errors import Option, WormsightError
from wormsight.experiment.appearance import with_appearance
from wormsight.experiment.choices import StatisticalTest, Unit
from wormsight.experiment.defined import with_definitions
from wormsight.experiment.findings import Findings
from wormsight.experiment.layout.guessing import template_for
from wormsight.experiment.layout.layout import Layout
from wormsight.experiment.lipid_counts import LIPID_MEASURES, LipidSettings, with_lipids
from wormsight.experiment.profiles import mean_profiles
from wormsight.experiment.report.analysis import sections_of
from wormsight.experiment.report.page import Page
from wormsight.experiment.report.sections import write_report
from wormsight.experiment.report.workbook import with_conditions, workbook, worm_rows
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
from wormsight.experiment.tables_out import as_csv
from wormsight.images.listing import RESULTS_MARKER
from wormsight.progress import Progress, unwatched
from wormsight.results.folder import ResultsFolder
from wormsight.results.reports import ANALYSIS

Folder = ResultsFolder | Path | str
# By sheet of the workbook: the file, and what it holds.
_TABLES = {
    "Comparisons": ("comparisons.csv", "each comparison, on each measure"),
    "Interactions": ("interactions.csv", "whether one factor's effect depends on another"),
    "Dose-response": ("dose-response.csv", "each condition's EC50"),
    "Hits": ("screen-hits.csv", "the ranked hits"),
    "Plates": ("screen-plates.csv", "each plate's Z\u2032"),
    "Wells": ("screen-wells.csv", "each well's robust z-score"),
    "Profiles": ("profile-means.csv", "the profiles' means and standard errors"),
}


@dataclass(frozen=True, eq=False)
class Analysis(Findings):
    report: Path


def analyze(
    folder: Folder | Sequence[Folder],
    layout: Layout | Path | str | None = None,
    control: str | None = None,
    *,
    control_dose: str | None = None,
    unit: Unit | str | None = None,
    method: StatisticalTest | str = StatisticalTest.T_TEST,
    measures: Sequence[str] = (),
    lead: Sequence[str] = (),
    by: Collection[str] = (),
    ignore: Collection[str] = (),
    define: Sequence[str] = (),
    where: Sequence[str] = (),
    pairs: Sequence[str] = (),
    positive_control: str | None = None,
    order: Sequence[str] = (),
    labels: Mapping[str, str] = {},
    colours: Mapping[str, str] = {},
    out: Path | str | None = None,
    progress: Progress = unwatched,
) -> Analysis:
    """Compare the groups, and write the tables, figures and report into the folder, or into `out`.

    Without a layout, the conditions are the subfolders' names. The options are those of the command.
    The measures in `lead` open the report, without taking the place of the usual ones.
    """
    folders = _opened(folder)
    out = _destination(folders, out)
    measures, define, where, pairs, by, ignore = (
        [t] if isinstance(t, str) else list(t) for t in (measures, define, where, pairs, by, ignore)
    )
    with Page(out / ANALYSIS.page, ANALYSIS.figures) as page:
        study = Study.of(
            Tables.of(*folders), layout, control, control_dose, unit, by, ignore, needs_control=not pairs
        )
        if set(LIPID_MEASURES) & set(re.findall(r"\w+", " ".join([*measures, *define, *where]))):
            study = with_lipids(study, LipidSettings(), progress)[0]
        study = with_appearance(with_definitions(study, define, where), order, labels, colours)
        found = Findings.of(study, measures, method, pairs, positive_control, lead)
        profiles = mean_profiles(study)

        page.sections += sections_of(page, found, profiles, progress)
        sheets = _sheets(found) | {
            "Profiles": with_conditions(study, profiles.table).assign(unit=str(profiles.unit))
        }
        files = {_TABLES[name][0]: (as_csv(table), _TABLES[name][1]) for name, table in sheets.items()}
        files["tables.xlsx"] = (
            workbook(study, found.measures, sheets),
            "all tables, with a sheet to paste into Prism",
        )
        worms = as_csv(worm_rows(study, found.measures), digits=None)
        files["worms-by-condition.csv"] = worms, "each worm's measures beside its condition"
        checks = write_report(page, ANALYSIS, f"Analysis of {out.name}", study, found.checks, files)
    return Analysis(**vars(replace(found, checks=checks)), report=page.path)


def _opened(folders: Folder | Sequence[Folder]) -> list[ResultsFolder]:
    return [ResultsFolder.open(one) for one in ([folders] if isinstance(folders, Folder) else folders)]


def _destination(folders: list[ResultsFolder], out: Path | str | None) -> Path:
    if out is None and len(folders) != 1:
        raise WormsightError(
            "Several results folders need a folder for their report: give ", Option("out"), "."
        )
    path = folders[0].path if out is None else Path(out).resolve()
    if [path] == [folder.path for folder in folders]:
        folders[0].begin_report(ANALYSIS)
    elif path.is_file() or (path / RESULTS_MARKER).exists():
        kind = "a file" if path.is_file() else "a results folder, whose own report would be lost"
        raise WormsightError(f"{out} is {kind}. Give ", Option("out"), " a new folder.")
    return path


def _sheets(found: Findings) -> dict[str, pd.DataFrame]:
    sheets = {
        "Comparisons": found.comparisons,
        "Interactions": found.interactions,
        "Dose-response": found.dose_responses,
    }
    sheets = {name: table for name, table in sheets.items() if len(table)}
    if screen := found.screen:
        hits, wells = (with_conditions(found.study, table) for table in (screen.hits, screen.wells))
        sheets |= {"Hits": hits, "Plates": screen.plates, "Wells": wells}
    return sheets


def write_template(folder: Folder | Sequence[Folder], path: Path | str) -> None:
    """A layout with a row for each image, to fill in. An existing file is never replaced."""
    if Path(path).exists():
        raise WormsightError(f"{path} exists already. Choose another name for the template.")
    template_for(Tables.of(*_opened(folder)).places).save(Path(path))
