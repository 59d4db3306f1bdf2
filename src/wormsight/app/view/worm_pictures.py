"""Painting the gallery's thumbnails, and having them made in the background."""

from collections.abc import Iterable
from functools import lru_cache

from qtpy.QtCore import QRect, QRectF, QSize, Qt
from qtpy.QtGui import QColor, QImage, QPainter, QPaintEvent, QTransform
from qtpy.QtWidgets import QWidget

from wormsight.app.control.display import Contrast
from wormsight.app.control.gallery import Gallery, WormId
from wormsight.app.control.thumbnails import HEIGHT, WIDTH, Thumbnail, ThumbnailId, Thumbnails
from wormsight.app.view import theme
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.painting import faint, paint_dot, paint_lines, paint_scale_bar, pen, polygon

_TASK = "thumbnails"


class WormPictures:
    def __init__(self, overlay: Overlay, gallery: Gallery) -> None:
        self._app, self._canvas, self._gallery = overlay.app, overlay.canvas, gallery
        self.thumbnails = Thumbnails(gallery.project.folder)
        self.channel = ""  # empty for the segmented one
        self.shows_outlines = True
        self._drawn = lru_cache(maxsize=300)(_drawn)

    def of(self, key: WormId) -> Thumbnail | str | None:
        return self.thumbnails.get(ThumbnailId(*key, self.channel))

    def want(self, keys: Iterable[WormId]) -> None:
        images, tasks = self._gallery.images, self._app.tasks
        revisions = {ThumbnailId(*key, self.channel): images[key[0]].summary.revision for key in keys}
        if self.thumbnails.want(revisions) and not tasks.busy(_TASK):
            tasks.start(_TASK, lambda task: self.thumbnails.make(task.cancel.is_set))

    def paint(self, painter: QPainter, box: QRect, key: WormId) -> None:
        made, worm = self.of(key), self._gallery.worm(key)
        if not isinstance(made, Thumbnail):
            painter.fillRect(box, QColor(theme.PANEL))
            painter.setPen(QColor(theme.QUIET))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, made or "")
            return
        contrast = self._canvas.adjustment(made.channel).over(made.contrast)
        marks = (worm.included, worm.head_is_sure) if self.shows_outlines else None
        size, ratio = (box.width(), box.height()), painter.device().devicePixelRatioF()
        painter.drawImage(box.topLeft(), self._drawn(made, contrast, marks, size, ratio))


def _drawn(
    made: Thumbnail, contrast: Contrast, marks: tuple[bool, bool] | None, size: tuple[int, int], ratio: float
) -> QImage:
    """`marks` says whether the worm is included, and whether its head is sure."""
    greys = contrast.greys(made.pixels)
    image = QImage(greys.data, WIDTH, HEIGHT, WIDTH, QImage.Format.Format_Grayscale8)
    image = image.convertToFormat(QImage.Format.Format_RGB32).scaled(
        QSize(*size) * ratio, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
    image.setDevicePixelRatio(ratio)
    if marks is None:
        return image
    (is_included, head_is_sure), scale = marks, size[0] / WIDTH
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
                self._pictures.paint(painter, box, key)
                if isinstance(made := self._pictures.of(key), Thumbnail):
                    paint_scale_bar(painter, QRectF(box), made.zoom * width / WIDTH, made.pixel_size)
