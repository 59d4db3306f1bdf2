"""Each image's scores from `evaluate`, as in Figure 2 of the SegBio paper."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wormsight.atomic import write_atomically
from wormsight.experiment.figures.dots import spread
from wormsight.experiment.figures.rendering import rendered
from wormsight.experiment.figures.style import COLOURS, journal_style

_COUNTS = {"fp": "False worms", "fn": "Missed worms"}
_SHARES = {"precision": "Precision", "recall": "Recall", "sq": "IoU of the matches", "pq": "Panoptic quality"}


def write_scores_figure(scores: Mapping[str, Mapping[str, float]], folder: Path) -> None:
    """A dot for each image and a bar at their mean, as scores.svg and scores.pdf."""
    table = pd.DataFrame(scores.values(), columns=[*_COUNTS, *_SHARES], dtype=float)
    with journal_style():
        figure = Figure((8, 2.4))
        panels = figure.subplots(1, 6, gridspec_kw={"wspace": 1.2})
        for axes, (key, title) in zip(panels, (_COUNTS | _SHARES).items(), strict=True):
            values = table[key].dropna()
            axes.plot(spread(0 * values, values, 0.4), values, "o", color=COLOURS[0], markersize=3, alpha=0.6)
            axes.hlines(values.mean(), -0.4, 0.4, "black", linewidth=1)
            top = max([1, *values])
            axes.set(xlim=(-0.6, 0.6), xticks=[], ylim=(-0.04 * top, 1.04 * top), ylabel=title)
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=key in _COUNTS))
        for suffix, content in rendered(figure).files.items():
            write_atomically(folder / f"scores.{suffix}", content)
