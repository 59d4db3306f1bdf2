"""From figures to their files, which takes most of a report's time."""

import io
import os
import warnings
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from wormsight.experiment.figures.style import LATIN, journal_style
from wormsight.results.processes import ProcessEnded, WorkerProcess


class Rendered(NamedTuple):
    files: dict[str, bytes]  # by suffix
    has_every_glyph: bool  # in the PDF


class RenderQueue:
    """A second process renders from the front while the caller draws on; the caller then takes the rest."""

    def __init__(self) -> None:
        self._queue: list[tuple[Figure, bool, Future[Rendered | None]]] = []
        self._thread, self._process = ThreadPoolExecutor(1), None
        if (os.process_cpu_count() or 1) > 1:
            with suppress(OSError):
                self._process = WorkerProcess()
                self._thread.submit(self._process.create, _Renderer)

    def add(self, figure: Figure, png: bool) -> None:
        self._queue.append((figure, png, self._thread.submit(self._remotely, figure, png)))

    def last_first(self) -> Iterator[Rendered]:
        while self._queue:
            figure, png, future = self._queue.pop()
            yield (not future.cancel() and future.result()) or rendered(figure, png)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.kill()

    def _remotely(self, figure: Figure, png: bool) -> Rendered | None:
        with suppress(ProcessEnded):
            return self._process.call("rendered", figure, png) if self._process else None
        return None


class _Renderer:
    def __init__(self) -> None:
        import_module("matplotlib.backends.backend_pdf")  # while it waits for the first figure

    def rendered(self, figure: Figure, png: bool) -> Rendered:
        with journal_style():
            return rendered(figure, png)


def rendered(figure: Figure, png: bool = False) -> Rendered:
    files = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        box = figure.get_tightbbox(_measurer(figure.dpi)).padded(0.08)
        for axes in figure.axes:
            _pin_labels(axes)
        for suffix, date in (("svg", "Date"), ("pdf", "CreationDate"), *[("png", "Software")] * png):
            stream = io.BytesIO()
            figure.savefig(stream, format=suffix, bbox_inches=box, dpi=300, metadata={date: None})
            files[suffix] = stream.getvalue()
    files["svg"] = files["svg"].replace(f"'{LATIN}', ".encode(), b"")
    return Rendered(files, not any("missing from font" in str(warning.message) for warning in caught))


@cache
def _measurer(dpi: float) -> RendererAgg:
    """One for all figures, since it remembers the sizes of the texts that they share."""
    return RendererAgg(1, 1, dpi)


def _pin_labels(axes: Axes) -> None:
    """Where they are now. Otherwise each format would measure all the tick labels again."""
    for axis in (axes.xaxis, axes.yaxis):
        position = axis.label.get_transform().transform(axis.label.get_position())
        axis.set_label_coords(*axes.transAxes.inverted().transform(position))
