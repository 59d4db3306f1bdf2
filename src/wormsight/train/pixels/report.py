"""The tables and the size histogram of a comparison."""

import io
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from wormsight.atomic import write_atomically
from wormsight.evaluation.pixels import PixelCounts
from wormsight.results.cells import csv_text
from wormsight.train.pixels.compare import Comparison, Trial

_COLOURS = ("#0072B2", "#E69F00", "#999999")
_POOLED = ("mcc", "f1", "sensitivity", "specificity", "accuracy", "precision")


def tables_of(comparison: Comparison) -> dict[str, list[list[str]]]:
    """By file name: the headings, then the rows."""
    return {
        "classifiers.csv": _table("classifier", comparison.classifiers),
        "subsets.csv": _table("subset", comparison.subsets),
        "cutoffs.csv": _table("min_area", comparison.cutoffs),
    }


def write_comparison(comparison: Comparison, folder: Path) -> None:
    for name, table in tables_of(comparison).items():
        write_atomically(folder / name, csv_text(table).encode())
    picture = io.BytesIO()
    size_histogram(comparison).savefig(picture, format="png", dpi=150)
    write_atomically(folder / "sizes.png", picture.getvalue())


def size_table(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """The histogram in doubling bins: its headings and rows."""
    kinds = _areas_by_kind(comparison)
    edges = 2 ** np.arange(int(comparison.regions[:, 0].max(initial=1)).bit_length() + 1)
    counts = np.transpose([np.histogram(areas, edges)[0] for areas in kinds.values()])
    rows = [[f"{low}-{2 * low - 1}", *map(str, row)] for low, row in zip(edges[:-1], counts, strict=True)]
    return ["area", *kinds], rows


def size_histogram(comparison: Comparison) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    edges = np.geomspace(
        1, max(comparison.regions[:, 0].max(initial=10), comparison.min_area) * 1.1, 50
    ).tolist()
    for (label, areas), colour in zip(_areas_by_kind(comparison).items(), _COLOURS, strict=True):
        if areas.size:
            axes.hist(areas, edges, color=colour, alpha=0.7, label=label, log=True)
    axes.axvline(max(comparison.min_area, 1), color="black", label=f"cut-off, {comparison.min_area:.0f}")
    axes.set(xscale="log", xlabel="Area of a predicted region (pixels of the scaled image)", ylabel="Regions")
    figure.legend(frameon=False, loc="outside upper center", ncols=2)
    return figure


def _areas_by_kind(comparison: Comparison) -> dict[str, np.ndarray]:
    areas, worm, background = comparison.regions.T
    return {
        "mostly worm": areas[worm > background],
        "mostly background": areas[(background >= worm) & (background > 0)],
        "not marked": areas[worm + background == 0],
    }


def _table(heading: str, trials: Sequence[Trial]) -> list[list[str]]:
    rows = []
    for trial in trials:
        pooled = PixelCounts(*map(sum, zip(*trial.counts, strict=True))).scores()
        scores = {name: pooled[f"pixel_{name}"] for name in _POOLED}
        scores["performance"] = fmean(scores[n] for n in ("accuracy", "sensitivity", "specificity", "mcc"))
        # An image marked with one class only has no MCC.
        scores["mcc_per_image"] = fmean([c.mcc for c in trial.counts if c.tp + c.fn and c.fp + c.tn])
        scores |= {} if trial.seconds is None else {"build_s": trial.seconds}
        rows.append([trial.name, *(f"{value:.3f}" for value in scores.values())])
    return [[heading, *scores], *rows]
