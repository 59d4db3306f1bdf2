"""The gallery as a table. A click on a heading sorts by it."""

from collections.abc import Callable
from textwrap import fill
from typing import Any

from qtpy.QtCore import QAbstractTableModel, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QTableView

from wormsight.app.control.gallery import CONDITION, DOUBT, IMAGE, VERDICT, Category, Gallery
from wormsight.app.control.gallery_text import GalleryText
from wormsight.app.view import theme
from wormsight.app.view.widgets import PlainTable
from wormsight.app.view.worm_grid import Click

_ROLE = Qt.ItemDataRole
_TEXTS = {CONDITION: 120, VERDICT: 150}  # with their widths


class _Cells(QAbstractTableModel):
    def __init__(self, gallery: Gallery, text: GalleryText) -> None:
        super().__init__()
        self._gallery, self._text = gallery, text
        self.headings: list[tuple[str, str]] = []
        self.rows = 0

    def rowCount(self, parent: Any = None) -> int:
        return self.rows

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Any, role: int = _ROLE.DisplayRole) -> Any:
        gallery = self._gallery
        if role != _ROLE.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:  # it stays in view beside the furthest column
            keys = gallery.selection.items
            return self._text.cell(keys[section], IMAGE) if section < len(keys) else None
        order, text = self.headings[section]
        # The most doubtful of the worms that count are those with the lowest probability.
        falls = gallery.descending != (order == DOUBT and gallery.category != Category.MISSED)
        return text + (order == gallery.order) * (" \u25be" if falls else " \u25b4")

    def data(self, index: Any, role: int = _ROLE.DisplayRole) -> Any:
        selection = self._gallery.selection
        if index.row() >= len(selection.items):
            return None
        key, column = selection.items[index.row()], self.headings[index.column()][0]
        if role == _ROLE.DisplayRole:
            return self._text.cell(key, column)
        if role == _ROLE.BackgroundRole and key in selection.chosen:
            return QColor(theme.ACCENT)
        if role == _ROLE.ForegroundRole and not (key in selection.chosen or self._gallery.worm(key).included):
            return QColor(theme.BAD)
        if role == _ROLE.TextAlignmentRole and column not in _TEXTS:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None


class WormTable(PlainTable):
    columns = 1  # worms in a row

    def __init__(
        self, gallery: Gallery, text: GalleryText, click: Click, sort: Callable[[str], None]
    ) -> None:
        super().__init__(cells := _Cells(gallery, text))
        self._gallery, self.cells, self._shown = gallery, cells, dict[int, object]()
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setFixedWidth(160)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.pressed.connect(lambda index: click(index.row(), False))
        self.doubleClicked.connect(lambda index: click(index.row(), True))
        self.horizontalHeader().sectionClicked.connect(lambda number: sort(self.cells.headings[number][0]))

    @property
    def per_page(self) -> int:
        return max(self.viewport().height() // self.verticalHeader().defaultSectionSize(), 1)

    def set_headings(self, headings: dict[str, str]) -> None:
        columns = [(order, fill(text, 15)) for order, text in headings.items() if order != IMAGE]
        if columns != self.cells.headings:
            self.cells.beginResetModel()
            self.cells.headings = columns
            self.cells.endResetModel()
            for number, (order, text) in enumerate(columns):
                self.setColumnWidth(number, _TEXTS.get(order, self.fontMetrics().size(0, text).width() + 32))

    def refresh(self) -> None:
        if self.cells.rows != len(self._gallery.selection.items):
            self.cells.beginResetModel()
            self.cells.rows = len(self._gallery.selection.items)
            self.cells.endResetModel()
        gallery, top, before = self._gallery, self.verticalScrollBar().value(), self._shown
        self._shown = {
            row: (key, key in gallery.selection.chosen, gallery.images[key[0]], gallery.measured.get(key[0]))
            for row, key in enumerate(gallery.selection.items[top : top + self.per_page + 2], top)
        }
        for row in (row for row, shown in self._shown.items() if shown != before.get(row)):
            self.viewport().update(0, self.rowViewportPosition(row), self.width(), self.rowHeight(row))
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.viewport().update()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.refresh()

    def reveal(self) -> None:
        bar, number = self.verticalScrollBar(), self._gallery.selection.cursor
        bar.setValue(min(number, max(bar.value(), number + 1 - self.per_page)))

    def turn(self, pages: int) -> None:
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + pages * self.per_page)
