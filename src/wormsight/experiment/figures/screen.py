"""Every well of a screen by its robust z-score."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wormsight.experiment.figures.style import COLOURS, axis_label, group_colour, legend, panel
from wormsight.experiment.screens import HIT, Screen, plate_name
from wormsight.experiment.study import Study

_MOST_NAMED_PLATES = 12


def screen_plot(study: Study, screen: Screen, measure: str, axes: Axes | None = None) -> Figure:
    wells = screen.wells[screen.wells["measure"] == measure].reset_index(drop=True)
    figure, axes = panel(float(np.clip(len(wells) / 25, 2.6, 6.4)), axes=axes)
    is_hit = wells["group"].isin(screen.hits["group"][screen.hits["measure"] == measure])
    kinds = {
        "Others": (~wells["group"].isin([0, screen.positive]) & ~is_hit, "0.78"),
        study.groups[0].shown: (wells["group"] == 0, group_colour(study.groups, 0)),
        study.groups[screen.positive].shown: (
            wells["group"] == screen.positive,
            study.groups[screen.positive].colour or COLOURS[0],
        ),
        "Hits": (is_hit, COLOURS[5]),
    }
    handles, size = {}, float(np.clip(60 / np.sqrt(len(wells) + 1), 1.6, 3.5))
    for label, (chosen, colour) in kinds.items():
        if chosen.any():
            z = wells["robust_z"][chosen]
            (handles[label],) = axes.plot(z.index, z, "o", color=colour, markersize=size, markeredgewidth=0)
    for limit in (-HIT, HIT):
        axes.axhline(limit, color="0.5", linewidth=0.6, linestyle=(0, (3, 2)))
    starts = wells.drop_duplicates(["replicate", "plate"])
    starts = starts if 1 < len(starts) <= _MOST_NAMED_PLATES else starts[:0]
    axes.set_xticks(starts.index, list(map(plate_name, starts.itertuples())), ha="left", fontsize=6.5)
    axes.set(xlabel="Wells, plate by plate", ylabel=axis_label(f"{study.measures[measure].label} (robust z)"))
    legend(axes, list(handles.values()), list(handles))
    return figure
