"""Dose-response curves."""

from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wormsight.experiment.choices import Scale
from wormsight.experiment.curves import Curve
from wormsight.experiment.doses import DoseSeries, dose_series
from wormsight.experiment.figures.style import COLOURS, MARKERS, axis_label, legend, panel
from wormsight.experiment.study import Study
from wormsight.wording import number

_LOG_SPAN = 20  # doses that span this factor get a logarithmic axis
_MOST_TICKS = 8


def dose_panels(study: Study) -> list[dict[int, DoseSeries]]:
    """For each plot, its series by their place in `dose_series`. A plot's doses share a unit."""
    by_unit: dict[str, list[tuple[int, DoseSeries]]] = defaultdict(list)
    for index, series in enumerate(dose_series(study)):
        by_unit[series.unit].append((index, series))
    return [
        dict(alike[start : start + len(COLOURS)])
        for alike in by_unit.values()
        if any(np.count_nonzero(list(series.doses.values())) > 1 for _, series in alike)
        for start in range(0, len(alike), len(COLOURS))
    ]


def dose_plot(
    study: Study,
    measure: str,
    results: pd.DataFrame,
    shown: dict[int, DoseSeries],
    fits: pd.DataFrame | None = None,
    axes: Axes | None = None,
) -> Figure:
    """Each effect with its error bar, and the curve of each of the measure's `fits` that has an EC50."""
    figure, axes = panel(2.3, axes=axes)
    declared, is_share = study.measures[measure], study.scale_of(measure) == Scale.SHARE
    if is_share:
        effects = (
            results[["mean"]]
            .assign(low=results["mean"] - results["sd"], high=results["mean"] + results["sd"])
            .clip(0, 100)
        )
        label = axis_label(declared.title)
    elif results["percent_of_control"].notna().any():
        effects = results[["percent_of_control", "percent_low", "percent_high"]]
        label = f"{axis_label(declared.label)}\n(% of control)"
    else:
        effects = results[["difference", "difference_low", "difference_high"]]
        label = f"{axis_label(declared.title)},\ndifference from control"
    amounts = np.setdiff1d([dose for series in shown.values() for dose in series.doses.values()], [0])
    axes.axhline(effects.loc[0].iloc[0], color="0.6", linewidth=0.6, linestyle=(0, (3, 2)))
    handles, labels = [], []
    for (index, series), colour, marker in zip(shown.items(), COLOURS, MARKERS, strict=False):
        groups, x = list(series.doses), np.array(list(series.doses.values()))
        (y, low, high), colour = effects.loc[groups].to_numpy().T, study.groups[groups[-1]].colour or colour
        fit = fits.loc[index] if fits is not None and index in fits.index[fits["ec50"].notna()] else None
        axes.vlines(x, low, high, colour, linewidth=0.8)
        handles += axes.plot(x, y, color=colour, marker=marker, markersize=4, linewidth=1.1 * (fit is None))
        labels.append(study.groups[groups[-1]].shown.removesuffix(f", {study.groups[groups[-1]].dose_label}"))
        if fit is not None:
            curve = Curve(fit["ec50"], slope=fit["slope"], start=fit["start"], end=fit["end"])
            dense = np.union1d(np.linspace(x[0], x[1], 20), np.geomspace(x[x > 0][0], x[-1], 100))
            axes.plot(dense, curve.at(dense), color=colour, linewidth=1.1)
            axes.hlines(
                curve.at(np.array([curve.ec50])), fit["ec50_low"], fit["ec50_high"], "black", linewidth=0.8
            )
            labels[-1] += f"\nEC50 {number(curve.ec50)} {series.unit}".rstrip()
    if amounts[-1] >= _LOG_SPAN * amounts[0]:
        axes.set_xscale("symlog", linthresh=amounts[0], linscale=0.6)
        axes.set_xlim(-0.25 * amounts[0], 1.4 * amounts[-1])
        ticks = [0, *amounts[:: -(-len(amounts) // _MOST_TICKS)]]
        axes.set_xticks(ticks, [f"{tick:.6g}" for tick in ticks])
        axes.minorticks_off()
    axes.set(xlabel=f"Dose ({series.unit})" if series.unit else "Dose", ylabel=label)
    legend(axes, handles, labels)
    return figure
