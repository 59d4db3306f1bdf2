"""Painting the gallery's thumbnails, and having them made in the background."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import cv2
from qtpy.QtCore import QRect, QRectF, Qt
from qtpy.QtGui import QColor, QImage, QPainter, QPaintEvent, QTransform
from qtpy.QtWidgets import QWidget

from wormsight.app.control.display import DisplayRange
from wormsight.app.control.gallery import Gallery, WormId
from wormsight.app.control.thumbnails import HEIGHT, WIDTH, Thumbnail, ThumbnailId, Thumbnails
from wormsight.app.view import theme
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.painting import faint, paint_dot, paint_lines, paint_scale_bar, pen, polygon

_TASK = "thumbnails"


class Shown(NamedTuple):
    """All that decides how a thumbnail looks."""

    made: Thumbnail
    contrast: DisplayRange
    marks: tuple[bool, bool] | None  # whether the worm is included, and whether its head is sure


class WormPictures:
    def __init__(self, overlay: Overlay, gallery: Gallery) -> None:
        self._app, self._canvas, self._gallery = overlay.app, overlay.canvas, gallery
        self.thumbnails = Thumbnails(gallery.project.folder)
        self.channel = ""  # empty for the segmented one
        self.shows_outlines = True
        self._greys, self._outlines = lru_cache(300)(_greys), lru_cache(300)(_outlines)

    def of(self, key: WormId) -> Thumbnail | str | None:
        return self.thumbnails.get(ThumbnailId(*key, self.channel))

    def want(self, keys: Iterable[WormId]) -> None:
        images, tasks = self._gallery.images, self._app.tasks
        revisions = {ThumbnailId(*key, self.channel): images[key[0]].summary.revision for key in keys}
        if self.thumbnails.want(revisions) and not tasks.busy(_TASK):
            tasks.start(_TASK, lambda task: self.thumbnails.make(task.cancel.is_set))

    def shown(self, key: WormId) -> Shown | str:
        """Or the words in its place."""
        made, worm = self.of(key), self._gallery.worm(key)
        if not isinstance(made, Thumbnail):
            return made or ""
        marks = (worm.included, worm.head_is_sure) if self.shows_outlines else None
        return Shown(made, self._canvas.adjustment(made.channel).over(made.contrast), marks)

    def paint(self, painter: QPainter, box: QRect, shown: Shown | str) -> None:
        if isinstance(shown, str):
            painter.fillRect(box, QColor(theme.PANEL))
            painter.setPen(QColor(theme.QUIET))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, shown)
            return
        ratio = painter.device().devicePixelRatioF()
        size = round(box.width() * ratio), round(box.height() * ratio)
        painter.drawImage(box, self._greys(shown.made, shown.contrast, size))
        if shown.marks:  # a layer of their own, so that moving the contrast does not draw them again
            painter.drawImage(box, self._outlines(shown.made, shown.marks, size, ratio))


def _greys(made: Thumbnail, contrast: DisplayRange, size: tuple[int, int]) -> QImage:
    method = cv2.INTER_AREA if size[0] < WIDTH / 2 else cv2.INTER_LINEAR
    greys = contrast.greys(cv2.resize(made.pixels, size, interpolation=method))
    return QImage(greys.data, *size, size[0], QImage.Format.Format_Grayscale8).copy()


def _outlines(made: Thumbnail, marks: tuple[bool, bool], size: tuple[int, int], ratio: float) -> QImage:
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    image.setDevicePixelRatio(ratio)
    (is_included, head_is_sure), scale = marks, size[0] / ratio / WIDTH
    colour = theme.DISTINCT[2] if is_included else theme.BAD
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(QTransform(scale, 0, 0, scale, scale / 2, scale / 2))
        for lines, line_pen, bold in (
            (made.neighbours, pen(faint(theme.DISTINCT[0], 90), 1), False),
            (made.outline, pen(colour, 1), True),
        ):
            paint_lines(painter, [polygon(line.tolist()) for line in lines], line_pen, bold)
        if made.head is not None:
            paint_dot(painter, made.head.tolist(), colour, head_is_sure, 3.5)
    return image


class Closeup(QWidget):
    """The worm under the cursor, as wide as the panel."""

    def __init__(self, pictures: WormPictures, gallery: Gallery) -> None:
        super().__init__()
        self._pictures, self._gallery = pictures, gallery
        self.setFixedHeight(166)

    def paintEvent(self, event: QPaintEvent) -> None:
        if key := self._gallery.selection.current:
            width = min(self.width(), self.height() * WIDTH // HEIGHT)
            box = QRect(0, 0, width, width * HEIGHT // WIDTH)
            with QPainter(self) as painter:
                self._pictures.paint(painter, box, self._pictures.shown(key))
                if isinstance(made := self._pictures.of(key), Thumbnail):
                    paint_scale_bar(painter, QRectF(box), made.zoom * width / WIDTH, made.pixel_size)
