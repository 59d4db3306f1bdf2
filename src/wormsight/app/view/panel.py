"""Columns of controls, whose actions go through the app's state and whose keys the main view looks up."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt, QUrl
from qtpy.QtGui import QDesktopServices
from qtpy.QtWidgets import QAbstractButton, QCheckBox, QComboBox, QLineEdit, QVBoxLayout, QWidget

from wormsight.app.control.current import CurrentImage
from wormsight.app.state import AppState
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.widgets import Button, grid
from wormsight.errors import WormsightError


class Panel(QWidget):
    def __init__(self, app: AppState) -> None:
        super().__init__()
        self.app = app
        self.keys: dict[str, Callable[[], Any]] = {}  # by their names in QKeySequence
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(5)

    @property
    def current(self) -> CurrentImage:
        if self.app.current is None:
            raise WormsightError("No image is open.")
        return self.app.current

    def add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self.column.addWidget(widget)
            self.keys |= widget.keys if isinstance(widget, Panel) else {}

    def key(self, key: str, action: Callable[[], Any]) -> None:
        self.keys[key] = lambda: self.app.act(action)

    def button(self, text: str, action: Callable[[], Any], key: str = "", tip: str = "") -> Button:
        return self._wired(Button(text, key), action, key, tip)

    def primary(self, text: str, action: Callable[[], Any], key: str = "") -> Button:
        button = self.button(text, action, key)
        button.setObjectName("primary")
        return button

    def check(self, text: str, action: Callable[[bool], Any], key: str = "", tip: str = "") -> QCheckBox:
        box = QCheckBox(text.replace("&", "&&") + (f" ({key})" if key else ""))
        box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return self._wired(box, lambda: action(box.isChecked()), key, tip)

    def undo_redo(self, undo: Callable[[], Any], redo: Callable[[], Any]) -> QWidget:
        return grid(2, [self.button("Undo", undo, "Ctrl+Z"), self.button("Redo", redo, "Ctrl+Y")])

    def _wired(self, button: QAbstractButton, action: Callable[[], Any], key: str, tip: str) -> Any:
        button.clicked.connect(lambda: self.app.act(action))
        button.setToolTip(tip)
        if key:
            self.keys[key] = button.click
        return button


class Step(Panel):
    """The panel at the right, and what fills the middle of the window while it is chosen."""

    page: QWidget | None = None
    tab = ""  # where it is a second view of another step
    shows_image = False  # it may change while the step is shown
    shows_list = False

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay.app)
        self.overlay = overlay

    def take(self, paths: Sequence[Path]) -> None:
        """Files of its kind were dropped on the window."""

    def enter(self) -> None:
        """It has just been chosen."""

    def leave(self) -> None:
        """Another is about to be."""

    def refresh(self) -> None:
        """Anything may have changed."""


def show_outside(path: Path) -> None:
    """In the browser or the file manager."""
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
        raise WormsightError(f"No program would open it. It is here: {path}")


class Fold(Panel):
    """A heading that shows or hides what is under it."""

    def __init__(self, app: AppState, title: str, *widgets: QWidget) -> None:
        super().__init__(app)
        self._title, self.body = title, Panel(app)
        self.heading = self.button("", lambda: self.set_open(self.body.isHidden()))
        self.heading.setStyleSheet(
            "text-align: left; font-weight: bold; background: transparent; padding: 5px 0"
        )
        self.body.add(*widgets)
        self.add(self.heading, self.body)
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self.heading.setText(self._title + ("  \u25be" if is_open else "  \u25b8"))


class Rows(Panel):
    """Widgets that are replaced all at once."""

    def set_rows(self, widgets: Sequence[QWidget]) -> None:
        while (item := self.column.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        self.add(*widgets)
        self.setVisible(bool(widgets))


class RememberedFields:
    """Fields of the same name share their value, in whichever step they are."""

    def __init__(self, app: AppState, changed: Callable[[], None], **fields: QComboBox | QLineEdit) -> None:
        self._app, self._changed, self._fields = app, changed, fields
        for name, field in fields.items():
            signal = field.activated if isinstance(field, QComboBox) else field.editingFinished
            signal.connect(partial(lambda name, *_: app.act(self.save, name), name))

    @property
    def values(self) -> dict[str, str]:
        return {n: f.currentText() if isinstance(f, QComboBox) else f.text() for n, f in self._fields.items()}

    def recall(self) -> None:
        for name, text in self._app.project.preferences.choices.items():
            field = self._fields.get(name)
            if isinstance(field, QComboBox):
                field.setCurrentText(text)
            elif field:
                field.setText(text)

    def save(self, *names: str) -> None:
        project = self._app.project
        project.remember(choices=project.preferences.choices | {name: self.values[name] for name in names})
        self._changed()
