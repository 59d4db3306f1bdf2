"""A column of controls whose actions go through the hub, and whose keys the workbench looks up."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt, QUrl
from qtpy.QtGui import QDesktopServices
from qtpy.QtWidgets import QAbstractButton, QCheckBox, QVBoxLayout, QWidget

from wormsight.app.control.desk import Desk
from wormsight.app.hub import Hub
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.widgets import Button
from wormsight.errors import WormsightError


class Panel(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self.hub = hub
        self.keys: dict[str, Callable[[], Any]] = {}  # by their names in QKeySequence
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(5)

    @property
    def desk(self) -> Desk:
        if self.hub.desk is None:
            raise WormsightError("No image is open.")
        return self.hub.desk

    def add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self.column.addWidget(widget)
            self.keys |= widget.keys if isinstance(widget, Panel) else {}

    def key(self, key: str, action: Callable[[], Any]) -> None:
        self.keys[key] = lambda: self.hub.act(action)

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

    def _wired(self, button: QAbstractButton, action: Callable[[], Any], key: str, tip: str) -> Any:
        button.clicked.connect(lambda: self.hub.act(action))
        button.setToolTip(tip)
        if key:
            self.keys[key] = button.click
        return button


class Step(Panel):
    """The panel at the right, and what fills the middle of the window while it is chosen."""

    stage: QWidget | None = None
    tab = ""  # where it is a second view of another step
    shows_image = False
    shows_list = False

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay.hub)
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
