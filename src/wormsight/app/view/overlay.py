"""A transparent sheet over the image, on which worms stay crisp at any zoom and redraw at once."""

from collections.abc import Callable

from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QImage, QPainter, QPaintEvent
from qtpy.QtWidgets import QWidget

from wormsight.app.control.desk import Desk
from wormsight.app.hub import Hub
from wormsight.app.view import painting, theme
from wormsight.app.view.canvas import Canvas
from wormsight.app.view.painting import colour_of, faint, pen
from wormsight.app.view.scale_bar import paint_scale_bar
from wormsight.app.view.spot_marks import SpotMarks
from wormsight.results.doubt import is_doubtful
from wormsight.segment.strokes import layers
from wormsight.worm import Worm

PARTS = ("Outlines", "Midlines", "Numbers", "Heads")
_LAYER_COLOURS = {"boundary": theme.BOUNDARY, "seed": theme.SEED}
_MOST_DETAILED = 400  # worms in view; beyond that, numbers and heads would hide them


class Overlay(QWidget):
    def __init__(self, hub: Hub, canvas: Canvas) -> None:
        super().__init__(canvas.surface)
        self.hub, self.canvas = hub, canvas
        self.parts = dict.fromkeys(PARTS, True) | {"Midlines": False}
        self.instead: Callable[[QPainter], None] | None = None  # paints in place of the record's worms
        self.extra: Callable[[QPainter], None] | None = None  # paints under them
        self._layers: tuple[object, QImage] | None = None
        self.spots = SpotMarks(hub, self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet("background: transparent; font-size: 12px")
        self.resize(canvas.surface.size())
        self.show()
        hub.changed.connect(self._follow)
        hub.opened.connect(self._follow)
        canvas.camera.events.connect(self._on_camera)

    def _on_camera(self) -> None:
        self.update()

    def _follow(self) -> None:
        desk, canvas = self.hub.desk, self.canvas
        field, before = desk.editor.field if desk else None, canvas.field
        if field is not before:
            canvas.adjustments = desk.project.memo.contrasts if desk else {}
            canvas.show(field)
        if desk and (desk.wants_zoom or before is None or before.shape != desk.record.shape):
            desk.wants_zoom = False
            canvas.look_at(desk.worm)
        self.spots.follow()
        self.update()

    def cover(self, painter: QPainter, picture: QImage) -> None:
        """Stretch a picture of any size over the whole image."""
        if self.canvas.field:
            height, width = self.canvas.field.shape
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(-0.5, -0.5, width, height), picture)

    def paintEvent(self, event: QPaintEvent) -> None:
        desk, tool = self.hub.desk, self.hub.tool
        if not (desk and tool):
            return
        with QPainter(self) as painter:
            painter.setTransform(self.canvas.to_screen())
            if not self.instead and tool.layer in _LAYER_COLOURS:
                self._paint_layers(painter, desk)
            if self.extra:
                self.extra(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.instead:
                self.instead(painter)
            else:
                self._paint_worms(painter, desk)
            colour = "white" if desk.erasing else _LAYER_COLOURS.get(tool.layer, theme.DOUBT)
            painting.paint_sketch(painter, tool.sketch(), colour)
            painter.resetTransform()
            paint_scale_bar(
                painter, QRectF(self.rect()), self.canvas.camera.zoom, desk.editor.field.pixel_size
            )

    def _paint_layers(self, painter: QPainter, desk: Desk) -> None:
        maps, record = desk.resegmenter.known_maps, desk.record
        if maps is None:
            return
        if self._layers is None or self._layers[0] != (maps, record.guidance):
            planes = dict(
                zip(_LAYER_COLOURS.values(), layers(maps, record.guidance, record.shape), strict=True)
            )
            self._layers = (maps, record.guidance), painting.tinted(planes, 90)
        self.cover(painter, self._layers[1])

    def _paint_worms(self, painter: QPainter, desk: Desk) -> None:
        view, selected = painter.transform().inverted()[0].mapRect(QRectF(self.rect())), desk.worm

        def in_view(worm: Worm) -> bool:
            return view.intersects(QRectF(worm.mask.left, worm.mask.top, *worm.mask.pixels.shape[::-1]))

        worms = sorted(filter(in_view, desk.visible_worms), key=lambda w: (w is selected, not w.included))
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
                painting.paint_number(painter, worm, is_doubtful(worm) and not desk.record.reviewed)
