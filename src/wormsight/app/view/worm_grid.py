"""The gallery as rows of pictures. Only the tiles that change or come into view are drawn."""

from collections.abc import Callable
from typing import NamedTuple

from qtpy.QtCore import QPoint, QRect, Qt
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from qtpy.QtWidgets import QAbstractScrollArea

from wormsight.app.control.gallery import Gallery, WormId
from wormsight.app.control.gallery_text import GalleryText
from wormsight.app.control.thumbnails import HEIGHT, WIDTH
from wormsight.app.control.wording import verdict_on
from wormsight.app.view import theme
from wormsight.app.view.painting import faint, pen
from wormsight.app.view.worm_pictures import Shown, WormPictures
from wormsight.results.doubt import DOUBTFUL

Click = Callable[[int, bool], None]  # an index in the list, and whether it was a double click
_WIDTHS = (130, 160, 195, 240, 320, 480)  # the least of a tile, at each size
_GAP, _CAPTION = 3, 18
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class _Tile(NamedTuple):
    picture: Shown | str
    why_left_out: str
    caption: tuple[str, str]
    in_doubt: bool
    is_chosen: bool
    is_current: bool


class WormGrid(QAbstractScrollArea):
    def __init__(self, gallery: Gallery, text: GalleryText, pictures: WormPictures, click: Click) -> None:
        super().__init__()
        self._gallery, self._text, self._pictures, self._click = gallery, text, pictures, click
        self._size, self.notice = 2, ""
        self._tiles: dict[int, _Tile] = {}  # those in view, by their index
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or scrolling repaints it all
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setStyleSheet("QAbstractScrollArea { font-size: 12px }")

    @property
    def columns(self) -> int:
        return max(self.viewport().width() // _WIDTHS[self._size], 1)

    @property
    def per_page(self) -> int:
        return self.columns * max(self.viewport().height() // self._tile_size()[1], 1)

    def zoom(self, step: int) -> None:
        self._size = min(max(self._size + step, 0), len(_WIDTHS) - 1)
        self.refresh()
        self.reveal()
        self.viewport().update()

    def box(self, index: int) -> QRect:
        (row, column), (width, height) = divmod(index, self.columns), self._tile_size()
        return QRect(column * width, row * height - self.verticalScrollBar().value(), width, height)

    def refresh(self) -> None:
        bar, height, view = self.verticalScrollBar(), self._tile_size()[1], self.viewport().height()
        rows = -(-len(self._gallery.selection.items) // self.columns)
        bar.setRange(0, max(rows * height - view, 0))
        bar.setSingleStep(height // 3)
        bar.setPageStep(view)
        keys, shown, before = self._gallery.selection.items, self.in_view(), self._tiles
        self._tiles = {index: self._tile_of(keys[index]) for index in shown}
        for index in before.keys() | self._tiles.keys():
            if before.get(index) != self._tiles.get(index):
                self.viewport().update(self.box(index))
        if not (before and keys):  # the notice
            self.viewport().update()
        if self.isVisible():
            current, ahead = keys[self._gallery.selection.cursor :][:1], shown.stop + 2 * len(shown)
            self._pictures.want([*keys[shown.start : shown.stop], *current, *keys[shown.stop : ahead]])

    def reveal(self) -> None:
        """Scroll no further than it takes to show the cursor."""
        box, bar = self.box(self._gallery.selection.cursor), self.verticalScrollBar()
        bar.setValue(bar.value() + min(box.top(), max(box.bottom() + 1 - self.viewport().height(), 0)))

    def turn(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * self.per_page // self.columns * self._tile_size()[1])

    def in_view(self) -> range:
        top, height = self.verticalScrollBar().value(), self._tile_size()[1]
        end = ((top + self.viewport().height()) // height + 1) * self.columns
        return range(top // height * self.columns, min(end, len(self._gallery.selection.items)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().scroll(dx, dy)
        self.refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press(event.position().toPoint(), False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._press(event.position().toPoint(), True)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.BACKGROUND))
            if not self._tiles:
                painter.setPen(QColor(theme.QUIET))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.notice)
            for index, tile in self._tiles.items():
                if event.region().intersects(box := self.box(index)):
                    self._paint_tile(painter, box, tile)

    def _tile_of(self, key: WormId) -> _Tile:
        gallery, worm = self._gallery, self._gallery.worm(key)
        return _Tile(
            self._pictures.shown(key), "" if worm.included else verdict_on(worm), self._text.caption(key),
            gallery.doubt(key) >= DOUBTFUL, key in gallery.selection.chosen, key == gallery.selection.current,
        )  # fmt: skip

    def _paint_tile(self, painter: QPainter, box: QRect, tile: _Tile) -> None:
        metrics, (whose, value) = painter.fontMetrics(), tile.caption
        if tile.is_chosen:
            painter.fillRect(box, QColor(theme.ACCENT))
        picture = box.adjusted(_GAP, _GAP, -_GAP, -_GAP - _CAPTION)
        self._pictures.paint(painter, picture, tile.picture)
        if tile.why_left_out:
            words = metrics.elidedText(tile.why_left_out, Qt.TextElideMode.ElideRight, picture.width() - 8)
            band = QRect(picture.left(), picture.top(), metrics.horizontalAdvance(words) + 8, 17)
            painter.fillRect(band, faint("#8f1d1d", 225))
            painter.setPen(QColor("white"))
            painter.drawText(band, Qt.AlignmentFlag.AlignCenter, words)
        value = f"? {value}" if tile.in_doubt else value
        line = QRect(picture.left() + 2, picture.bottom() + 2, picture.width() - 4, _CAPTION)
        painter.setPen(QColor(theme.DOUBT if tile.in_doubt else theme.TEXT))
        painter.drawText(line, _MIDDLE | Qt.AlignmentFlag.AlignRight, value)
        room = line.width() - metrics.horizontalAdvance(value) - 8
        painter.setPen(QColor(theme.TEXT if tile.is_chosen else theme.QUIET))
        painter.drawText(line, _MIDDLE, metrics.elidedText(whose, Qt.TextElideMode.ElideMiddle, room))
        if tile.is_current:
            painter.setPen(pen("white", 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(0, 0, -1, -1))

    def _tile_size(self) -> tuple[int, int]:
        width = max(self.viewport().width() // self.columns, 4 * _GAP)
        return width, (width - 2 * _GAP) * HEIGHT // WIDTH + 2 * _GAP + _CAPTION

    def _press(self, at: QPoint, is_double: bool) -> None:
        for index in self.in_view():
            if self.box(index).contains(at):
                self._click(index, is_double)
