"""The whole tool around a napari canvas: the steps, the image list, one panel, and the keys."""

from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name

from napari.components import ViewerModel
from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent
from qtpy.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from wormsight.app.control.models import CHECKPOINTS
from wormsight.app.hub import Hub
from wormsight.app.view import theme
from wormsight.app.view.canvas import Canvas
from wormsight.app.view.contrast_bar import ContrastBar
from wormsight.app.view.help import HelpButton, show_manual
from wormsight.app.view.image_list import ImageList
from wormsight.app.view.keys import name_of
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.app.view.pointer import Pointer
from wormsight.app.view.status import Status
from wormsight.app.view.view_bar import ViewBar
from wormsight.app.view.widgets import Button

# Each is imported and built when it is first chosen, so that the window opens sooner.
STEPS = {
    "Open": "start:Start",
    "Review": "review:Review",
    "Gallery": "gallery:GalleryStep",
    "Conditions": "conditions:ConditionsStep",
    "Results": "results:Results",
    "Lipids": "lipids:LipidsStep",
    "Export": "export:Export",
    "Teach": "teach:Teach",
    "Scribble": "scribble:ScribbleStep",
    "Settings": "settings:Settings",
}
_TAKEN_BY = {  # dropped files that are no images
    **dict.fromkeys((".xlsx", ".csv", ".tsv", ".txt"), "Conditions"),
    **dict.fromkeys((".model", *CHECKPOINTS), "Settings"),
}
_NUMBERED = ("Open", "Review", "Conditions", "Results", "Export")
_PANEL_WIDTH, _LIST_WIDTH = 356, 236


class Workbench(QWidget):
    """`picture` is the widget that holds the canvas, unless napari's own window does."""

    def __init__(self, viewer: ViewerModel, surface: QWidget, picture: QWidget | None = None) -> None:
        super().__init__()
        self.hub = hub = Hub(self)
        self.canvas = Canvas(viewer, surface)
        self.overlay = Overlay(hub, self.canvas)
        Pointer(self.overlay, self)
        self.view_bar, self.images, self.status = ViewBar(self.overlay), ImageList(hub), Status(hub)
        self.steps: dict[str, Step] = {}
        self.step: Step | None = None
        self.contrast, self.help = ContrastBar(self.overlay, self.canvas.own.get), HelpButton()
        self.tabs = {name: self._tab(name) for name in STEPS if name != "Gallery"}
        self.keys: dict[str, Callable[[], object]] = {  # these work in every step, and in a text field
            **{f"Ctrl+{place}": self.tabs[name].click for place, name in enumerate(_NUMBERED, start=1)},
            "Ctrl+T": self.tabs["Teach"].click,
            "Ctrl+O": lambda: self.steps["Open"].keys["Ctrl+O"](),
            "F1": lambda: show_manual(self),
        }
        self._lay_out(picture)
        self.setStyleSheet(theme.STYLE)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(True)
        hub.opened.connect(self._on_opened)
        hub.changed.connect(lambda: self.step and self.step.refresh())
        hub.changed.connect(self.contrast.refresh)
        self.contrast.channel.activated.connect(self._show_adjusted)
        hub.step_wanted.connect(self.go)
        self._on_opened()

    def open(self, paths: Sequence[Path]) -> None:
        name = (
            _TAKEN_BY.get(paths[0].suffix.lower(), "Open")
            if len(paths) == 1 and paths[0].is_file()
            else "Open"
        )
        if name == "Open" or self.hub.is_open:
            self.hub.act(self.go(name).take, paths)
        else:
            self.hub.say(f"Open your images first, and then drop {paths[0].name} here.", problem=True)

    def go(self, name: str) -> Step:
        if name not in self.steps:
            self.steps[name] = self._built(name)
        if self.step:
            self.step.leave()
        self.step = step = self.steps[name]
        shown = {w: other is step for other in self.steps.values() for w in (other, other.stage) if w}
        shown |= {self._picture: step.shows_image, self.images: step.shows_list}
        for widget in sorted(shown, key=shown.__getitem__):  # hiding first, or the window would grow
            widget.setVisible(shown[widget])
        for other_name, tab in self.tabs.items():
            tab.setChecked(other_name == (step.tab or name))
        self.view_bar.worm_parts.setVisible(name == "Review")
        for widget in (self.view_bar.hint, self.contrast):
            widget.setVisible(step.shows_list)
        self.setFocus()
        self.hub.do(step.enter)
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

    def _on_opened(self) -> None:
        """A step's state belongs to one project."""
        self.go("Open")
        for name in [name for name in self.steps if name != "Open"]:
            step = self.steps.pop(name)
            for widget in filter(None, (step, step.stage)):
                widget.deleteLater()
        for name, tab in self.tabs.items():
            tab.setEnabled(self.hub.is_open or name == "Open")
        if self.hub.is_open:
            self.go("Review")

    def _built(self, name: str) -> Step:
        step = resolve_name(f"wormsight.app.steps.{STEPS[name]}")(self.overlay)
        self._panels.addWidget(step)
        if step.stage:
            step.stage.setObjectName("stage")
            step.stage.hide()
            self._middle.insertWidget(1, step.stage, 4)
        return step

    def _show_adjusted(self) -> None:
        self.hub.do(self.canvas.set_visible, self.contrast.channel.currentText(), True)

    def _tab(self, name: str) -> Button:
        tab = Button(f"{_NUMBERED.index(name) + 1}  {name}" if name in _NUMBERED else name)
        tab.setObjectName("step")
        tab.setCheckable(True)
        tab.clicked.connect(lambda: self.hub.act(self.go, name))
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
