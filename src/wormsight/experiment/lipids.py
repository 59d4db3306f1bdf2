"""`lipids`: the lipid measure compared with the vehicle, in the tables of Lehner et al."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from wormsight.evaluation.pixels import PixelCounts
from wormsight.experiment.appearance import with_appearance
from wormsight.experiment.checks.check import Check, Gravity
from wormsight.experiment.checks.collect import checks_of
from wormsight.experiment.choices import StatisticalTest, Unit
from wormsight.experiment.comparisons import compare_groups, describe
from wormsight.experiment.layout.layout import Layout
from wormsight.experiment.lipid_counts import PERCENT, PIXELS, LipidSettings, with_lipids
from wormsight.experiment.report.lipids import sections_of
from wormsight.experiment.report.page import Page
from wormsight.experiment.report.sections import write_report
from wormsight.experiment.report.workbook import workbook, worm_rows
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
from wormsight.experiment.tables_out import as_csv
from wormsight.geometry.mask import Shape, coverage
from wormsight.progress import Progress, unwatched
from wormsight.results.folder import ResultsFolder
from wormsight.results.reports import LIPIDS
from wormsight.worm import Worm

_PAPERS_TEST = Check(
    Gravity.DOUBT, "this ANOVA of percentages takes the vehicle as 100 ± 0", "It finds too many effects."
)
SCORES = ("sensitivity", "specificity", "accuracy", "mcc", "precision")


@dataclass(frozen=True, eq=False)
class Lipids:
    study: Study  # its worms have `experiment`, `lipid_px` and `lipid_percent`
    results: pd.DataFrame  # the rows of lipids.csv, indexed by group
    thresholds: pd.DataFrame  # indexed by experiment
    checks: list[Check]
    report: Path

    @property
    def warnings(self) -> list[str]:
        return [check.line(self.study.groups) for check in self.checks]


def lipids(
    folder: ResultsFolder | Path | str,
    layout: Layout | Path | str | None,
    control: str | None,
    *,
    settings: LipidSettings = LipidSettings(),
    control_dose: str | None = None,
    unit: Unit | str | None = None,
    method: StatisticalTest | str = StatisticalTest.T_TEST,
    by: Collection[str] = (),
    ignore: Collection[str] = (),
    order: Sequence[str] = (),
    labels: Mapping[str, str] = {},
    colours: Mapping[str, str] = {},
    progress: Progress = unwatched,
) -> Lipids:
    """Count each worm's brightest pixels, and write the tables, figures and report into the folder.

    `control` is the vehicle. An experiment is one plate of one replicate.
    """
    folder, method = ResultsFolder.open(folder), StatisticalTest(method)
    folder.begin_report(LIPIDS)
    study = Study.of(Tables.of(folder), layout, control, control_dose, unit, by, ignore, plates_repeat=True)
    study, thresholds = with_lipids(with_appearance(study, order, labels, colours), settings, progress)
    results = lipid_results(study, method)
    review = review_scores(study, str(study.measures[PIXELS].channel), thresholds["threshold"])
    is_papers = method == StatisticalTest.ANOVA and study.unit == Unit.REPLICATE
    checks = checks_of(study, [PIXELS], [_PAPERS_TEST] * is_papers)

    with Page(folder.path / LIPIDS.page, LIPIDS.figures) as page:
        page.sections += sections_of(page, study, results, thresholds, review, settings.rule, method)
        sheets = {"Lipids": results, "Thresholds": thresholds.reset_index()} | (
            {"Review": review} if len(review) else {}
        )
        measures = [PERCENT, PIXELS, "area_px"]
        files = {
            "lipids.csv": (as_csv(results), "each group as a percentage of the vehicle"),
            "lipids.xlsx": (
                workbook(study, measures, sheets),
                "all tables, with a sheet to paste into Prism",
            ),
            "lipids-worms.csv": (as_csv(worm_rows(study, measures), digits=None), "each worm's count"),
            "lipids-thresholds.csv": (
                as_csv(sheets["Thresholds"]),
                "each experiment's threshold and the share that it reached",
            ),
        }
        checks = write_report(page, LIPIDS, f"Lipid counts in {folder.path.name}", study, checks, files)
    return Lipids(study, results, thresholds, checks, page.path)


def lipid_results(study: Study, method: StatisticalTest = StatisticalTest.T_TEST) -> pd.DataFrame:
    """The rows of lipids.csv. Replicates are tested on counts: percentages hide the vehicle's scatter."""
    if study.unit != Unit.REPLICATE:
        tested = compare_groups(study, [PERCENT], method)
    elif method == StatisticalTest.T_TEST:
        tested = compare_groups(study, [PIXELS], method)
    else:  # the paper takes each replicate's percentage as an observation, in no block
        images, worms = (
            rows.assign(field=rows.groupby(["group", "replicate"]).ngroup(), block=0)
            for rows in (study.images, study.worms)
        )
        tested = compare_groups(
            replace(study, images=images, worms=worms, unit=Unit.IMAGE), [PERCENT], method
        )
        tested["note"] = tested["note"].str.replace(" images", " replicates")
    percents = describe(study, PERCENT).where(tested["percent_of_control"].notna())
    experiments = study.included.groupby("group")["experiment"].nunique()
    return tested[["condition", "dose", "percent_of_control"]].assign(
        percent_sd=percents["sd"].round(9),
        **tested[["n", "p_adjusted"]],
        unit=str(study.unit),
        experiments=experiments.reindex(tested.index, fill_value=0),
        worms=tested["worms"],
        px_per_worm=describe(study, PIXELS)["mean"],
        **tested.filter(regex="^(p|test|anova_.*|note)$"),
        percent_mean=percents["mean"],
        **tested[["percent_low", "percent_high"]],
    )


def review_scores(study: Study, channel: str, thresholds: pd.Series) -> pd.DataFrame:
    """For each experiment, the model's passing pixels against the reviewed ones, pooled over its images."""
    images = study.images[study.images["complete"]]
    rows = []
    for name, reviewed in images[images["reviewed"] & (images["model"] != "")].groupby(
        "experiment", sort=False
    ):
        counts = []
        for record in map(study.tables.record, reviewed["image"]):
            if (plane := record.read_field().channels.get(channel)) is not None:
                passing = plane >= thresholds[name]
                found = record.worms if record.model_worms is None else record.model_worms
                after, before = (_counted(worms, record.shape) & passing for worms in (record.worms, found))
                counts.append(PixelCounts.of(after, before))
        if counts:
            scores = PixelCounts(*map(sum, zip(*counts, strict=True))).scores()
            rows.append([name, len(counts), *(scores[f"pixel_{score}"] for score in SCORES)])
    return pd.DataFrame(rows, columns=["experiment", "images", *SCORES])


def _counted(worms: Iterable[Worm], shape: Shape) -> np.ndarray:
    real = [worm for worm in worms if not worm.rejected]
    alone = coverage((worm.mask for worm in real), shape) == 1
    return alone & (coverage((worm.mask for worm in real if worm.included), shape) > 0)
