"""Each worm as a dot, with the units' means on top: a SuperPlot."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wormsight.experiment.choices import Scale, Unit
from wormsight.experiment.figures.style import COLOURS, MARKERS, axis_label, group_colour, legend, panel
from wormsight.experiment.study import Study
from wormsight.measure.declaration import Level
from wormsight.wording import p_value

MOST_NAMED_GROUPS = 40  # more are numbered, as in the report's tables
_MOST_VECTOR_DOTS = 2000
_MOST_BRACKETS = 10
_SPREAD = 0.33
Bracket = tuple[int, int, float]  # two groups, and their adjusted p


def dot_plot(
    study: Study, measure: str, results: pd.DataFrame, brackets: Sequence[Bracket] | None = None
) -> Figure:
    figure, axes = panel(float(np.clip(0.62 * len(study.groups) + 0.5, 1.9, 6.8)))
    draw_dots(axes, study, measure, results, brackets)
    return figure


def draw_dots(
    axes: Axes, study: Study, measure: str, results: pd.DataFrame, brackets: Sequence[Bracket] | None = None
) -> pd.DataFrame:
    """`results` are the measure's rows of the comparisons, whose means and SDs are the bars.

    `brackets` replace their p-values. Returns the `image`, `worm`, `group`, `x` and `y` of each worm's dot.
    """
    x_of = pd.Series(range(len(study.groups)), study.shown_order)
    is_share = study.scale_of(measure) == Scale.SHARE
    has_dots = study.measures[measure].level == Level.WORM and not is_share
    worms = study.included
    kind = "replicate" if study.unit == Unit.REPLICATE else "experiment"
    points = worms[["image", "worm", "group"]].assign(block=worms[kind], y=worms[measure])
    points = points[points["y"].notna() & worms["distinct"] & has_dots]
    points["x"] = spread(points["group"].map(x_of), points["y"], _SPREAD)
    blocks = list(study.images[kind].unique())
    blocks = blocks if 1 < len(blocks) <= len(COLOURS) else []  # those that get a colour each
    scale = float(np.clip(14 / len(study.groups), 0.3, 1))
    _draw_worms(axes, study, points, blocks, scale)
    if study.unit != Unit.WORM:
        units = study.means_by(list(dict.fromkeys(["group", *study.unit_keys, kind])), measure)
        units = units.assign(block=units[kind], x=units["group"].map(x_of))
        _draw_units(axes, study, units, blocks, scale)

    rows = results.dropna(subset="mean")
    x, mean, sd = rows.index.map(x_of).to_numpy(float), rows["mean"], rows["sd"].fillna(0)
    sd = sd * (not is_share or study.unit != Unit.WORM)
    if not has_dots and len(rows) <= MOST_NAMED_GROUPS:
        axes.bar(
            x, mean, 0.6, color=[group_colour(study.groups, n) for n in rows.index], alpha=0.3, linewidth=0
        )
    crowded = len(rows) > _MOST_VECTOR_DOTS / 4
    axes.hlines(mean, x - 0.3, x + 0.3, "black", linewidth=1.0, zorder=5, rasterized=crowded)
    axes.vlines(x, mean - sd, mean + sd, "black", linewidth=0.7 * scale, zorder=5, rasterized=crowded)
    axes.set_ylabel(axis_label(study.measures[measure].title))
    if points["y"].abs().max() >= 10_000:
        axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.set_xlim(-0.6, len(study.groups) - 0.4)
    if is_share:
        axes.set_ylim(-3, 103)
    elif study.measures[measure].signal or study.scale_of(measure) == Scale.COUNT:
        axes.axhline(0, color="0.8", linewidth=0.5, zorder=0)
    _name_groups(axes, study)
    if brackets is None:
        _mark_significance(axes, results["p_adjusted"].rename(x_of))
    elif len(brackets) <= _MOST_BRACKETS:
        _draw_brackets(axes, [(*sorted(x_of[[a, b]]), p) for a, b, p in brackets if np.isfinite(p)])
    return points


def _colours(study: Study, rows: pd.DataFrame, blocks: list[str]) -> pd.Series:
    """By block, unless a person has chosen the groups' colours."""
    if any(group.colour for group in study.groups):
        return rows["group"].map({n: group_colour(study.groups, n) for n in range(len(study.groups))})
    if blocks:
        return rows["block"].map(dict(zip(blocks, COLOURS, strict=False)))
    return (rows["group"] > 0).map({False: group_colour(study.groups, 0), True: COLOURS[0]})


def _draw_worms(axes: Axes, study: Study, points: pd.DataFrame, blocks: list[str], scale: float) -> None:
    size = float(np.clip(30 / np.sqrt(len(points) / len(study.groups) + 1), 1.2, 3.2)) * np.sqrt(scale)
    style: dict[str, Any] = {
        "markersize": size,
        "markeredgewidth": 0,
        "alpha": 0.75 if study.unit == Unit.WORM else 0.4,
    }
    colours = _colours(study, points, blocks)
    if len(points) > _MOST_VECTOR_DOTS:
        style |= {"rasterized": True, "antialiased": False, "alpha": 1}
        if not any(group.colour for group in study.groups):
            colours = pd.Series("0.75", points.index)  # in a crowd, the one drawn last would hide the others
    for colour, worms in points.groupby(colours):
        axes.plot(worms["x"], worms["y"], "o", color=colour, **style)


def _draw_units(axes: Axes, study: Study, units: pd.DataFrame, blocks: list[str], scale: float) -> None:
    size = float(np.clip(17 / np.sqrt(len(units) / max(units["group"].nunique(), 1) + 1), 2.2, 5.5)) * scale
    style: dict[str, Any] = {"markersize": size, "markeredgecolor": "black", "markeredgewidth": size / 11}
    style |= {"zorder": 4, "rasterized": len(units) > _MOST_VECTOR_DOTS}
    if not blocks:
        axes.plot(
            spread(units["x"], units["mean"], 0.6 * _SPREAD), units["mean"], "o", color="white", **style
        )
        return
    step, handles = min(0.15, 0.6 / len(blocks)), []
    shifts = (np.arange(len(blocks)) - (len(blocks) - 1) / 2) * step
    is_coloured = any(group.colour for group in study.groups)
    for block, colour, marker, shift in zip(blocks, COLOURS, MARKERS, shifts, strict=False):
        own = units[units["block"] == block]
        x = spread(own["x"], own["mean"], 0.4 * step) + shift
        handles += axes.plot(x, own["mean"], marker, color="white" if is_coloured else colour, **style)
    legend(axes, handles, blocks, "Replicate" if study.images["replicate"].any() else "Plate")


def _name_groups(axes: Axes, study: Study) -> None:
    if len(study.groups) > MOST_NAMED_GROUPS:
        axes.set_xlabel("Group, as numbered in the tables")
        return
    groups = [study.groups[index] for index in study.shown_order]
    wrapped = [
        textwrap.wrap(group.title or group.condition, 11, break_long_words=False, break_on_hyphens=False)
        + ([group.dose_label] if group.dose_label and not group.title else [])
        for group in groups
    ]
    if len(groups) <= 11 and all(len(lines) <= 3 and max(map(len, lines)) <= 11 for lines in wrapped):
        axes.set_xticks(range(len(groups)), ["\n".join(lines) for lines in wrapped])
    else:
        labels = [group.shown for group in groups]
        axes.set_xticks(range(len(groups)), labels, rotation=45, ha="right", rotation_mode="anchor")


def _draw_brackets(axes: Axes, brackets: list[tuple]) -> None:
    """Above the plot, the short ones lowest. Those that do not meet share a tier."""
    tiers: list[list[tuple[int, int]]] = []
    for left, right, p in sorted(brackets, key=lambda bracket: bracket[1] - bracket[0]):
        free = (n for n, taken in enumerate(tiers) if all(right <= a or b <= left for a, b in taken))
        if (tier := next(free, len(tiers))) == len(tiers):
            tiers.append([])
        tiers[tier].append((left, right))
        y, where = 1.03 + 0.085 * tier, axes.get_xaxis_transform()
        x = np.repeat([left + 0.04, right - 0.04], 2)
        axes.plot(x, [y - 0.015, y, y, y - 0.015], "black", linewidth=0.6, transform=where, clip_on=False)
        axes.text(
            x.mean(),
            y + 0.003,
            p_value(p, named=True),
            fontsize=6.5,
            ha="center",
            va="bottom",
            transform=where,
        )


def _mark_significance(axes: Axes, p_adjusted: pd.Series) -> None:
    if len(p_adjusted) > MOST_NAMED_GROUPS:
        return
    for group, p in p_adjusted.dropna().items():
        upright = len(p_adjusted) <= 11
        style: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "bottom"}
        axes.text(group, 1.01, p_value(p, named=True), fontsize=6.5, rotation=0 if upright else 90, **style)


def spread(groups: pd.Series, values: pd.Series, reach: float) -> pd.Series:
    """Sideways in proportion to how many neighbours a value has, and the same at every run."""
    offsets, numbers = np.zeros(len(values)), values.to_numpy(float)
    order = np.lexsort((numbers, groups))
    for members in (
        np.split(order, np.flatnonzero(np.diff(groups.to_numpy()[order])) + 1) if len(order) else ()
    ):
        own = numbers[members] - numbers[members[0]]
        layer = np.rint(own / (own[-1] or 1) * min(np.sqrt(len(own)), 40)).astype(int)
        neighbours = np.bincount(layer)[layer]
        golden = np.arange(1, len(own) + 1) * 0.6180339887 % 1
        offsets[members] = (2 * golden - 1) * (neighbours - 0.9) / (neighbours.max() + 0.5)
    return groups + offsets * reach
