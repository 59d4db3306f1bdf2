"""`lipids`: Nile red counts as a percentage of each experiment's vehicle, tested and reported."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from wormsight.experiment.checks import warnings_for
from wormsight.experiment.choices import Method, Unit
from wormsight.experiment.comparisons import group_columns, samples_of
from wormsight.experiment.dim_worms import NO_COMPARISON, biased_groups
from wormsight.experiment.figures.style import journal_style
from wormsight.experiment.layout.layout import Layout
from wormsight.experiment.lipid_checks import check_experiments, check_exposures, lipid_warnings
from wormsight.experiment.lipid_counts import LipidSettings, count_lipids, stain_channel
from wormsight.experiment.lipid_review import review_scores
from wormsight.experiment.report.lipids import add_sections
from wormsight.experiment.report.page import Page
from wormsight.experiment.report.sections import summary_of
from wormsight.experiment.report.workbook import write_tables
from wormsight.experiment.statistics import compare
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
from wormsight.experiment.tables_out import write_csv
from wormsight.progress import Progress, unwatched
from wormsight.results.folder import ResultsFolder
from wormsight.results.reports import LIPIDS

_FILES = {
    "lipids.csv": "each group as a percentage of the vehicle",
    "lipids.xlsx": "all tables, with a sheet to paste into Prism",
    "lipids-worms.csv": "each worm's count",
    "lipids-thresholds.csv": "each experiment's threshold and the share that it reached",
}


@dataclass(frozen=True, eq=False)
class Lipids:
    study: Study  # its worms have `experiment`, `lipid_px` and `lipid_percent`
    results: pd.DataFrame  # the rows of lipids.csv, indexed by group
    thresholds: pd.DataFrame  # indexed by experiment
    warnings: list[str]
    report: Path


def lipids(
    folder: ResultsFolder | Path | str,
    layout: Layout | Path | str | None,
    control: str | None,
    *,
    settings: LipidSettings = LipidSettings(),
    control_dose: str | None = None,
    unit: Unit | str | None = None,
    method: Method | str = Method.T_TEST,
    progress: Progress = unwatched,
) -> Lipids:
    """Count each worm's brightest pixels, and write the tables, figures and report into the folder.

    `control` is the vehicle. An experiment is a replicate of the layout, or else a plate.
    """
    folder, method = ResultsFolder.open(folder), Method(method)
    folder.begin_report(LIPIDS)
    study = _by_experiment(Study.of(Tables.of(folder), layout, control, control_dose, unit), unit is None)
    check_experiments(study)
    channel = stain_channel(study, settings.channel)
    check_exposures(study, channel)
    counts, thresholds = count_lipids(folder, study, channel, settings, progress)
    percent = 100 * counts / study.worms["experiment"].map(thresholds["vehicle_px_per_worm"])
    study = replace(study, worms=study.worms.assign(lipid_px=counts, lipid_percent=percent))
    results = _results(study, method, biased_groups(study, channel))
    review = review_scores(folder, study, channel, thresholds["threshold"])
    warnings = lipid_warnings(study, thresholds, settings.share if settings.threshold is None else None)
    if method == Method.ANOVA and study.unit == Unit.REPLICATE:
        warnings.append("This ANOVA of percentages takes the vehicle as 100 ± 0, and finds too many effects.")
    warnings += warnings_for(study, [channel])

    page = Page(folder.path / LIPIDS.page, LIPIDS.figures)
    with journal_style():
        add_sections(
            page, folder, study, results, thresholds, review, replace(settings, channel=channel), method
        )
    sheets = {"Lipids": results, "Thresholds": thresholds.reset_index()}
    sheets |= {"Review": review} if len(review) else {}
    measures = ["lipid_percent", "lipid_px", "area_px"]
    write_tables(folder.path / "lipids.xlsx", folder.path / "lipids-worms.csv", study, measures, sheets)
    write_csv(folder.path / "lipids-thresholds.csv", sheets["Thresholds"])
    write_csv(folder.path / "lipids.csv", results)
    page.write(f"Lipid counts in {folder.path.name}", summary_of(study), warnings, _FILES)
    return Lipids(study, results, thresholds, warnings, page.path)


def _by_experiment(study: Study, default_unit: bool) -> Study:
    """Several plates stand in for replicates, since each has a threshold of its own."""
    source = "replicate" if study.images["replicate"].any() else "plate"
    images, worms = (table.assign(experiment=table[source]) for table in (study.images, study.worms))
    if source == "replicate" or images["plate"].nunique() < 2:
        return replace(study, images=images, worms=worms)
    images, worms = (table.assign(replicate=table["plate"]) for table in (images, worms))
    return replace(study, images=images, worms=worms, unit=Unit.REPLICATE if default_unit else study.unit)


def _results(study: Study, method: Method, biased: list[int]) -> pd.DataFrame:
    means = study.unit_means(["lipid_px", "lipid_percent"])
    test = partial(compare, unit=study.unit, ratios=False, withheld=dict.fromkeys(biased, NO_COMPARISON))
    if study.unit == Unit.REPLICATE and method == Method.T_TEST:
        # Percentages would hide the vehicle's scatter, since it is always 100. Adding 1 keeps zeros.
        tests = test(samples_of(study, np.log1p(means["lipid_px"])))
        tests["test"] = tests["test"].where(tests["test"] == "", tests["test"] + ", on log(mean count + 1)")
    else:
        tests = test(samples_of(study, means["lipid_percent"]), method=method, blocked=False)
    worms = study.included.groupby("group")
    percents = study.included.groupby(["group", "experiment"])["lipid_percent"].mean().groupby("group")
    single = study.images["experiment"].nunique() == 1  # its scatter is that of its wells or images
    scatter = (means["lipid_percent"].groupby("group") if single else percents).std().round(9)
    return group_columns(study).assign(
        percent_of_control=percents.mean().drop(biased, errors="ignore"),
        percent_sd=scatter.drop(biased, errors="ignore"),
        n=tests["n"],
        p_adjusted=tests["p_adjusted"],
        unit=str(study.unit),
        experiments=percents.size().reindex(tests.index, fill_value=0),
        worms=worms.size().reindex(tests.index, fill_value=0),
        px_per_worm=worms["lipid_px"].mean(),
        **tests.filter(regex="^(p|test|anova_.*|note)$"),
    )
