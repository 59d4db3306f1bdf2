"""The sections that the analysis report and the lipid report share."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import pandas as pd

from wormsight.experiment.checks.check import Check, Gravity
from wormsight.experiment.choices import Unit
from wormsight.experiment.figures.dose import dose_panels, dose_plot
from wormsight.experiment.figures.plates import plate_plot, wells_of
from wormsight.experiment.figures.samples import MOST_GROUPS
from wormsight.experiment.report.page import Card, Page, Section, Subsection
from wormsight.experiment.report.tables import counts_table
from wormsight.experiment.study import Study
from wormsight.experiment.tables_out import write_together
from wormsight.results.hand_edits import hand_edit_notes, replacing
from wormsight.results.reports import Report
from wormsight.wording import counted

_MOST_DOSE_PLOTS = 3  # for each measure
_OVERLAY_WIDTH = 900


def write_report(
    page: Page,
    report: Report,
    title: str,
    study: Study,
    checks: Sequence[Check],
    tables: Mapping[str, tuple[bytes, str]],
) -> list[Check]:
    """`tables` give each file's content and what it holds. Those that only an earlier run had are removed.

    Returns the checks, with one more for each table that a person has typed into and that is set aside.
    """
    out = page.path.parent
    with replacing(out, report.tables):
        folders = dict.fromkeys([*(folder.path for folder in study.tables.folders.values()), out])
        typed = [note.partition(". ") for folder in folders for note in hand_edit_notes(folder)]
        checks = sorted(
            [*(Check(Gravity.DOUBT, what, rest) for what, _, rest in typed), *checks],
            key=lambda check: check.gravity,
        )
        lines = [(check.gravity.name.lower(), str(check.line(study.groups))) for check in checks]
        files = {out / name: tables[name][0] if name in tables else None for name in report.tables}
        write_together(
            files
            | page.files(title, summary_of(study), lines, {name: what for name, (_, what) in tables.items()})
        )
    return checks


def summary_of(study: Study) -> str:
    control = f"The control is \u201c{study.groups[0].shown}\u201d. " if len(study.groups) > 1 else ""
    worms = study.worms[study.worms["distinct"]]
    return (
        f"{counted(worms['included'].sum(), 'included worm')} of {len(worms):,}, "
        f"in {counted(len(study.images), 'image')} and {counted(len(study.groups), 'group')}. "
        f"{control}Each {study.unit} is one sample (n)."
    )


def dots_legend(study: Study) -> str:
    units = "" if study.unit == Unit.WORM else f" and large symbols the means of {study.unit}s"
    plates = " Each group is compared with the controls of its own plate."
    is_split = (study.images.groupby("replicate")["block"].nunique() > 1).any()
    return f"Small dots are worms{units}. Bars and p-values are those of the table.{plates * bool(is_split)}"


def dose_cards(
    page: Page,
    study: Study,
    measure: str,
    results: pd.DataFrame,
    spread: str,
    fits: pd.DataFrame | None = None,
) -> list[Card]:
    """`spread` names what the error bars show."""
    panels = dose_panels(study)
    more = " Only the first conditions are drawn." if len(panels) > _MOST_DOSE_PLOTS else ""
    return [
        page.plot(
            f"{measure}-dose",
            dose_plot(study, measure, results, shown, fits),
            f"Dose-response; bars: {spread}.{more}",
        )
        for shown in panels[:_MOST_DOSE_PLOTS]
    ]


def plate_sections(page: Page, study: Study, measures: list[str]) -> list[Section]:
    places = wells_of(study)
    if places.empty:
        return []
    cards = [page.plot(f"{measure}-plate", plate_plot(study, measure, places)) for measure in measures]
    text = "The mean of each well's included worms. A dot marks a control well, a cross one without worms."
    return [Section("Plate heat map", text, [Subsection(cards=cards)])]


def exclusions_section(study: Study) -> Section:
    text = (
        "Excluded worms are in worms.csv, with the reason, and in no statistic or plot. "
        "Included worms whose head is unsure are left out only of the profiles."
    )
    return Section("Exclusions", text, [Subsection(table=counts_table(study))])


def usual_image(images: pd.DataFrame) -> str:
    """The one with the median count of worms."""
    return images.sort_values("worms", kind="stable")["image"].iloc[len(images) // 2]


def overlays_section(page: Page, study: Study) -> Section:
    """Each group's image with the median count and, for few groups, its one with most exclusions."""
    cards = []
    for group, images in study.images[study.images["group"] < MOST_GROUPS].groupby("group"):
        chosen = {usual_image(images): "median count"}
        excluded = images["worms"] - images["included"]
        if len(study.groups) <= 6 and excluded.any():
            chosen.setdefault(images["image"][excluded.idxmax()], "most exclusions")
        for name, why in chosen.items():
            folder, own_name = study.tables.source_of(name)
            if (path := folder.overlay_path(own_name)).is_file():
                pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
                if pixels is not None:
                    zoom = min(_OVERLAY_WIDTH / pixels.shape[1], 1)
                    pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
                    cards.append(
                        page.picture(None, pixels, f"{study.groups[group].shown} ({why}): {name}", 560)
                    )
    text = (
        "A dot marks a head and a ring an unsure one; excluded worms are dashed. Brightness is stretched for "
        f"each image. The folder overlays/ has every image.{shown_groups(study)}"
    )
    return Section("Overlays", text, [Subsection(cards=cards)])


def shown_groups(study: Study) -> str:
    return f" The first {MOST_GROUPS} groups are shown." if len(study.groups) > MOST_GROUPS else ""
