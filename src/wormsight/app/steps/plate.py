"""A plate of wells to paint on or, where the names give no wells, a list of the images."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from html import escape
from itertools import cycle
from typing import Any

from qtpy.QtCore import QAbstractTableModel, QModelIndex, Qt
from qtpy.QtGui import QColor, QMouseEvent
from qtpy.QtWidgets import QHeaderView, QTableView

from wormsight.app.view import theme
from wormsight.experiment.groups import Group, group_key
from wormsight.experiment.layout.layout import Entry
from wormsight.images.place import ROWS, plate_shape, typed_well, well_position

_COLOURS = (*theme.DISTINCT, "#e08a6a", "#b5e48c", "#c8a2ff", "#e6e9ee")
_COLUMNS = ("image", "condition", "dose", "replicate")


def has_wells(entries: Sequence[Entry]) -> bool:
    return all(entry.well and typed_well(entry.well) == entry.well for entry in entries)


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.at: dict[tuple[int, int], list[Entry]] = {}
        self.colours: dict[tuple, str] = {}
        self.shape, self.is_plate = (0, 0), False

    def rowCount(self, parent: Any = None) -> int:
        return self.shape[0]

    def columnCount(self, parent: Any = None) -> int:
        return self.shape[1]

    def entries(self, index: QModelIndex) -> list[Entry]:
        return self.at.get((index.row(), index.column() * self.is_plate), [])

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return str(section + 1) if self.is_plate else _COLUMNS[section].capitalize()
        return ROWS[section] if self.is_plate else str(section + 1)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not (entries := self.entries(index)):
            return None
        entry, lines = entries[0], list(dict.fromkeys(map(_caption, entries)))
        if role == Qt.ItemDataRole.DisplayRole and not self.is_plate:
            return str(getattr(entry, _COLUMNS[index.column()]))
        return {
            Qt.ItemDataRole.DisplayRole: "mixed" if len(lines) > 1 else lines[0] or entry.well,
            Qt.ItemDataRole.ToolTipRole: "<p>"
            + escape("\n".join([entry.image, *lines])).replace("\n", "<br>"),
            Qt.ItemDataRole.BackgroundRole: QColor(
                self.colours.get(group_key(entry.condition, entry.dose), theme.LINE)
            ),
            Qt.ItemDataRole.ForegroundRole: QColor("black" if entry.condition else theme.TEXT),
            Qt.ItemDataRole.TextAlignmentRole: Qt.AlignmentFlag.AlignCenter if self.is_plate else None,
        }.get(Qt.ItemDataRole(role))


class Plate(QTableView):
    """`paint` gets the images under a drag, or under a click on a row's or a column's heading."""

    def __init__(self, paint: Callable[[list[str]], None]) -> None:
        super().__init__()
        self._paint, self.cells = paint, _Cells(self)
        self.setModel(self.cells)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        self.horizontalHeader().setDefaultSectionSize(150)
        self.setStyleSheet("QTableView { font-size: 11px; }")
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setMinimumSectionSize(18)
            header.sectionClicked.connect(self._paint_selection)

    def show_entries(self, entries: Sequence[Entry], groups: Sequence[Group], is_plate: bool) -> None:
        cells, at = self.cells, defaultdict(list)
        for row, entry in enumerate(entries):
            at[well_position(entry.well) if is_plate else (row, 0)].append(entry)
        shape = plate_shape({entry.well for entry in entries}) if is_plate else (len(entries), len(_COLUMNS))
        cells.at = dict(at)
        cells.colours = {group_key(g.condition, g.dose): c for g, c in zip(groups, cycle(_COLOURS))}
        if (shape, is_plate) != (cells.shape, cells.is_plate):
            cells.beginResetModel()
            cells.shape, cells.is_plate = shape, is_plate
            cells.endResetModel()
            stretch, fixed = QHeaderView.ResizeMode.Stretch, QHeaderView.ResizeMode.Fixed
            self.verticalHeader().setSectionResizeMode(stretch if is_plate else fixed)
            self.horizontalHeader().setSectionResizeMode(stretch if is_plate else fixed)
            self.horizontalHeader().setSectionResizeMode(0, stretch)
            self.setTextElideMode(Qt.TextElideMode.ElideRight if is_plate else Qt.TextElideMode.ElideMiddle)
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._paint_selection()

    def _paint_selection(self) -> None:
        images = [entry.image for index in self.selectedIndexes() for entry in self.cells.entries(index)]
        self.clearSelection()
        if images:
            self._paint(images)


def _caption(entry: Entry) -> str:
    return "\n".join(
        filter(None, [entry.condition, str(entry.dose), entry.replicate and f"rep. {entry.replicate}"])
    )
