"""The report of `lipids`."""

import numpy as np
import pandas as pd

from wormsight.experiment.choices import StatisticalTest
from wormsight.experiment.figures.dots import dot_plot
from wormsight.experiment.figures.pictures import passing_pixels
from wormsight.experiment.figures.samples import MOST_GROUPS, sample_worms
from wormsight.experiment.lipid_counts import PERCENT, PIXELS
from wormsight.experiment.report import methods, sections
from wormsight.experiment.report.page import Page, ReportTable, Section, Subsection
from wormsight.experiment.report.tables import group_names, result_notes, significant_rows
from wormsight.experiment.study import Study
from wormsight.wording import number, p_value

_SAMPLE_RANKS = 0.25, 0.5, 0.75, 1


def sections_of(
    page: Page,
    study: Study,
    results: pd.DataFrame,
    thresholds: pd.DataFrame,
    review: pd.DataFrame,
    rule: str,
    method: StatisticalTest,
) -> list[Section]:
    bars = as_bars(results)
    cards = [
        page.plot(PERCENT, dot_plot(study, PERCENT, bars)),
        *sections.dose_cards(page, study, PERCENT, bars, "SD"),
    ]
    block = Subsection(
        study.measures[PERCENT].title, cards, results_table(study, results), result_notes(study, results)
    )
    is_geometric = not np.allclose(results["percent_of_control"], results["percent_mean"], equal_nan=True)
    paragraph = [
        methods.segmenting(study),
        study.measures[PIXELS].method,
        "Each group's count is given as a percentage of the vehicle's in the same experiments, "
        + ("as a ratio of geometric means (of the count + 1, less 1), " if is_geometric else "as the mean ")
        + f"with the SD of its {study.unit}s.",
        methods.testing(study, results, method),
        methods.software(),
    ]
    return [
        Section("Lipid counts", sections.dots_legend(study), [block]),
        Section("Thresholds", rule, [Subsection(table=thresholds_table(thresholds))]),
        _samples_section(page, study, thresholds["threshold"], str(study.measures[PIXELS].channel)),
        *([_review_section(review)] if len(review) else []),
        *sections.plate_sections(page, study, [PERCENT]),
        sections.exclusions_section(study),
        sections.overlays_section(page, study),
        Section("Methods", " ".join(paragraph)),
    ]


def as_bars(results: pd.DataFrame) -> pd.DataFrame:
    """The rows of lipids.csv under the names that the plots read."""
    percent, sd = results["percent_of_control"], results["percent_sd"]
    return results.assign(mean=percent, sd=sd, percent_low=(percent - sd).clip(0), percent_high=percent + sd)


def results_table(study: Study, results: pd.DataFrame) -> ReportTable:
    rows = [
        [name, f"{row.n:,}", f"{row.worms:,}", number(row.px_per_worm), number(row.percent_of_control),
         number(row.percent_sd), p_value(row.p_adjusted)]
        for name, row in zip(group_names(study, results), results.itertuples(), strict=True)
    ]  # fmt: skip
    headings = ["Group", f"n ({study.unit}s)", "Worms", "Pixels per worm", "% of vehicle", "SD", "Adjusted p"]
    return ReportTable(headings, rows, significant_rows(results, len(headings) - 1))


def thresholds_table(thresholds: pd.DataFrame) -> ReportTable:
    rows = [
        [row.Index or "all images", f"{row.threshold:g}", f"{number(row.share_reached)} %",
         f"{row.vehicle_worms:,}", number(row.vehicle_px_per_worm)]
        for row in thresholds.itertuples()
    ]  # fmt: skip
    return ReportTable(
        ["Experiment", "Threshold", "Share reached", "Vehicle worms", "Pixels per vehicle worm"], rows
    )


def _review_section(review: pd.DataFrame) -> Section:
    rows = [
        [name or "all images", f"{images:,}", *(f"{score:.4f}" for score in scores)]
        for name, images, *scores in review.itertuples(index=False)
    ]
    headings = ["Experiment", "Reviewed images", "Sensitivity", "Specificity", "Accuracy", "MCC", "Precision"]
    text = (
        "The passing pixels of the model's own worms against those after review. This shows how much the "
        "review changed; it is no independent validation."
    )
    return Section("Effect of the review", text, [Subsection(table=ReportTable(headings, rows))])


def _by_count(worms: pd.DataFrame) -> pd.DataFrame:
    """The highest is the likeliest to be debris."""
    places = np.unique(np.rint(np.multiply(_SAMPLE_RANKS, len(worms) - 1)).astype(int))
    return worms.sort_values("lipid_px", kind="stable").iloc[places]


def _samples_section(page: Page, study: Study, thresholds: pd.Series, channel: str) -> Section:
    threshold_of = study.images.set_index("image")["experiment"].map(thresholds)
    counts = study.worms.set_index(["image", "worm"])["lipid_px"]
    cards = []
    for group, samples in sample_worms(study, study.shown_order[:MOST_GROUPS], _by_count)[0].items():
        picture = np.hstack(
            [passing_pixels(sample, channel, threshold_of[sample.image]) for sample in samples]
        )
        label = study.groups[group].shown
        shown = ", ".join(f"{counts[sample.image, sample.worm.number]:.0f}" for sample in samples)
        cards.append(
            page.picture(f"passing-{group}-{label}", picture, f"{label}: {shown} pixels", 285 * len(samples))
        )
    text = (
        "Passing pixels in magenta, on each group's worms at the quartiles of the count, and its highest. "
        "The grey scale runs up to each experiment's threshold, with a gamma of 0.5."
        f"{sections.shown_groups(study)}"
    )
    return Section("Passing pixels", text, [Subsection(cards=cards)])
