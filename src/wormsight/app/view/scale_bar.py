"""A bar of a round length in a picture's corner."""

import math

from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QColor, QPainter

_LONGEST = 110  # on the screen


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
