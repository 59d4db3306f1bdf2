"""The whole tool around a napari canvas: the steps, the image list, one panel, and the keys."""

from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name

from napari.components import ViewerModel
from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from qtpy.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from wormsight.app.control.project import CHECKPOINTS
from wormsight.app.state import AppState
from wormsight.app.view import theme
from wormsight.app.view.canvas import Canvas
from wormsight.app.view.contrast_bar import ContrastBar
from wormsight.app.view.dialogs import HelpButton, show_manual
from wormsight.app.view.image_list import ImageList
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.app.view.pointer import Pointer
from wormsight.app.view.status import Status
from wormsight.app.view.view_bar import ViewBar
from wormsight.app.view.widgets import Button

# Each is imported and built when it is first chosen, so that the window opens sooner.
STEPS = {
    "Open": "start:OpenStep",
    "Review": "review:ReviewStep",
    "Gallery": "gallery:GalleryStep",
    "Conditions": "conditions:ConditionsStep",
    "Results": "results:ResultsStep",
    "Lipids": "lipids:LipidsStep",
    "Export": "export:ExportStep",
    "Teach": "teach:TeachStep",
    "Scribble": "scribble:ScribbleStep",
    "Settings": "settings:SettingsStep",
}
_TAKEN_BY = {  # dropped files that are no images
    **dict.fromkeys((".xlsx", ".csv", ".tsv", ".txt"), "Conditions"),
    **dict.fromkeys((".model", *CHECKPOINTS), "Settings"),
}
_NUMBERED = ("Open", "Review", "Conditions", "Results", "Export")
_PANEL_WIDTH, _LIST_WIDTH = 356, 236
_SAME_KEYS = {"Enter": "Return", "=": "+", "Ctrl+Shift+Z": "Ctrl+Y"}
_MOVES = {"Left", "Right", "Up", "Down", "PgUp", "PgDown", "Home", "End"}


class MainView(QWidget):
    """`picture` is the widget that holds the canvas, unless napari's own window does."""

    def __init__(self, viewer: ViewerModel, surface: QWidget, picture: QWidget | None = None) -> None:
        super().__init__()
        self.app = app = AppState(self)
        self.canvas = Canvas(viewer, surface)
        self.overlay = Overlay(app, self.canvas)
        Pointer(self.overlay, self)
        self.view_bar, self.images, self.status = ViewBar(self.overlay), ImageList(app), Status(app)
        self.steps: dict[str, Step] = {}
        self.step: Step | None = None
        self.contrast, self.help = ContrastBar(self.overlay, self.canvas.own.get), HelpButton()
        self.tabs = {name: self._tab(name) for name in STEPS if name != "Gallery"}
        self.keys: dict[str, Callable[[], object]] = {  # these work in every step, and in a text field
            **{f"Ctrl+{number}": self.tabs[name].click for number, name in enumerate(_NUMBERED, start=1)},
            "Ctrl+T": self.tabs["Teach"].click,
            "Ctrl+O": lambda: self.steps["Open"].keys["Ctrl+O"](),
            "F1": lambda: show_manual(self),
        }
        self._lay_out(picture)
        self.setStyleSheet(theme.STYLE)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(True)
        app.opened.connect(self._on_opened)
        app.changed.connect(self._refresh)
        app.changed.connect(self.contrast.refresh)
        self.contrast.channel.activated.connect(self._show_adjusted)
        app.step_wanted.connect(self.go)
        self._on_opened()

    def open(self, paths: Sequence[Path]) -> None:
        is_one_file = len(paths) == 1 and paths[0].is_file()
        name = _TAKEN_BY.get(paths[0].suffix.lower(), "Open") if is_one_file else "Open"
        if name == "Open" or self.app.is_open:
            self.app.act(self.go(name).take, paths)
        else:
            self.app.say(f"Open your images first, and then drop {paths[0].name} here.", problem=True)

    def go(self, name: str) -> Step:
        if name not in self.steps:
            self.steps[name] = self._built(name)
        if self.step:
            self.step.leave()
        self.step = step = self.steps[name]
        shown = {w: other is step for other in self.steps.values() for w in (other, other.page) if w}
        shown |= {self._picture: step.shows_image, self.images: step.shows_list}
        for widget in sorted(shown, key=shown.__getitem__):  # hiding first, or the window would grow
            widget.setVisible(shown[widget])
        for other_name, tab in self.tabs.items():
            tab.setChecked(other_name == (step.tab or name))
        self.view_bar.worm_parts.setVisible(name == "Review")
        for widget in (self.view_bar.hint, self.contrast):
            widget.setVisible(step.shows_list)
        self.setFocus()
        self.app.do(step.enter)
        return step

    def event(self, event: QEvent) -> bool:
        """Before Qt gives Tab to the next widget, or napari takes a key for its own."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return super().event(event)
        key, step = name_of(event), self.step
        if key in self.keys:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.keys[key]()
            return True
        if self.focusWidget() is not self or step is None:
            if key in ("Return", "Esc") and event.type() == QEvent.Type.KeyPress:
                self.setFocus()  # a text field is done
                return True
            return super().event(event)
        keys = (self.view_bar.keys if step.shows_image else {}) | (
            self.images.keys if step.shows_list else {}
        )
        action = (keys | step.keys).get(key)
        if action is None:
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not (event.isAutoRepeat() and key == "Return"):
            action()
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _refresh(self) -> None:
        if self.step:
            self.step.refresh()
            self._picture.setVisible(self.step.shows_image)

    def _on_opened(self) -> None:
        """A step's state belongs to one project."""
        self.go("Open")
        for name in [name for name in self.steps if name != "Open"]:
            step = self.steps.pop(name)
            for widget in filter(None, (step, step.page)):
                widget.deleteLater()
        for name, tab in self.tabs.items():
            tab.setEnabled(self.app.is_open or name == "Open")
        if self.app.is_open:
            self.go("Review")

    def _built(self, name: str) -> Step:
        step = resolve_name(f"wormsight.app.steps.{STEPS[name]}")(self.overlay)
        self._panels.addWidget(step)
        if step.page:
            step.page.setObjectName("page")
            step.page.hide()
            self._middle.insertWidget(1, step.page, 4)
        return step

    def _show_adjusted(self) -> None:
        self.app.do(self.canvas.set_visible, self.contrast.channel.currentText(), True)

    def _tab(self, name: str) -> Button:
        tab = Button(f"{_NUMBERED.index(name) + 1}  {name}" if name in _NUMBERED else name)
        tab.setObjectName("step")
        tab.setCheckable(True)
        tab.clicked.connect(lambda: self.app.act(self.go, name))
        return tab

    def _lay_out(self, picture: QWidget | None) -> None:
        top, self._middle, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for tab in (*self.tabs.values(), self.help):
            top.addWidget(tab)
        top.insertStretch(list(self.tabs).index("Teach"))
        top.setContentsMargins(8, 5, 8, 0)
        top.setSpacing(2)
        self._picture, holder, scroller = QWidget(), QWidget(), QScrollArea()
        if picture:
            column = QVBoxLayout(self._picture)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(0)
            column.addWidget(self.view_bar)
            column.addWidget(picture, 1)
            column.addWidget(self.contrast)
        self._panels = QVBoxLayout(holder)
        self._panels.setContentsMargins(4, 2, 10, 0)
        scroller.setWidget(holder)
        scroller.setWidgetResizable(True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFixedWidth(_PANEL_WIDTH)
        self.images.setFixedWidth(_LIST_WIDTH)
        self._middle.addWidget(self.images)
        self._middle.addWidget(self._picture, 3 if picture else 0)
        self._middle.addWidget(scroller)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(4)
        whole.addLayout(top)
        if not picture:
            whole.addWidget(self.view_bar)
            whole.addWidget(self.contrast)
        whole.addLayout(self._middle, 1)
        whole.addWidget(self.status)


def name_of(event: QKeyEvent) -> str:
    """Shift counts only with Ctrl, Tab or a key that moves, since some keyboards need it for + or a digit."""
    key, held = QKeySequence(event.key()).toString(), event.modifiers()
    shifted = held & Qt.KeyboardModifier.ShiftModifier
    if held & Qt.KeyboardModifier.ControlModifier and not held & Qt.KeyboardModifier.AltModifier:
        key = f"Ctrl+Shift+{key}" if shifted and not key.isdigit() else f"Ctrl+{key}"
    elif shifted and key in _MOVES:
        key = f"Shift+{key}"
    return _SAME_KEYS.get(key, key)
