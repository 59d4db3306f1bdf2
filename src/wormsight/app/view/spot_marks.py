"""Circles around the spots that were counted in the image on show."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import QPointF, Qt
from qtpy.QtGui import QPainter

from wormsight.app.hub import Hub
from wormsight.app.view.painting import pen
from wormsight.results.derived import spot_circles

_COLOURS = "#ff3cff", "#3cffff"
_ROOM = 2.3  # radii, so that a circle hides no part of its spot


class SpotMarks:
    """They come from the stored rows that spots.csv is made of, so that there is one count."""

    def __init__(self, hub: Hub, redraw: Callable[[], None]) -> None:
        self._hub, self._redraw = hub, redraw
        self._shown: object = None
        self.circles: list[list[list[float]]] = []  # by channel: x, y and radius

    def follow(self) -> None:
        desk = self._hub.desk
        channels = desk.project.folder.manifest.assays.spots if desk else ()
        state = desk and (desk.editor.name, desk.record, channels)
        if state == self._shown:
            return
        self._shown, self.circles = state, []
        self._hub.tasks.drop("spots")
        if desk and channels and desk.record.real_worms and set(channels) <= set(desk.editor.field.channels):
            rows_of = partial(desk.project.folder.worm_rows, desk.editor.name, desk.editor.field, "spots")
            self._hub.tasks.start("spots", lambda _: rows_of(), partial(self._take, channels))

    def _take(self, channels: tuple[str, ...], rows: list[dict[str, str]]) -> None:
        self.circles = [spot_circles(rows, channel).tolist() for channel in channels]
        self._redraw()

    def paint(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index, circles in enumerate(self.circles):
            painter.setPen(pen(_COLOURS[index % len(_COLOURS)], 1))
            for x, y, radius in circles:
                painter.drawEllipse(QPointF(x, y), _ROOM * radius, _ROOM * radius)
