"""The gallery as rows of pictures. Only the rows in view cost any time."""

from collections.abc import Callable

from qtpy.QtCore import QPoint, QRect, Qt
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from qtpy.QtWidgets import QAbstractScrollArea

from wormsight.app.control.gallery import Gallery, WormId
from wormsight.app.control.gallery_text import GalleryText
from wormsight.app.control.thumbnails import HEIGHT, WIDTH
from wormsight.app.control.wording import verdict_on
from wormsight.app.view import theme
from wormsight.app.view.painting import faint, pen
from wormsight.app.view.worm_pictures import WormPictures
from wormsight.results.doubt import DOUBTFUL

Click = Callable[[int, bool], None]  # a place in the list, and whether it was a double click
_WIDTHS = (130, 160, 195, 240, 320, 480)  # the least of a tile, at each size
_GAP, _CAPTION = 3, 18
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class WormGrid(QAbstractScrollArea):
    def __init__(self, gallery: Gallery, table: GalleryText, pictures: WormPictures, click: Click) -> None:
        super().__init__()
        self._gallery, self._table, self._pictures, self._click = gallery, table, pictures, click
        self._size, self.notice = 2, ""
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setStyleSheet("QAbstractScrollArea { font-size: 12px }")

    @property
    def columns(self) -> int:
        return max(self.viewport().width() // _WIDTHS[self._size], 1)

    @property
    def per_page(self) -> int:
        return self.columns * max(self.viewport().height() // self._tile()[1], 1)

    def zoom(self, step: int) -> None:
        self._size = min(max(self._size + step, 0), len(_WIDTHS) - 1)
        self.refresh()
        self.reveal()

    def box(self, place: int) -> QRect:
        (row, column), (width, height) = divmod(place, self.columns), self._tile()
        return QRect(column * width, row * height - self.verticalScrollBar().value(), width, height)

    def refresh(self) -> None:
        bar, height, view = self.verticalScrollBar(), self._tile()[1], self.viewport().height()
        rows = -(-len(self._gallery.selection.items) // self.columns)
        bar.setRange(0, max(rows * height - view, 0))
        bar.setSingleStep(height // 3)
        bar.setPageStep(view)
        self.viewport().update()

    def reveal(self) -> None:
        """Scroll no further than it takes to show the cursor."""
        box, bar = self.box(self._gallery.selection.place), self.verticalScrollBar()
        bar.setValue(bar.value() + min(box.top(), max(box.bottom() + 1 - self.viewport().height(), 0)))

    def turn(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * self.per_page // self.columns * self._tile()[1])

    def in_view(self) -> range:
        top, height = self.verticalScrollBar().value(), self._tile()[1]
        end = ((top + self.viewport().height()) // height + 1) * self.columns
        return range(top // height * self.columns, min(end, len(self._gallery.selection.items)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press(event.position().toPoint(), False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._press(event.position().toPoint(), True)

    def paintEvent(self, event: QPaintEvent) -> None:
        keys, places = self._gallery.selection.items, self.in_view()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.BACKGROUND))
            if not keys:
                painter.setPen(QColor(theme.QUIET))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.notice)
            for place in places:
                self._paint_tile(painter, self.box(place), keys[place])
        current = keys[self._gallery.selection.place :][:1]
        self._pictures.want(
            [*keys[places.start : places.stop], *current, *keys[places.stop :][: 2 * len(places)]]
        )

    def _paint_tile(self, painter: QPainter, tile: QRect, key: WormId) -> None:
        gallery, metrics = self._gallery, painter.fontMetrics()
        is_chosen, worm = key in gallery.selection.chosen, gallery.worm(key)
        if is_chosen:
            painter.fillRect(tile, QColor(theme.ACCENT))
        picture = tile.adjusted(_GAP, _GAP, -_GAP, -_GAP - _CAPTION)
        self._pictures.paint(painter, picture, key)
        if not worm.included:
            words = metrics.elidedText(verdict_on(worm), Qt.TextElideMode.ElideRight, picture.width() - 8)
            band = QRect(picture.left(), picture.top(), metrics.horizontalAdvance(words) + 8, 17)
            painter.fillRect(band, faint("#8f1d1d", 225))
            painter.setPen(QColor("white"))
            painter.drawText(band, Qt.AlignmentFlag.AlignCenter, words)
        whose, value = self._table.caption(key)
        in_doubt = gallery.doubt(key) >= DOUBTFUL
        value = f"? {value}" if in_doubt else value
        line = QRect(picture.left() + 2, picture.bottom() + 2, picture.width() - 4, _CAPTION)
        painter.setPen(QColor(theme.DOUBT if in_doubt else theme.TEXT))
        painter.drawText(line, _MIDDLE | Qt.AlignmentFlag.AlignRight, value)
        room = line.width() - metrics.horizontalAdvance(value) - 8
        painter.setPen(QColor(theme.TEXT if is_chosen else theme.QUIET))
        painter.drawText(line, _MIDDLE, metrics.elidedText(whose, Qt.TextElideMode.ElideMiddle, room))
        if key == gallery.selection.current:
            painter.setPen(pen("white", 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(tile.adjusted(0, 0, -1, -1))

    def _tile(self) -> tuple[int, int]:
        width = max(self.viewport().width() // self.columns, 4 * _GAP)
        return width, (width - 2 * _GAP) * HEIGHT // WIDTH + 2 * _GAP + _CAPTION

    def _press(self, at: QPoint, is_double: bool) -> None:
        for place in self.in_view():
            if self.box(place).contains(at):
                self._click(place, is_double)
