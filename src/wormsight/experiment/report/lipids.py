"""The report of `lipids`."""

import numpy as np
import pandas as pd

from wormsight.experiment.choices import Method, ShareOf
from wormsight.experiment.figures.pictures import passing_pixels
from wormsight.experiment.figures.samples import sample_worms
from wormsight.experiment.lipid_counts import LipidSettings
from wormsight.experiment.report import methods, sections
from wormsight.experiment.report.page import Block, Page, Section, Table
from wormsight.experiment.report.tables import group_names, significant_rows
from wormsight.experiment.study import Study
from wormsight.results.folder import ResultsFolder
from wormsight.wording import number, p_value

_SAMPLE_RANKS = 0.25, 0.5, 0.75, 1


def add_sections(
    page: Page,
    folder: ResultsFolder,
    study: Study,
    results: pd.DataFrame,
    thresholds: pd.DataFrame,
    review: pd.DataFrame,
    settings: LipidSettings,
    method: Method,
) -> None:
    percent, sd = results["percent_of_control"], results["percent_sd"]
    with_bars = results.assign(percent_low=percent - sd, percent_high=percent + sd)
    block = sections.measure_block(
        page, study, "lipid_percent", with_bars, results_table(study, results), "SD"
    )
    paragraph = [
        methods.segmenting(study, folder),
        f"Following Lehner et al., the raw pixels of the channel \u201c{settings.channel}\u201d at or above "
        "a threshold were counted within each worm, less those that it shares with another, and worms with "
        "none were kept.",
        _rule(settings),
        "Each group's mean count is given as a percentage of the vehicle's in the same experiment, "
        + (
            "as the mean ± SD over experiments."
            if len(thresholds) > 1
            else f"with the SD of its {study.unit}s."
        ),
        methods.testing(study, results, method),
        methods.software(),
    ]
    page.sections += [
        Section("Lipid counts", sections.dots_legend(study), [block]),
        Section("Thresholds", _rule(settings), [Block(table=thresholds_table(thresholds))]),
        _samples_section(page, folder, study, thresholds["threshold"], str(settings.channel)),
        *([_review_section(review)] if len(review) else []),
        *sections.plate_sections(page, study, ["lipid_percent"]),
        sections.exclusions_section(study),
        sections.overlays_section(page, study, folder),
        Section("Methods", " ".join(paragraph)),
    ]


def _rule(settings: LipidSettings) -> str:
    if settings.threshold is not None:
        return f"The threshold was fixed at {settings.threshold:g} for all experiments."
    whole = "the vehicle images' area" if settings.share_of == ShareOf.FRAME else "the vehicle worms' pixels"
    return (
        "Each experiment's threshold is the raw value at which the vehicle worms' passing pixels come "
        f"nearest to {settings.share:g} % of {whole}."
    )


def results_table(study: Study, results: pd.DataFrame) -> Table:
    rows = [
        [name, f"{row.n:,}", f"{row.worms:,}", number(row.px_per_worm), number(row.percent_of_control),
         number(row.percent_sd), p_value(row.p_adjusted)]
        for name, row in zip(group_names(study), results.itertuples(), strict=True)
    ]  # fmt: skip
    headings = ["Group", f"n ({study.unit}s)", "Worms", "Pixels per worm", "% of vehicle", "SD", "Adjusted p"]
    return Table(headings, rows, significant_rows(results, len(headings) - 1))


def thresholds_table(thresholds: pd.DataFrame) -> Table:
    rows = [
        [row.Index or "all images", f"{row.threshold:g}", f"{number(row.share_reached)} %",
         f"{row.vehicle_worms:,}", number(row.vehicle_px_per_worm)]
        for row in thresholds.itertuples()
    ]  # fmt: skip
    return Table(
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
    return Section("Effect of the review", text, [Block(table=Table(headings, rows))])


def _by_count(worms: pd.DataFrame) -> pd.DataFrame:
    """The highest is the likeliest to be debris."""
    places = np.unique(np.rint(np.multiply(_SAMPLE_RANKS, len(worms) - 1)).astype(int))
    return worms.sort_values("lipid_px", kind="stable").iloc[places]


def _samples_section(
    page: Page, folder: ResultsFolder, study: Study, thresholds: pd.Series, channel: str
) -> Section:
    threshold_of = study.images.set_index("image")["experiment"].map(thresholds)
    counts = study.worms.set_index(["image", "worm"])["lipid_px"]
    cards = []
    for group, samples in sample_worms(folder, study, _by_count)[0].items():
        samples.sort(key=lambda sample: counts[sample.image, sample.worm.number])
        picture = np.hstack(
            [passing_pixels(sample, channel, threshold_of[sample.image]) for sample in samples]
        )
        label = study.groups[group].label
        shown = ", ".join(f"{counts[sample.image, sample.worm.number]:.0f}" for sample in samples)
        cards.append(
            page.picture(f"passing-{group}-{label}", picture, f"{label}: {shown} pixels", 285 * len(samples))
        )
    text = (
        "Passing pixels in magenta, on each group's worms at the quartiles of the count, and its highest. "
        "The grey scale runs up to each experiment's threshold, with a gamma of 0.5."
        f"{sections.shown_groups(study)}"
    )
    return Section("Passing pixels", text, [Block(cards=cards)])
