"""The images, most doubtful first. Only the rows in view cost any time."""

from html import escape
from typing import Any

from qtpy.QtCore import QAbstractTableModel, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QHeaderView, QTableView

from wormsight.app.hub import Hub
from wormsight.app.view import theme
from wormsight.app.view.boxes import grid
from wormsight.app.view.locate import Locate
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label
from wormsight.wording import counted

_COLOURS = {"reviewed": theme.GOOD, "doubtful": theme.DOUBT, "no count": theme.BAD, "problem": theme.BAD}


class _Rows(QAbstractTableModel):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self._hub = hub
        self.names: list[str] = []

    def rowCount(self, parent: Any = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Any = None) -> int:
        return 2

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        queue, name = self._hub.queue, self.names[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return queue.state(name) if index.column() else queue.label(name)
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{escape(queue.label(name, whole=True))}</p>"
        if role == Qt.ItemDataRole.ForegroundRole and index.column():
            return QColor(_COLOURS.get(queue.state(name), theme.QUIET))
        return None


class ImageList(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.rows, self.table = _Rows(hub), QTableView()
        table = self.table
        table.setModel(self.rows)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.setWordWrap(False)
        table.setShowGrid(False)
        table.setAutoScroll(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(24)
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setColumnWidth(1, 72)
        table.clicked.connect(lambda index: hub.act(hub.show, self.rows.names[index.row()]))
        self.count = label(style="heading")
        self.blind = self.check(
            "Hide file names", self._set_blind, tip="Review without knowing the conditions"
        )
        self.go_on = self.primary("", hub.segment)
        turning = [
            self.button("Back", lambda: self._turn(-1), "Left"),
            self.button("Next", lambda: self._turn(1), "Right"),
        ]
        self.add(
            self.count,
            label("Most doubtful first", "quiet"),
            table,
            Locate(hub),
            self.go_on,
            grid(2, turning),
            self.blind,
        )
        self.keys |= {"PgUp": self.keys["Left"], "PgDown": self.keys["Right"]}
        self.column.setContentsMargins(8, 0, 0, 4)
        self._current = self._tried = ""
        self._waiting = 0
        hub.listed.connect(self._relist)
        hub.changed.connect(self._refresh)

    def _relist(self) -> None:
        names, waiting = self.hub.queue.names, self.hub.queue.waiting
        if len(names) != len(self.rows.names):
            self.rows.beginResetModel()
            self.rows.names = names
            self.rows.endResetModel()
        self.rows.names, self._waiting = names, waiting
        self.go_on.setText(f"Find worms in {counted(waiting, 'image')}")
        self.blind.setChecked(self.hub.project.memo.blind)

    def _refresh(self) -> None:
        hub = self.hub
        if not hub.is_open:
            return
        self.count.setText(f"{hub.queue.reviewed:,} of {len(self.rows.names):,} reviewed")
        self.go_on.setVisible(bool(self._waiting) and not hub.tasks.busy("segment"))
        if hub.desk and (name := hub.desk.editor.name) in self.rows.names:
            self.table.selectRow(place := self.rows.names.index(name))
            if name != self._current:
                self.table.scrollTo(self.rows.index(place, 0))
            self._current = name
        self.table.viewport().update()

    def _turn(self, step: int) -> None:
        """An image that cannot be read is stepped over at the next press."""
        hub = self.hub
        self._tried = hub.queue.beside(self._tried or self._current, step)
        hub.show(self._tried)
        self._tried = ""

    def _set_blind(self, blind: bool) -> None:
        self.hub.project.remember(blind=blind)
        self.hub.relist()
