"""Profiles from head to tail."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wormsight.experiment.figures.dots import MOST_NAMED_GROUPS
from wormsight.experiment.figures.style import COLOURS, axis_label, group_colour, legend, panel
from wormsight.experiment.study import Study
from wormsight.wording import counted

MOST_LINES = len(COLOURS) + 1


def profile_plot(
    study: Study, profile: pd.DataFrame, label: str, unit: str, axes: Axes | None = None
) -> Figure:
    """Lines with bands of one standard error or, for more groups than colours, a heat map."""
    if len(study.groups) > MOST_LINES:
        return _heat_map(study, profile, label, axes)
    figure, axes = panel(2.6, 1.8, axes)
    handles, labels = [], []
    by_group = dict(list(profile.groupby("group")))
    for group, rows in ((group, by_group[group]) for group in study.shown_order if group in by_group):
        x, mean, colour = 100 * rows["position"], rows["mean"], group_colour(study.groups, group)
        axes.fill_between(x, mean - rows["sem"], mean + rows["sem"], color=colour, alpha=0.2, linewidth=0)
        handles += axes.plot(x, mean, color=colour, linewidth=1.2)
        labels.append(f"{study.groups[group].shown} ({counted(rows['n'].max(), unit)})")
    axes.axhline(0, color="0.8", linewidth=0.5, zorder=0)
    axes.set(xlim=(0, 100), xlabel="Position from head to tail (%)", ylabel=axis_label(label))
    legend(axes, handles, labels)
    return figure


def _heat_map(study: Study, profile: pd.DataFrame, label: str, axes: Axes | None) -> Figure:
    count = len(study.groups)
    figure, axes = panel(2.6, min(0.14 * count, 3.6), axes)
    means = profile.pivot(index="group", columns="position", values="mean").reindex(range(count))
    mesh = axes.pcolormesh(100 * means.columns, means.index, means, cmap="viridis", rasterized=True)
    axes.set(xlabel="Position from head to tail (%)", ylim=(count - 0.5, -0.5))
    if count <= MOST_NAMED_GROUPS:
        axes.set_yticks(range(count), [group.shown for group in study.groups])
    else:
        axes.set_ylabel("Group, as numbered in the tables")
    figure.colorbar(mesh, axes.inset_axes((1.04, 0, 0.04, 1)), label=label)
    return figure
