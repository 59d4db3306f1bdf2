"""Profiles from head to tail."""

import pandas as pd
from matplotlib.figure import Figure

from wormsight.experiment.figures.dots import MOST_NAMED_GROUPS
from wormsight.experiment.figures.style import COLOURS, axis_label, group_colour, legend, panel
from wormsight.experiment.study import Study
from wormsight.wording import counted

MOST_LINES = len(COLOURS) + 1


def profile_plot(study: Study, profile: pd.DataFrame, label: str, unit: str) -> Figure:
    """Lines with bands of one standard error or, for more groups than colours, a heat map."""
    if len(study.groups) > MOST_LINES:
        return _heat_map(study, profile, label)
    figure, axes = panel(2.6, 1.8)
    handles, labels = [], []
    for group, rows in profile.groupby("group"):
        x, mean, colour = 100 * rows["position"], rows["mean"], group_colour(group)
        axes.fill_between(x, mean - rows["sem"], mean + rows["sem"], color=colour, alpha=0.2, linewidth=0)
        handles += axes.plot(x, mean, color=colour, linewidth=1.2)
        labels.append(f"{study.groups[group].label} ({counted(rows['n'].max(), unit)})")
    axes.axhline(0, color="0.8", linewidth=0.5, zorder=0)
    axes.set(xlim=(0, 100), xlabel="Position from head to tail (%)", ylabel=axis_label(label))
    legend(axes, handles, labels)
    return figure


def _heat_map(study: Study, profile: pd.DataFrame, label: str) -> Figure:
    count = len(study.groups)
    figure, axes = panel(2.6, min(0.14 * count, 3.6))
    means = profile.pivot(index="group", columns="position", values="mean").reindex(range(count))
    mesh = axes.pcolormesh(100 * means.columns, means.index, means, cmap="viridis", rasterized=True)
    axes.set(xlabel="Position from head to tail (%)", ylim=(count - 0.5, -0.5))
    if count <= MOST_NAMED_GROUPS:
        axes.set_yticks(range(count), [group.label for group in study.groups])
    else:
        axes.set_ylabel("Group, as numbered in the tables")
    figure.colorbar(mesh, axes.inset_axes((1.04, 0, 0.04, 1)), label=label)
    return figure
