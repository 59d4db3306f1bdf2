"""Small widgets and layouts. None but a text field takes the keyboard, so that the keys always work."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from qtpy.QtCore import QAbstractTableModel, QRect, QSize, Qt
from qtpy.QtGui import QColor, QImage, QKeySequence, QPainter, QPaintEvent
from qtpy.QtWidgets import (
    QComboBox,
    QFormLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from wormsight.app.view import theme
from wormsight.errors import WormsightError

_KEY_NAMES = {"Return": "Enter", "Left": "\u2190", "Right": "\u2192", "-": "\u2212"}


class Button(QPushButton):
    """Shows its key at the right."""

    def __init__(self, text: str, key: str = "") -> None:
        super().__init__(text)
        self._key = _KEY_NAMES.get(key) or QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
        self.setProperty("keyed", bool(key))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self._key_width() + 4 if self._key else 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._key:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            box = QRect(self.width() - self._key_width() - 5, self.height() // 2 - 8, self._key_width(), 17)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(0, 0, 0, 90))
            painter.drawRoundedRect(box, 3, 3)
            font = painter.font()
            font.setPixelSize(11)
            font.setBold(False)
            painter.setFont(font)
            painter.setPen(QColor(theme.TEXT if self.isEnabled() else theme.LINE))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self._key)

    def _key_width(self) -> int:
        return max(17, round(0.8 * self.fontMetrics().horizontalAdvance(self._key)) + 8)


class PlainTable(QTableView):
    def __init__(self, model: QAbstractTableModel) -> None:
        super().__init__()
        self.setModel(model)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        self.setAutoScroll(False)
        self.verticalHeader().setDefaultSectionSize(24)


class Card(QFrame):
    def __init__(self, title: str, text: str = "", button: QWidget | None = None) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title, self.text, cells = label(title, "strong"), label(text, "quiet"), QGridLayout(self)
        cells.setContentsMargins(12, 8, 12, 8)
        cells.setVerticalSpacing(2)
        cells.addWidget(self.title, 0, 0)
        cells.addWidget(self.text, 1, 0)
        if button:
            button.setFixedWidth(170)
            cells.addWidget(button, 0, 1, 2, 1)


class CardPage(QScrollArea):
    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        outer, inner = QHBoxLayout(holder := QWidget()), QVBoxLayout(page := QWidget())
        page.setMaximumWidth(900)
        outer.addWidget(page)
        for widget in widgets:
            inner.addWidget(widget)
        inner.addStretch()
        self.setWidget(holder)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)


class Picture(QWidget):
    """An array of blue, green and red, as large as fits."""

    def __init__(self) -> None:
        super().__init__()
        self._image = QImage()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_pixels(self, pixels: np.ndarray) -> None:
        pixels = np.ascontiguousarray(pixels)
        height, width, _ = pixels.shape
        self._image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_BGR888).copy()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image.isNull():
            return
        smooth = Qt.TransformationMode.SmoothTransformation
        scaled = self._image.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio, smooth)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, scaled)


def label(text: str = "", style: str = "", wrap: bool = True) -> QLabel:
    """Plain text, whatever a file or a condition is called."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    widget.setMinimumWidth(int(wrap))  # or a long file name would widen the panel
    return widget


def notice(text: str = "") -> QLabel:
    """In the middle of a page that has nothing else to show."""
    widget = label(text, "notice")
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setMargin(80)
    return widget


def text_field(placeholder: str = "") -> QLineEdit:
    field = QLineEdit()
    field.setPlaceholderText(placeholder)
    return field


def number_in(field: QLineEdit, name: str) -> float | None:
    """None if it is empty. A decimal comma will do, but not where it could mark thousands."""
    text = field.text().strip()
    whole, comma, decimals = text.partition(",")
    if comma and len(decimals) == 3 and whole.strip("0"):
        raise WormsightError(
            f"{name}: {text} could be read in two ways. Write {whole}{decimals} or {whole}.{decimals}."
        )
    try:
        number = float(text.replace(",", ".")) if text else None
    except ValueError:
        number = math.nan
    if number is not None and not math.isfinite(number):
        raise WormsightError(f"{name} must be a number, not {text!r}.")
    return number


def choice(options: Iterable[tuple[str, object]] = ()) -> QComboBox:
    box = QComboBox()
    box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    set_choices(box, options)
    return box


def set_choices(box: QComboBox, options: Iterable[tuple[str, object]], chosen: str = "") -> None:
    """What was chosen stays so, if it is still there."""
    chosen = chosen or box.currentText()
    box.clear()
    for text, value in options:
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findText(chosen), 0))


def slider(low: int, high: int, value: int) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(low, high)
    widget.setValue(value)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget


def row(*widgets: QWidget) -> QWidget:
    holder, layout = _holder(QHBoxLayout)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


def column(shares: dict[QWidget, int]) -> QWidget:
    """Widgets by their shares of the spare height."""
    holder, layout = _holder(QVBoxLayout, margin=6)
    for widget, share in shares.items():
        layout.addWidget(widget, share)
    return holder


def grid(columns: int, widgets: Sequence[QWidget]) -> QWidget:
    holder, layout = _holder(QGridLayout)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, *divmod(index, columns))
        layout.setColumnStretch(index % columns, 1)
    return holder


def form(rows: dict[str, QWidget]) -> QWidget:
    holder, layout = _holder(QFormLayout)
    layout.setHorizontalSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, widget in rows.items():
        layout.addRow(name, widget)
    return holder


def _holder[Layout: QLayout](kind: type[Layout], margin: int = 0) -> tuple[QWidget, Layout]:
    layout = kind(holder := QWidget())
    layout.setContentsMargins(*[margin] * 4)
    layout.setSpacing(4)
    return holder, layout
