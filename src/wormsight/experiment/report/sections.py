"""The sections that the analysis report and the lipid report share."""

import cv2
import numpy as np
import pandas as pd

from wormsight.experiment.choices import Unit
from wormsight.experiment.figures.dose import dose_plot, dose_series
from wormsight.experiment.figures.dots import dot_plot
from wormsight.experiment.figures.plates import plate_plot, wells_of
from wormsight.experiment.figures.samples import MOST_GROUPS
from wormsight.experiment.measures import label_of
from wormsight.experiment.report.page import Block, Page, Section, Table
from wormsight.experiment.report.tables import counts_table, result_notes
from wormsight.experiment.study import Study
from wormsight.results.folder import ResultsFolder
from wormsight.wording import counted

_MOST_DOSE_PLOTS = 3  # for each measure
_OVERLAY_WIDTH = 900


def summary_of(study: Study) -> str:
    control = f"The control is \u201c{study.groups[0].label}\u201d. " if len(study.groups) > 1 else ""
    return (
        f"{counted(len(study.included), 'included worm')} of {len(study.worms):,}, "
        f"in {counted(len(study.images), 'image')} and {counted(len(study.groups), 'group')}. "
        f"{control}The unit of analysis is the {study.unit}: n counts {study.unit}s."
    )


def dots_legend(study: Study) -> str:
    units = "" if study.unit == Unit.WORM else f" and large symbols the means of {study.unit}s"
    return (
        f"Small dots are worms{units}. Bars show the mean ± SD of the {study.unit}s. "
        "P-values are against the control, adjusted across the groups."
    )


def measure_block(
    page: Page, study: Study, measure: str, results: pd.DataFrame, table: Table, spread: str = "95 % CI"
) -> Block:
    """`spread` names what the `_low` and `_high` columns hold."""
    cards = [page.plot(measure, dot_plot(study, measure, results))]
    plots, notes = dose_series(study), result_notes(study, results)
    for series in plots[:_MOST_DOSE_PLOTS]:
        figure = dose_plot(study, measure, results, series)
        cards.append(page.plot(f"{measure}-dose", figure, f"Dose-response; bars: {spread}."))
    if len(plots) > _MOST_DOSE_PLOTS:
        notes.append("Dose-response is drawn for the first conditions only; the table has them all.")
    return Block(label_of(study, measure), cards, table, notes)


def plate_sections(page: Page, study: Study, measures: list[str]) -> list[Section]:
    places = wells_of(study)
    if places.empty:
        return []
    cards = [page.plot(f"{measure}-plate", plate_plot(study, measure, places)) for measure in measures]
    text = "The mean of each well's included worms. A dot marks a control well, a cross one without worms."
    return [Section("Plate heat map", text, [Block(cards=cards)])]


def exclusions_section(study: Study) -> Section:
    text = (
        "Excluded worms are in worms.csv, with the reason, and in no statistic or plot. "
        "Included worms whose head is unsure are left out only of the profiles."
    )
    return Section("Exclusions", text, [Block(table=counts_table(study))])


def usual_image(images: pd.DataFrame) -> str:
    """The one with the median count of worms."""
    return images.sort_values("worms", kind="stable")["image"].iloc[len(images) // 2]


def overlays_section(page: Page, study: Study, folder: ResultsFolder) -> Section:
    """Each group's image with the median count and, for few groups, its one with most exclusions."""
    cards = []
    for group, images in study.images[study.images["group"] < MOST_GROUPS].groupby("group"):
        chosen = {usual_image(images): "median count"}
        excluded = images["worms"] - images["included"]
        if len(study.groups) <= 6 and excluded.any():
            chosen.setdefault(images["image"][excluded.idxmax()], "most exclusions")
        for name, why in chosen.items():
            if (path := folder.overlay_path(name)).is_file():
                pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
                if pixels is not None:
                    zoom = min(_OVERLAY_WIDTH / pixels.shape[1], 1)
                    pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
                    cards.append(
                        page.picture(None, pixels, f"{study.groups[group].label} ({why}): {name}", 560)
                    )
    text = (
        "A dot marks a head and a ring an unsure one; excluded worms are dashed. Brightness is stretched for "
        f"each image. The folder overlays/ has every image.{shown_groups(study)}"
    )
    return Section("Overlays", text, [Block(cards=cards)])


def shown_groups(study: Study) -> str:
    return f" The first {MOST_GROUPS} groups are shown." if len(study.groups) > MOST_GROUPS else ""
