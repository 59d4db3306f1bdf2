"""A transparent layer over the image, on which worms stay crisp at any zoom and redraw at once."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QImage, QPainter, QPaintEvent
from qtpy.QtWidgets import QWidget

from wormsight.app.control.current import CurrentImage
from wormsight.app.state import AppState
from wormsight.app.view import painting, theme
from wormsight.app.view.canvas import Canvas
from wormsight.app.view.painting import colour_of, faint, paint_scale_bar, pen
from wormsight.results.derived import spot_circles
from wormsight.results.doubt import is_doubtful
from wormsight.segment.strokes import layers
from wormsight.worm import Worm

_COLOURS = "#ff3cff", "#3cffff"
_ROOM = 2.3  # radii, so that a circle hides no part of its spot
PARTS = ("Outlines", "Midlines", "Numbers", "Heads")
_LAYER_COLOURS = {"boundary": theme.BOUNDARY, "seed": theme.SEED}
_MOST_DETAILED = 400  # worms in view; beyond that, numbers and heads would hide them


class SpotCircles:
    """They come from the stored rows that spots.csv is made of, so that there is one count."""

    def __init__(self, app: AppState, redraw: Callable[[], None]) -> None:
        self._app, self._redraw = app, redraw
        self._shown: object = None
        self.circles: list[list[list[float]]] = []  # by channel: x, y and radius

    def follow(self) -> None:
        current = self._app.current
        channels = current.project.folder.manifest.assays.spots if current else ()
        state = current and (current.name, current.record, channels)
        if state == self._shown:
            return
        self._shown, self.circles = state, []
        self._app.tasks.drop("spots")
        if (
            current
            and channels
            and current.record.real_worms
            and set(channels) <= set(current.field.channels)
        ):
            rows_of = partial(current.project.folder.worm_rows, current.name, current.field, "spots")
            self._app.tasks.start("spots", lambda _: rows_of(), partial(self._take, channels))

    def _take(self, channels: tuple[str, ...], rows: list[dict[str, str]]) -> None:
        self.circles = [spot_circles(rows, channel).tolist() for channel in channels]
        self._redraw()

    def paint(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index, circles in enumerate(self.circles):
            painter.setPen(pen(_COLOURS[index % len(_COLOURS)], 1))
            for x, y, radius in circles:
                painter.drawEllipse(QPointF(x, y), _ROOM * radius, _ROOM * radius)


class Overlay(QWidget):
    def __init__(self, app: AppState, canvas: Canvas) -> None:
        super().__init__(canvas.surface)
        self.app, self.canvas = app, canvas
        self.parts = dict.fromkeys(PARTS, True) | {"Midlines": False}
        self.instead: Callable[[QPainter], None] | None = None  # paints in place of the record's worms
        self.extra: Callable[[QPainter], None] | None = None  # paints under them
        self._layers: tuple[object, QImage] | None = None
        self.spots = SpotCircles(app, self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet("background: transparent; font-size: 12px")
        self.resize(canvas.surface.size())
        self.show()
        app.changed.connect(self._follow)
        app.opened.connect(self._follow)
        canvas.camera.events.connect(self._on_camera)

    def _on_camera(self) -> None:
        self.update()

    def _follow(self) -> None:
        current, canvas = self.app.current, self.canvas
        field, before = current.field if current else None, canvas.field
        if field is not before:
            canvas.adjustments = current.project.preferences.contrasts if current else {}
            canvas.show(field)
        if current and (current.wants_zoom or before is None or before.shape != current.record.shape):
            current.wants_zoom = False
            canvas.look_at(current.worm)
        self.spots.follow()
        self.update()

    def cover(self, painter: QPainter, picture: QImage) -> None:
        """Stretch a picture of any size over the whole image."""
        if self.canvas.field:
            height, width = self.canvas.field.shape
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(-0.5, -0.5, width, height), picture)

    def paintEvent(self, event: QPaintEvent) -> None:
        current, tool = self.app.current, self.app.tool
        if not (current and tool):
            return
        with QPainter(self) as painter:
            painter.setTransform(self.canvas.to_screen())
            if not self.instead and tool.layer in _LAYER_COLOURS:
                self._paint_layers(painter, current)
            if self.extra:
                self.extra(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.instead:
                self.instead(painter)
            else:
                self._paint_worms(painter, current)
            colour = "white" if current.erasing else _LAYER_COLOURS.get(tool.layer, theme.DOUBT)
            painting.paint_sketch(painter, tool.sketch(), colour)
            painter.resetTransform()
            paint_scale_bar(painter, QRectF(self.rect()), self.canvas.camera.zoom, current.field.pixel_size)

    def _paint_layers(self, painter: QPainter, current: CurrentImage) -> None:
        maps, record = current.resegmenter.known_maps, current.record
        if maps is None:
            return
        if self._layers is None or self._layers[0] != (maps, record.guidance):
            planes = dict(
                zip(_LAYER_COLOURS.values(), layers(maps, record.guidance, record.shape), strict=True)
            )
            self._layers = (maps, record.guidance), painting.tinted(planes, 90)
        self.cover(painter, self._layers[1])

    def _paint_worms(self, painter: QPainter, current: CurrentImage) -> None:
        view, selected = painter.transform().inverted()[0].mapRect(QRectF(self.rect())), current.worm

        def in_view(worm: Worm) -> bool:
            return view.intersects(QRectF(worm.mask.left, worm.mask.top, *worm.mask.pixels.shape[::-1]))

        worms = sorted(filter(in_view, current.visible_worms), key=lambda w: (w is selected, not w.included))
        detailed = len(worms) <= _MOST_DETAILED
        for worm in worms:
            colour = colour_of(worm)
            if self.parts["Outlines"] and worm is selected:
                painting.paint_outline(painter, worm.mask, pen("white", 4.5), faint(colour, 25))
            if self.parts["Outlines"]:
                painting.paint_worm(painter, worm, bold=detailed)
            if self.parts["Midlines"]:
                painting.paint_midline(painter, worm, colour)
        if self.parts["Outlines"] and detailed:
            self.spots.paint(painter)
        for worm in worms if detailed else []:
            if self.parts["Heads"] and worm.midline is not None:
                painting.paint_dot(painter, worm.midline[0], colour_of(worm), worm.head_is_sure)
                for centroid in worm.parts.values():
                    painting.paint_cross(painter, centroid, theme.BAD)
            if self.parts["Numbers"]:
                painting.paint_number(painter, worm, is_doubtful(worm) and not current.record.reviewed)
