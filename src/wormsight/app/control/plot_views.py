"""The ways in which step 4 can show one measure: each a drawing, with its tables and a note."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from wormsight.app.control.analysis_options import PlotData
from wormsight.experiment.choices import Scale
from wormsight.experiment.figures.dose import dose_panels, dose_plot
from wormsight.experiment.figures.dots import draw_dots
from wormsight.experiment.figures.plates import plate_plot, screen_plot, wells_of
from wormsight.experiment.figures.profiles import profile_plot
from wormsight.experiment.findings import Findings, rows_on
from wormsight.experiment.report import tables
from wormsight.experiment.report.page import ReportTable
from wormsight.experiment.report.sections import summary_of
from wormsight.measure.declaration import Level
from wormsight.worm import SURE_HEAD

GROUPS, DOSES, SCREEN, PLATE, PROFILE, GATE = "Groups", "Doses", "Hits", "Plate", "Head to tail", "Gate"
VIEWS = GROUPS, DOSES, SCREEN, PLATE, PROFILE, GATE
_MOST_HITS = 50


@dataclass(frozen=True)
class PlotView:
    draw: Callable[[Axes], Any] | None  # None for the gate, which draws itself
    note: str
    tables: list[ReportTable] = field(default_factory=list)


def views_of(data: PlotData, found: Findings, measure: str) -> dict[str, PlotView]:
    """Those that this experiment and measure allow."""
    study, rows, by_group = found.study, rows_on(found.comparisons, measure), rows_on(found.by_group, measure)
    fits = rows_on(found.dose_responses, measure)
    results = [
        tables.results_table(study, rows),
        tables.interactions_table(study, rows_on(found.interactions, measure)),
    ]
    note = " ".join([summary_of(study), *tables.result_notes(study, rows), "Click a dot to see its worm."])
    brackets = found.brackets(measure)
    views = {
        GROUPS: PlotView(lambda axes: draw_dots(axes, study, measure, by_group, brackets), note, results)
    }
    if panels := dose_panels(study):
        note = "An EC50 needs four doses that reach a plateau."
        note += " The report has more conditions." if panels[1:] else ""
        curves = partial(dose_plot, study, measure, by_group, panels[0], fits)
        views[DOSES] = PlotView(curves, note, [tables.curves_table(study, fits)])
    if screen := found.screen:
        note = "Each dot is a well, against the controls of its plate. Z\u2032 above 0.5 is a good assay."
        ranked = [
            tables.plates_table(study, screen, measure),
            tables.hits_table(study, screen, measure, _MOST_HITS),
        ]
        views[SCREEN] = PlotView(lambda axes: screen_plot(study, screen, measure, axes), note, ranked)
    if len(wells := wells_of(study)):

        def plate(axes: Axes) -> None:
            plate_plot(study, measure, wells, axes)
            axes.set_aspect("equal")

        note = "Each well's mean. A dot marks a control well, a cross one without worms."
        views[PLATE] = PlotView(plate, note)
    is_of_worms = study.measures[measure].level == Level.WORM and study.scale_of(measure) != Scale.SHARE
    if is_of_worms and study.included["head_confidence"].notna().any():
        views[PROFILE] = _profile(data, measure)
    if is_of_worms and study.included[measure].notna().any():
        note = "Set the line on your controls. The legend gives each group's share of such worms."
        views[GATE] = PlotView(None, note)
    return views


def _profile(data: PlotData, measure: str) -> PlotView:
    study, profiles, titles = data.study, data.profiles, data.profile_of(measure)
    heads = study.included["head_confidence"]
    note = f"Mean \u00b1 standard error over {profiles.unit}s."
    if unsure := int((heads < SURE_HEAD).sum()):
        note += (
            f" {unsure:,} of {len(heads):,} included worms have an unsure head and are left out."
            " Set them in step 2 with H or F, or choose a head marker in Settings."
        )
    if not titles:
        return PlotView(lambda axes: axes.set_axis_off(), note)
    corrected = f"{study.measures[measure].channel}_mean_corrected"
    name = corrected if corrected in titles else next(iter(titles))
    return PlotView(partial(profile_plot, study, profiles.of(name), titles[name], profiles.unit), note)
