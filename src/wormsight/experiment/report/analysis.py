"""The report of `analyze`."""

from dataclasses import replace

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.choices import Method
from wormsight.experiment.figures.pictures import field_pictures, galleries
from wormsight.experiment.figures.profiles import MOST_LINES, profile_plot
from wormsight.experiment.figures.samples import sample_worms, typical_worms
from wormsight.experiment.measures import calibrated, fluorescent_channels, measures_to_show
from wormsight.experiment.profiles import MeanProfiles
from wormsight.experiment.report import methods, sections
from wormsight.experiment.report.page import Block, Page, Section
from wormsight.experiment.report.tables import hits_table, overview_table, results_table
from wormsight.experiment.study import Study
from wormsight.progress import Progress
from wormsight.results.folder import ResultsFolder
from wormsight.worm import SURE_HEAD

_MOST_OVERVIEW_GROUPS = 9
_LENGTHS = ("length_um", "length_px")
PROFILE_LABELS = {
    "mean": "{} raw intensity (a.u.)",
    "mean_corrected": "{} above background (a.u.)",
    "normalised": "{}, relative to each worm's peak",
}


def add_sections(
    page: Page,
    folder: ResultsFolder,
    study: Study,
    comparisons: pd.DataFrame,
    profiles: MeanProfiles,
    method: Method,
    progress: Progress,
) -> None:
    measures, of_interest = measures_to_show(study, list(comparisons["measure"].unique()))
    if 1 < len(study.groups) <= _MOST_OVERVIEW_GROUPS:
        text = (
            "Each group as a percentage of the control, or else as a difference. Bold: adjusted p below 0.05."
        )
        table = overview_table(study, comparisons)
        page.sections.append(Section("Overview", text, [Block(table=table)]))
    elif len(study.groups) > 1:
        text = "The strongest effects, as a percentage of the control or else as a difference."
        page.sections.append(Section("Overview", text, [Block(table=hits_table(study, comparisons))]))

    blocks = []
    for done, measure in enumerate(measures):
        progress(done, len(measures) + 3)
        results = comparisons[comparisons["measure"] == measure]
        block = sections.measure_block(page, study, measure, results, results_table(study, results))
        blocks.append(replace(block, folded=measure not in of_interest))
    page.sections.append(Section("Measures", sections.dots_legend(study), blocks))
    progress(len(measures), len(measures) + 3)
    if study.included["head_confidence"].notna().any():
        page.sections.append(
            _profiles_section(page, study, profiles, fluorescent_channels(study) or study.channels)
        )
        page.sections.append(_gallery_section(page, folder, study))
    if len(study.channels) > 1 and len(study.groups) <= _MOST_OVERVIEW_GROUPS:
        page.sections.append(_fields_section(page, folder, study))
    progress(len(measures) + 1, len(measures) + 3)
    on_plates = [m for m in of_interest if m.endswith(("_mean_corrected", "straightness")) or m in _LENGTHS]
    page.sections += sections.plate_sections(page, study, of_interest if len(measures) <= 4 else on_plates)
    page.sections += [sections.exclusions_section(study), sections.overlays_section(page, study, folder)]
    paragraph = [
        methods.segmenting(study, folder),
        methods.MEASURING,
        f"Profiles have {folder.manifest.profile_bins} bins of equal length.",
        methods.testing(study, comparisons, method),
        methods.effect_sizes(study),
        methods.software(),
    ]
    page.sections.append(Section("Methods", " ".join(paragraph)))
    progress(len(measures) + 3, len(measures) + 3)


def _profiles_section(page: Page, study: Study, profiles: MeanProfiles, channels: list[str]) -> Section:
    unsure = int((study.included["head_confidence"] < SURE_HEAD).sum())
    left_out = f"{unsure:,} of {len(study.included):,} included worms have an unsure head and are left out."
    if profiles.table.empty:
        advice = "Set heads in the app, or segment with --head-marker."
        return Section("Profiles", f"There is no profile to show: {left_out} {advice}")
    by_measure = dict(list(profiles.table.groupby("measure")))
    families = {c: {f"{c}_{key}": label.format(c) for key, label in PROFILE_LABELS.items()} for c in channels}
    blocks = []
    for title, labels in [*families.items(), ("Width", {"width_um": "Width (µm)", "width_px": "Width (px)"})]:
        cards = [
            page.plot(f"{measure}-profile", profile_plot(study, by_measure[measure], label, profiles.unit))
            for measure, label in labels.items()
            if measure in by_measure
        ]
        blocks += [Block(title, cards)] if cards else []
    shown = "Mean ± standard error" if len(study.groups) <= MOST_LINES else "Mean"
    return Section("Profiles", f"{shown} over {profiles.unit}s. {left_out}", blocks)


def _fields_section(page: Page, folder: ResultsFolder, study: Study) -> Section:
    names = [sections.usual_image(images) for _, images in study.images.groupby("group")]
    try:
        pictures = field_pictures([folder.read(name) for name in names])
    except WormsightError as error:
        return Section("Fields", f"Not shown: {error}")
    blocks = []
    for channel in study.channels:
        cards = [
            page.picture(f"field-{channel}-{n}-{group.label}", own[channel], f"{group.label}: {name}", 390)
            for n, (group, name, own) in enumerate(zip(study.groups, names, pictures, strict=True))
            if channel in own
        ]
        blocks += [Block(channel, cards)] if cards else []
    text = (
        "Each group's image with the median count of worms, and its included worms. "
        "A channel has one linear display range for all groups."
    )
    return Section("Fields", text, blocks)


def _gallery_section(page: Page, folder: ResultsFolder, study: Study) -> Section:
    samples, problems = sample_worms(folder, study, typical_worms)
    blocks = []
    for channel in study.channels:
        cards = [
            page.picture(f"gallery-{channel}-{group}-{label}", picture, label, 360)
            for group, picture in galleries(samples, channel, calibrated(study)).items()
            for label in [study.groups[group].label]
        ]
        blocks += [Block(channel, cards)] if cards else []
    text = (
        "Worms straightened, with the head to the left (? where it is unsure), chosen at even steps through "
        f"the table. A channel has one linear display range for all groups.{sections.shown_groups(study)}"
    )
    return Section(
        "Gallery", text, [*blocks, Block(notes=[f"Not shown: {problem}" for problem in problems[:3]])]
    )
