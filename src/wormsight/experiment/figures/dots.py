"""Each worm as a dot, with the units' means on top: a SuperPlot."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wormsight.experiment.choices import Unit
from wormsight.experiment.figures.style import COLOURS, MARKERS, axis_label, group_colour, legend, panel
from wormsight.experiment.measures import label_of
from wormsight.experiment.study import COUNT, Study
from wormsight.wording import p_value

MOST_NAMED_GROUPS = 40  # more are numbered, as in the report's tables
_MOST_VECTOR_DOTS = 2000
_SPREAD = 0.33


def worm_points(study: Study, measure: str) -> pd.DataFrame:
    """Where each included worm lies in the plot: `image`, `worm`, `group`, `replicate`, `x` and `y`."""
    worms = study.included[study.included[measure].notna() & (measure != COUNT)]  # a count is no worm's
    points = worms[["image", "worm", "group", "replicate"]].assign(y=worms[measure])
    return points.assign(x=spread(points["group"], points["y"], _SPREAD))


def dot_plot(study: Study, measure: str, results: pd.DataFrame) -> Figure:
    figure, axes = panel(float(np.clip(0.62 * len(study.groups) + 0.5, 1.9, 6.8)))
    draw_dots(axes, study, measure, results)
    return figure


def draw_dots(axes: Axes, study: Study, measure: str, results: pd.DataFrame) -> pd.DataFrame:
    """`results` are the measure's rows of the comparisons. Returns the `worm_points` that it drew."""
    points = worm_points(study, measure)
    means = study.unit_means([measure])[measure].dropna().rename("y").reset_index()
    scale = float(np.clip(14 / len(study.groups), 0.3, 1))
    replicates = list(study.images["replicate"].unique()) if study.unit == Unit.REPLICATE else []
    replicates = replicates if len(replicates) <= len(COLOURS) else []  # those that get a colour each
    _draw_worms(axes, study, points, replicates, scale)
    if study.unit != Unit.WORM:
        _draw_units(axes, means, replicates, scale)

    summary = means.groupby("group")["y"].agg(["mean", "std"])
    x, mean, sd = summary.index, summary["mean"], summary["std"].fillna(0)
    axes.hlines(mean, x - 0.3, x + 0.3, "black", linewidth=1.0, zorder=5)
    axes.vlines(x, mean - sd, mean + sd, "black", linewidth=0.7 * scale, zorder=5)
    axes.set_ylabel(axis_label(label_of(study, measure)))
    if points["y"].abs().max() >= 10_000:
        axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.set_xlim(-0.6, len(study.groups) - 0.4)
    if measure.endswith("_corrected") or measure.startswith("lipid_"):
        axes.axhline(0, color="0.8", linewidth=0.5, zorder=0)
    _name_groups(axes, study)
    _mark_significance(axes, results["p_adjusted"])
    return points


def _draw_worms(axes: Axes, study: Study, points: pd.DataFrame, replicates: list[str], scale: float) -> None:
    size = float(np.clip(30 / np.sqrt(len(points) / len(study.groups) + 1), 1.2, 3.2)) * np.sqrt(scale)
    style: dict[str, Any] = {"markersize": size, "markeredgewidth": 0}
    if len(points) > _MOST_VECTOR_DOTS:
        # In a crowd, the colour that is drawn last would hide the others.
        axes.plot(points["x"], points["y"], "o", color="0.75", rasterized=True, antialiased=False, **style)
        return
    by_group = np.where(points["group"] > 0, group_colour(1), group_colour(0))
    colours = (
        points["replicate"].map(dict(zip(replicates, COLOURS, strict=False))) if replicates else by_group
    )
    for colour, worms in points.groupby(colours):
        axes.plot(
            worms["x"], worms["y"], "o", color=colour, alpha=0.75 if study.unit == Unit.WORM else 0.4, **style
        )


def _draw_units(axes: Axes, means: pd.DataFrame, replicates: list[str], scale: float) -> None:
    size = float(np.clip(17 / np.sqrt(len(means) / max(means["group"].nunique(), 1) + 1), 2.2, 5.5)) * scale
    style: dict[str, Any] = {"markersize": size, "markeredgecolor": "black", "markeredgewidth": size / 11}
    style |= {"zorder": 4, "rasterized": len(means) > _MOST_VECTOR_DOTS}
    if not replicates:
        axes.plot(spread(means["group"], means["y"], 0.6 * _SPREAD), means["y"], "o", color="white", **style)
        return
    shifts = (np.arange(len(replicates)) - (len(replicates) - 1) / 2) * min(0.15, 0.6 / len(replicates))
    handles = []
    for replicate, colour, marker, shift in zip(replicates, COLOURS, MARKERS, shifts, strict=False):
        mean = means[means["replicate"] == replicate]
        handles += axes.plot(mean["group"] + shift, mean["y"], marker, color=colour, **style)
    legend(axes, handles, replicates, "Replicate")


def _name_groups(axes: Axes, study: Study) -> None:
    if len(study.groups) > MOST_NAMED_GROUPS:
        axes.set_xlabel("Group, as numbered in the tables (0 is the control)")
        return
    labels = [group.label for group in study.groups]
    wrapped = [
        textwrap.wrap(group.condition, 11, break_long_words=False, break_on_hyphens=False)
        + ([group.dose_label] if group.dose_label else [])
        for group in study.groups
    ]
    if len(labels) <= 11 and all(len(lines) <= 3 and max(map(len, lines)) <= 11 for lines in wrapped):
        axes.set_xticks(range(len(labels)), ["\n".join(lines) for lines in wrapped])
    else:
        axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")


def _mark_significance(axes: Axes, p_adjusted: pd.Series) -> None:
    if len(p_adjusted) > MOST_NAMED_GROUPS:
        return
    for group, p in p_adjusted.dropna().items():
        upright = len(p_adjusted) <= 11
        place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "bottom"}
        axes.text(group, 1.01, p_value(p, named=True), fontsize=6.5, rotation=0 if upright else 90, **place)


def spread(groups: pd.Series, values: pd.Series, reach: float) -> pd.Series:
    """Sideways in proportion to how many neighbours a value has, and the same at every run."""
    by_group = values.groupby(groups)
    low, high = by_group.transform("min"), by_group.transform("max")
    layers = np.clip(np.sqrt(by_group.transform("size")), 1, 40)
    layer = ((values - low) / (high - low) * layers).fillna(0).round()
    neighbours = values.groupby([groups, layer]).transform("size")
    width = (neighbours - 0.9) / (neighbours.groupby(groups).transform("max") + 0.5)
    golden = (by_group.rank(method="first") * 0.6180339887) % 1
    return groups + (2 * golden - 1) * width * reach
