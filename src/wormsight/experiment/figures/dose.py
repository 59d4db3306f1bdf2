"""Dose-response curves."""

from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wormsight.experiment.figures.style import COLOURS, MARKERS, legend, panel
from wormsight.experiment.measures import label_of
from wormsight.experiment.study import Study

_LOG_SPAN = 20  # doses that span this factor get a logarithmic axis
_MOST_TICKS = 8


def dose_series(study: Study) -> list[dict[str, list[int]]]:
    """For each plot, the groups of each condition that has a dose; a plot's doses share a kind of unit."""
    by_unit: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, group in enumerate(study.groups):
        if index and group.dose.amount:
            by_unit[group.dose.on_common_scale[0]][group.condition].append(index)
    plots = []
    for unit_series in by_unit.values():
        series = list(unit_series.items())
        if any(len(groups) > 1 for _, groups in series):
            plots += [
                dict(series[start : start + len(COLOURS)]) for start in range(0, len(series), len(COLOURS))
            ]
    return plots


def dose_plot(study: Study, measure: str, results: pd.DataFrame, series: dict[str, list[int]]) -> Figure:
    """Each effect with its error bar. A control that is another condition stands at dose zero."""
    figure, axes = panel(2.3)
    percent = results["percent_of_control"].notna().any()
    columns = ["percent_of_control", "percent_low", "percent_high"]
    effects = results[columns if percent else ["difference", "difference_low", "difference_high"]]
    first = study.groups[next(iter(series.values()))[0]]
    per_unit = first.dose.on_common_scale[1] / (first.dose.amount or 1)
    doses = {
        n: study.groups[n].dose.on_common_scale[1] / per_unit for groups in series.values() for n in groups
    }
    control = study.groups[0]
    start = max(control.dose.on_common_scale[1], 0) / per_unit if control.condition in series else 0
    baseline, handles = effects.iloc[0, 0], []
    axes.axhline(baseline, color="0.6", linewidth=0.6, linestyle=(0, (3, 2)))
    for groups, colour, marker in zip(series.values(), COLOURS, MARKERS, strict=False):
        x, (y, low, high) = [doses[n] for n in groups], effects.loc[groups].to_numpy().T
        axes.plot([start, x[0]], [baseline, y[0]], color=colour, linewidth=0.8, linestyle=":")
        axes.vlines(x, low, high, colour, linewidth=0.8)
        handles += axes.plot(x, y, color=colour, marker=marker, markersize=4, linewidth=1.1)
    axes.plot(
        start, baseline, "o", color="white", markeredgecolor="black", markeredgewidth=0.7, markersize=4.5
    )

    amounts = np.setdiff1d([start, *doses.values()], [0])
    if amounts[-1] >= _LOG_SPAN * amounts[0]:
        axes.set_xscale("symlog", linthresh=amounts[0], linscale=0.6)
        axes.set_xlim(-0.25 * amounts[0], 1.4 * amounts[-1])
        ticks = [0, *amounts[:: -(-len(amounts) // _MOST_TICKS)]]
        axes.set_xticks(ticks, [f"{tick:.6g}" for tick in ticks])
        axes.minorticks_off()
    unit = first.dose.unit or first.dose_unit
    axes.set_xlabel(f"Dose ({unit})" if unit else "Dose")
    name = label_of(study, measure)
    axes.set_ylabel(
        f"{name.split(' (')[0]}\n(% of control)" if percent else f"{name},\ndifference from control"
    )
    legend(axes, handles, list(series))
    return figure
