"""The gallery as a table. A click on a heading sorts by it."""

from collections.abc import Callable
from typing import Any

from qtpy.QtCore import QAbstractTableModel, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QTableView

from wormsight.app.control.gallery import CONDITION, DOUBT, IMAGE, VERDICT, Category, Gallery
from wormsight.app.control.gallery_text import GalleryText
from wormsight.app.view import theme
from wormsight.app.view.worm_grid import Click

_ROLE = Qt.ItemDataRole
_TEXTS = {IMAGE: 170, CONDITION: 120, VERDICT: 170}  # with their widths
_ROW_HEIGHT = 24


class _Cells(QAbstractTableModel):
    def __init__(self, gallery: Gallery, table: GalleryText) -> None:
        super().__init__()
        self._gallery, self._table = gallery, table
        self.headings: list[tuple[str, str]] = []
        self.rows = 0

    def rowCount(self, parent: Any = None) -> int:
        return self.rows

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Any, role: int = _ROLE.DisplayRole) -> Any:
        if role != _ROLE.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        gallery, (order, text) = self._gallery, self.headings[section]
        # The most doubtful of the worms that count are those with the least chance.
        falls = gallery.descending != (order == DOUBT and gallery.category != Category.MISSED)
        return text + (order == gallery.order) * (" \u25be" if falls else " \u25b4")

    def data(self, index: Any, role: int = _ROLE.DisplayRole) -> Any:
        selection = self._gallery.selection
        if index.row() >= len(selection.items):
            return None
        key, column = selection.items[index.row()], self.headings[index.column()][0]
        if role == _ROLE.DisplayRole:
            return self._table.cell(key, column)
        if role == _ROLE.BackgroundRole and key in selection.chosen:
            return QColor(theme.ACCENT)
        if (
            role == _ROLE.ForegroundRole
            and key not in selection.chosen
            and not self._gallery.worm(key).included
        ):
            return QColor(theme.BAD)
        if role == _ROLE.TextAlignmentRole and column not in _TEXTS:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None


class WormTable(QTableView):
    columns = 1  # worms in a row

    def __init__(
        self, gallery: Gallery, table: GalleryText, click: Click, sort: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._gallery, self.cells = gallery, _Cells(gallery, table)
        self.setModel(self.cells)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        self.setAutoScroll(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.pressed.connect(lambda index: click(index.row(), False))
        self.doubleClicked.connect(lambda index: click(index.row(), True))
        self.horizontalHeader().sectionClicked.connect(lambda place: sort(self.cells.headings[place][0]))

    @property
    def per_page(self) -> int:
        return max(self.viewport().height() // _ROW_HEIGHT, 1)

    def set_headings(self, headings: dict[str, str]) -> None:
        if list(headings.items()) != self.cells.headings:
            self.cells.beginResetModel()
            self.cells.headings = list(headings.items())
            self.cells.endResetModel()
            for place, (column, text) in enumerate(headings.items()):
                self.setColumnWidth(
                    place, _TEXTS.get(column, self.fontMetrics().horizontalAdvance(text) + 34)
                )

    def refresh(self) -> None:
        if self.cells.rows != len(self._gallery.selection.items):
            self.cells.beginResetModel()
            self.cells.rows = len(self._gallery.selection.items)
            self.cells.endResetModel()
        self.viewport().update()
        self.horizontalHeader().viewport().update()

    def reveal(self) -> None:
        bar, place = self.verticalScrollBar(), self._gallery.selection.place
        bar.setValue(min(place, max(bar.value(), place + 1 - self.per_page)))

    def turn(self, pages: int) -> None:
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + pages * self.per_page)
