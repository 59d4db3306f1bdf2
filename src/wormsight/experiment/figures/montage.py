"""Straightened worms side by side, under their groups' names, with a scale bar."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wormsight.experiment.figures.pictures import Strips, bar_length
from wormsight.experiment.figures.style import panel

_ACROSS = 4
_TITLE, _GAP, _BAR = 70, 24, 50  # picture pixels
_PIXELS_AN_INCH = 280


def montage(strips: Strips, titles: Mapping[int, str], unit: str, axes: Axes | None = None) -> Figure:
    """In the order of `titles`. The text stays editable."""
    shown = [group for group in titles if group in strips.pictures]
    height, width = np.max([strips.pictures[group].shape[:2] for group in shown], axis=0) + np.array(
        [_TITLE, _GAP]
    )
    across = min(len(shown), _ACROSS)
    sheet = np.full((height * -(-len(shown) // across) + _BAR, width * across, 4), 255, np.uint8)
    figure, axes = panel(sheet.shape[1] / _PIXELS_AN_INCH, sheet.shape[0] / _PIXELS_AN_INCH, axes)
    for index, group in enumerate(shown):
        top, left = index // across * height + _TITLE, index % across * width
        picture = strips.pictures[group]
        sheet[top : top + picture.shape[0], left : left + picture.shape[1], :3] = picture
        axes.text(
            left + 16,
            top - 10,
            textwrap.shorten(titles[group], 34, placeholder="\u2026"),
            va="bottom",
            fontsize=7,
        )
    # As 8-bit RGBA, since Matplotlib would resample anything else as floats, in hundreds of megabytes.
    axes.imshow(sheet, interpolation="none")
    length, y = bar_length(strips.zoom, width), len(sheet) - _BAR / 2
    axes.plot([16, 16 + length * strips.zoom], [y, y], "black", linewidth=2, solid_capstyle="butt")
    axes.text(28 + length * strips.zoom, y, f"{length:g} {unit}", va="center", fontsize=7)
    axes.set_axis_off()
    return figure
