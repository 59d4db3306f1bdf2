"""A plate's wells: their means in place, where edge effects show, and a screen's robust z-scores."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from wormsight.experiment.figures.style import COLOURS, axis_label, group_colour, legend, panel
from wormsight.experiment.screens import HIT, Screen, plate_name
from wormsight.experiment.study import Study
from wormsight.images.place import ROWS, plate_shape, typed_well, well_position

_WELL = ["replicate", "plate", "well"]
_MOST_VECTOR_PLATES = 4
_GAP = 3  # wells between plates, where their names go
_MOST_NAMED_PLATES = 12


def wells_of(study: Study) -> pd.DataFrame:
    """A row for each well, with its `group` and the `name` of its plate; empty without a plate."""
    places = study.images[[*_WELL, "group"]].drop_duplicates()
    places = places[places["well"].map(typed_well) == places["well"]]
    names = places["plate"]
    if places.duplicated(["plate", "well"]).any():
        names = ("Replicate " + places["replicate"] + " " + names).str.strip()
    places = places.assign(name=names)
    return places if places["well"].nunique() > 1 and not places.duplicated(_WELL).any() else places[:0]


def plate_plot(study: Study, measure: str, places: pd.DataFrame, axes: Axes | None = None) -> Figure:
    """All plates on one colour scale. A dot marks a control well, a cross one without worms."""
    wells = places.merge(study.means_by(_WELL, measure), how="left")
    plates, names = pd.factorize(wells["name"])
    rows, columns = plate_shape(set(wells["well"]))
    across = min(len(names), max(3, int(np.sqrt(len(names)))))
    tops, lefts = np.array(np.divmod(np.arange(len(names)), across)) * [[rows + _GAP], [columns + _GAP]]
    row, column = np.array([well_position(well) for well in wells["well"]]).T
    y, x = tops[plates] + row, lefts[plates] + column

    shape = tops.max() + rows, lefts.max() + columns
    width = min(2.9 * across, 6.8)
    figure, axes = panel(width, width * shape[0] / shape[1], axes)
    values, blank = np.full((2, *shape), np.nan)
    values[y, x] = wells["mean"]
    for top, left, name in zip(tops, lefts, names, strict=True):
        blank[top : top + rows, left : left + columns] = 0.08
        axes.text(left - 0.5, top - 0.8, name, fontsize=7 if across <= 3 else 5, va="bottom")
    few = len(names) <= _MOST_VECTOR_PLATES
    style: dict[str, Any] = {
        "edgecolors": "white" if few else "none",
        "linewidth": 0.5,
        "rasterized": not few,
    }
    grid = np.arange(shape[1] + 1) - 0.5, np.arange(shape[0] + 1) - 0.5
    axes.pcolormesh(*grid, blank, cmap="Greys", norm=Normalize(0, 1), **style)
    mesh = axes.pcolormesh(*grid, values, cmap="viridis", **style)
    well_size, control, empty = 72 * width / shape[1], wells["group"] == 0, wells["mean"].isna()
    marks = {"markeredgecolor": "black", "markeredgewidth": well_size / 30, "rasterized": not few}
    axes.plot(x[control], y[control], "o", color="white", markersize=well_size / 3.2, **marks)
    axes.plot(x[empty], y[empty], "x", markersize=well_size / 2, **marks)

    step = 1 if across == 1 or (across <= 3 and rows == 8) else rows // 4
    labelled = across <= 3
    axes.set_xticks(*_ticks(lefts if labelled else lefts[:1], [str(n + 1) for n in range(columns)], step))
    axes.set_yticks(*_ticks(tops if labelled else tops[:1], list(ROWS[:rows]), step))
    axes.tick_params(length=0, labelsize=6 if labelled else 4)
    axes.spines[:].set_visible(False)
    axes.set(xlim=grid[0][[0, -1]], ylim=grid[1][[-1, 0]])
    bar = axes.inset_axes((1 + 0.1 / width, 0, 0.1 / width, 1))
    figure.colorbar(mesh, bar, label=axis_label(study.measures[measure].title))
    return figure


def _ticks(starts: np.ndarray, labels: list[str], step: int) -> tuple[list[int], list[str]]:
    places = [(start + n, labels[n]) for start in np.unique(starts) for n in range(0, len(labels), step)]
    return [place for place, _ in places], [label for _, label in places]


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
