"""The images, most doubtful first. Only the rows in view cost any time."""

from html import escape
from pathlib import Path
from typing import Any

from qtpy.QtCore import QAbstractTableModel, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QFileDialog, QHeaderView, QTableView

from wormsight.app.control.project import Project
from wormsight.app.state import AppState
from wormsight.app.view import theme
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import PlainTable, grid, label
from wormsight.errors import WormsightError
from wormsight.results.moved_images import Relocation, relocate
from wormsight.wording import counted

_COLOURS = {"reviewed": theme.GOOD, "doubtful": theme.DOUBT, "no count": theme.BAD, "problem": theme.BAD}


class _Rows(QAbstractTableModel):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self._app = app
        self.names: list[str] = []

    def rowCount(self, parent: Any = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Any = None) -> int:
        return 2

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        queue, name = self._app.queue, self.names[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return queue.state(name) if index.column() else queue.label(name)
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{escape(queue.label(name, whole=True))}</p>"
        if role == Qt.ItemDataRole.ForegroundRole and index.column():
            return QColor(_COLOURS.get(queue.state(name), theme.QUIET))
        return None


class ImageList(Panel):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.rows = _Rows(app)
        self.table = table = PlainTable(self.rows)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setShowGrid(False)
        table.verticalHeader().hide()
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setColumnWidth(1, 72)
        table.clicked.connect(lambda index: app.act(app.show, self.rows.names[index.row()]))
        self.count = label(style="heading")
        self.blind = self.check(
            "Hide file names", self._set_blind, tip="Review without knowing the conditions"
        )
        self.go_on = self.primary("", app.segment)
        turning = [
            self.button("Back", lambda: self._turn(-1), "Left"),
            self.button("Next", lambda: self._turn(1), "Right"),
        ]
        self.add(
            self.count,
            label("Most doubtful first", "quiet"),
            table,
            Locate(app),
            self.go_on,
            grid(2, turning),
            self.blind,
        )
        self.keys |= {"PgUp": self.keys["Left"], "PgDown": self.keys["Right"]}
        self.column.setContentsMargins(8, 0, 0, 4)
        self._current = self._tried = ""
        self._waiting, self._shown = 0, list[tuple[str, str]]()
        app.listed.connect(self._relist)
        app.changed.connect(self._refresh)

    def _relist(self) -> None:
        names, waiting = self.app.queue.names, self.app.queue.waiting
        if len(names) != len(self.rows.names):
            self.rows.beginResetModel()
            self.rows.names = names
            self.rows.endResetModel()
        self.rows.names, self._waiting = names, waiting
        self.go_on.setText(f"Find worms in {counted(waiting, 'image')}")
        self.blind.setChecked(self.app.project.preferences.blind)

    def _refresh(self) -> None:
        app = self.app
        if not app.is_open:
            return
        self.count.setText(f"{app.queue.reviewed:,} of {len(self.rows.names):,} reviewed")
        self.go_on.setVisible(bool(self._waiting) and not app.tasks.busy("segment"))
        if app.current and (name := app.current.name) in self.rows.names:
            self.table.selectRow(row := self.rows.names.index(name))
            if name != self._current:
                self.table.scrollTo(self.rows.index(row, 0))
            self._current = name
        else:
            self.table.clearSelection()
        top = max(self.table.rowAt(0), 0)
        in_view = self.rows.names[
            top : top + self.table.height() // self.table.verticalHeader().defaultSectionSize() + 2
        ]
        if self._shown != (shown := [(app.queue.label(name), app.queue.state(name)) for name in in_view]):
            self._shown = shown
            self.table.viewport().update()

    def _turn(self, step: int) -> None:
        """An image that cannot be read is stepped over at the next press."""
        app = self.app
        self._tried = app.queue.beside(self._tried or self._current, step)
        app.show(self._tried)
        self._tried = ""

    def _set_blind(self, blind: bool) -> None:
        self.app.project.remember(blind=blind)
        self.app.relist()


class Locate(Panel):
    """It shows itself once an image could not be opened."""

    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.add(self.primary("Locate images\u2026", self._choose))
        self.hide()
        app.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.setVisible(self.app.is_open and bool(self.app.queue.unreadable))

    def _choose(self) -> None:
        self.app.require_idle()
        folder = self.app.project.folder
        if chosen := QFileDialog.getExistingDirectory(
            self, "Where are the images now?", str(folder.path.parent)
        ):
            self.app.tasks.start(
                "locate", lambda task: relocate(folder, Path(chosen), task.progress), self._reopen, "Looking"
            )

    def _reopen(self, outcome: Relocation) -> None:
        if not outcome.moves:
            raise WormsightError(
                "None of the missing images is in that folder, under its name and with its pixels."
                if outcome.lost
                else "No image is missing from its place."
            )
        project = self.app.project
        project.remember(inputs=tuple(map(outcome.follow, project.preferences.inputs)))
        lost = f" {len(outcome.lost):,} still missing." * bool(outcome.lost)

        def reopened() -> Project:
            again = Project.reopen(project.folder.path)
            again.notes.insert(0, f"Found {counted(len(outcome.moves), 'image')}.{lost}")
            return again

        self.app.open(project.folder.path, reopened)
