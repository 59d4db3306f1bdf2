"""`analyze`: from a results folder and a layout to comparisons, figures and a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.checks import warnings_for
from wormsight.experiment.choices import Method, Unit
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.figures.style import journal_style
from wormsight.experiment.layout.guessing import template_for
from wormsight.experiment.layout.layout import Layout
from wormsight.experiment.measures import choose_measures
from wormsight.experiment.profiles import mean_profiles
from wormsight.experiment.report.analysis import add_sections
from wormsight.experiment.report.page import Page
from wormsight.experiment.report.sections import summary_of
from wormsight.experiment.report.workbook import with_conditions, write_tables
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
from wormsight.experiment.tables_out import write_csv
from wormsight.progress import Progress, unwatched
from wormsight.results.folder import ResultsFolder
from wormsight.results.reports import ANALYSIS

_FILES = {
    "comparisons.csv": "each group against the control, on each measure",
    "tables.xlsx": "all tables, with a sheet to paste into Prism",
    "worms-by-condition.csv": "each worm's measures beside its condition",
    "profile-means.csv": "the profiles' means and standard errors",
}


@dataclass(frozen=True, eq=False)
class Analysis:
    study: Study
    comparisons: pd.DataFrame  # the rows of comparisons.csv, indexed by group
    warnings: list[str]
    report: Path


def analyze(
    folder: ResultsFolder | Path | str,
    layout: Layout | Path | str | None = None,
    control: str | None = None,
    *,
    control_dose: str | None = None,
    unit: Unit | str | None = None,
    method: Method | str = Method.T_TEST,
    measures: Sequence[str] = (),
    progress: Progress = unwatched,
) -> Analysis:
    """Compare each group with the control, and write the tables, figures and report into the folder.

    Without a layout, the conditions are the subfolders' names. `measures` are columns of worms.csv.
    """
    folder, method = ResultsFolder.open(folder), Method(method)
    folder.begin_report(ANALYSIS)
    study = Study.of(Tables.of(folder), layout, control, control_dose, unit)
    chosen = choose_measures(study, measures)
    comparisons = compare_groups(study, chosen, method)
    profiles = mean_profiles(study, folder.path / "profiles.csv")
    warnings = warnings_for(study, study.channels)

    page = Page(folder.path / ANALYSIS.page, ANALYSIS.figures)
    with journal_style():
        add_sections(page, folder, study, comparisons, profiles, method, progress)
    profile_means = with_conditions(study, profiles.table).assign(unit=str(profiles.unit))
    sheets = {"Comparisons": comparisons, "Profiles": profile_means}
    write_tables(folder.path / "tables.xlsx", folder.path / "worms-by-condition.csv", study, chosen, sheets)
    write_csv(folder.path / "profile-means.csv", profile_means)
    write_csv(folder.path / "comparisons.csv", comparisons)
    page.write(f"Analysis of {folder.path.name}", summary_of(study), warnings, _FILES)
    return Analysis(study, comparisons, warnings, page.path)


def write_template(folder: ResultsFolder | Path | str, path: Path | str) -> None:
    """A layout with a row for each image, to fill in. An existing file is never replaced."""
    if Path(path).exists():
        raise WormsightError(f"{path} exists already. Choose another name for the template.")
    template_for(ResultsFolder.open(folder).names()).save(Path(path))
