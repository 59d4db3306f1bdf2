"""Painting worms and sketches with a QPainter that maps pixels of the image to the screen."""

import math
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from wormsight.app.control.display import outlines_of
from wormsight.app.control.tools.base import Sketch
from wormsight.app.view import theme
from wormsight.editing.drawing import UNFINISHED
from wormsight.geometry.mask import Mask
from wormsight.worm import Worm

_outlines: WeakKeyDictionary[Mask, list[QPolygonF]] = WeakKeyDictionary()
_THREE_WAYS = (0.5, 0), (-0.25, 0.43), (-0.25, -0.43)
_ROUND = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
_LONGEST = 110  # on the screen


def polygon(points: Iterable[Sequence[float]]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points])


def pen(colour: str | QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """Of the same width on the screen at any zoom."""
    result = QPen(QColor(colour), width, style)
    result.setCosmetic(True)
    return result


def faint(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result


def colour_of(worm: Worm) -> str:
    if worm.rejected:
        return theme.QUIET
    if worm.included or worm.excluded == UNFINISHED:
        return theme.DISTINCT[worm.number % len(theme.DISTINCT)]
    return theme.BAD


def paint_outline(painter: QPainter, mask: Mask, line: QPen, fill: QColor | None = None) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
    paint_lines(painter, _outlines_of(mask), line, bold=False)


def paint_worm(painter: QPainter, worm: Worm, bold: bool) -> None:
    line = pen(colour_of(worm), 1)
    if not worm.included:
        line.setDashPattern([6, 5])
    painter.setBrush(Qt.BrushStyle.NoBrush)
    paint_lines(painter, _outlines_of(worm.mask), line, bold)


def paint_lines(painter: QPainter, outlines: Sequence[QPolygonF], line: QPen, bold: bool) -> None:
    """Qt draws a line of one pixel ten times as fast as a wider one, so a bold line is three of them."""
    transform, step = painter.transform(), 1 / painter.device().devicePixelRatioF()
    painter.setPen(line)
    for x, y in _THREE_WAYS if bold else [(0, 0)]:
        painter.setTransform(transform * QTransform.fromTranslate(x * step, y * step))
        for outline in outlines:
            painter.drawPolygon(outline)
    painter.setTransform(transform)


def _outlines_of(mask: Mask) -> list[QPolygonF]:
    if mask not in _outlines:
        _outlines[mask] = [polygon(outline.tolist()) for outline in outlines_of(mask)]
    return _outlines[mask]


def paint_midline(painter: QPainter, worm: Worm, colour: str) -> None:
    if worm.midline is not None:
        painter.setPen(pen(colour, 1))
        painter.drawPolyline(polygon([*worm.midline[::4].tolist(), worm.midline[-1].tolist()]))


def paint_dot(painter: QPainter, at: Sequence[float], colour: str, filled: bool, radius: float = 5) -> None:
    painter.setPen(pen("black" if filled else colour, 1.5))
    painter.setBrush(QColor(colour) if filled else faint("black", 160))
    radius /= painter.transform().m11()
    painter.drawEllipse(QPointF(*at), radius, radius)


def paint_cross(painter: QPainter, at: Sequence[float], colour: str) -> None:
    middle, reach = QPointF(*at), 6 / painter.transform().m11()
    painter.setPen(pen(colour, 2))
    for arm in (QPointF(reach, 0), QPointF(0, reach)):
        painter.drawLine(middle - arm, middle + arm)


def paint_number(painter: QPainter, worm: Worm, in_doubt: bool) -> None:
    """On the body, at a place that differs from one neighbour to the next. A doubt adds a mark."""
    mask = worm.mask
    at = (mask.left + mask.right) / 2, (mask.top + mask.bottom) / 2
    if worm.midline is not None:
        at = worm.midline[int(len(worm.midline) * (0.4 + 0.1 * (worm.number % 3)))]
    text = f"{worm.number}{' ?' if in_doubt else ''}"
    box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 6, 16)
    box.moveCenter(painter.transform().map(QPointF(*at)))
    painter.setWorldMatrixEnabled(False)
    painter.fillRect(box, faint("black", 190))
    painter.setPen(QColor(colour_of(worm) if worm.included else "white"))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    painter.setWorldMatrixEnabled(True)


def paint_line(painter: QPainter, points: Sequence[Sequence[float]], radius: float, colour: QColor) -> None:
    painter.setPen(QPen(colour, 2 * radius, *_ROUND) if radius else pen(colour, 2))
    painter.drawPolyline(polygon([(points[0][0] + 0.01, points[0][1]), *points]))


def paint_sketch(painter: QPainter, sketch: Sketch, colour: str) -> None:
    if sketch.worm:
        paint_outline(painter, sketch.worm.mask, pen("white", 1.5, Qt.PenStyle.DashLine), faint("white", 50))
    if sketch.line:
        paint_line(painter, sketch.line, sketch.radius, faint(colour, 170 if sketch.radius else 255))
    for handle in sketch.handles:
        paint_dot(painter, handle, "white", True, 4)
    if sketch.brush_at:
        painter.setPen(pen(colour, 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(*sketch.brush_at), sketch.radius, sketch.radius)


def tinted(planes: dict[str, np.ndarray], alpha: int) -> QImage:
    """Boolean planes by their colours, as one transparent picture."""
    height, width = next(iter(planes.values())).shape
    indices = np.zeros((height, width), np.uint8)
    for index, plane in enumerate(planes.values(), start=1):
        indices[plane] = index
    image = QImage(indices.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0, *(faint(colour, alpha).rgba() for colour in planes)])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def round_length(zoom: float, pixel_size: float | None) -> tuple[float, str]:
    """The bar's length on the screen, and its words."""
    per_screen_pixel = (pixel_size or 1) / zoom
    most = _LONGEST * per_screen_pixel
    power = 10.0 ** math.floor(math.log10(most))
    length = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= most)
    unit = "\u00b5m" if pixel_size else "px"
    words = f"{length / 1000:g} mm" if pixel_size and length >= 1000 else f"{length:g} {unit}"
    return length / per_screen_pixel, words


def paint_scale_bar(painter: QPainter, within: QRectF, zoom: float, pixel_size: float | None) -> None:
    """The painter is in the screen's pixels."""
    length, words = round_length(zoom, pixel_size)
    box = QRectF(within.left() + 6, within.bottom() - 24, length + 20, 18)
    box.setWidth(box.width() + painter.fontMetrics().horizontalAdvance(words))
    painter.fillRect(box, QColor(0, 0, 0, 170))
    painter.fillRect(QRectF(box.left() + 6, box.top() + 7, length, 4), QColor("white"))
    painter.setPen(QColor("white"))
    painter.drawText(
        box.adjusted(0, 0, -6, 0), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, words
    )
