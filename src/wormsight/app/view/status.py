"""The foot of the window: messages, and the progress of background work."""

from qtpy.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy

from wormsight.app.control.wording import plain
from wormsight.app.state import AppState
from wormsight.app.tasks import Task
from wormsight.app.view import theme
from wormsight.app.view.dialogs import show_text
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label


class Status(Panel):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.text, self.is_problem = "", False
        self.message, self.bar = label(), QProgressBar()
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.message.setFixedHeight(34)
        self.bar.setFixedWidth(260)
        self.details = self.button("Details", lambda: None)
        self.details.pressed.connect(lambda: show_text(self, "Details", self.text))
        self.stop = self.button("Stop", self._stop)
        line = QHBoxLayout()
        line.addWidget(self.message, 1)
        self.pixel = label(style="quiet", wrap=False)
        line.addWidget(self.pixel)
        app.pointed.connect(self.pixel.setText)
        for widget in (self.details, self.bar, self.stop):
            line.addWidget(widget)
            widget.hide()
        self.column.addLayout(line)
        self.column.setContentsMargins(10, 0, 10, 2)
        app.said.connect(self._say)
        app.tasks.ticked.connect(self._show_progress)

    def _say(self, text: str, problem: bool) -> None:
        self.text = plain(text)
        first, _, rest = self.text.partition("\n")
        is_blind = self.app.is_open and self.app.project.preferences.blind
        hidden = problem and is_blind and ("/" in first or "\\" in first)
        self.message.setText("There is a problem with a file. Details shows its name." if hidden else first)
        self.details.setVisible(bool(rest or hidden or len(first) > 200))
        if problem != self.is_problem:
            self.message.setStyleSheet(f"color: {theme.DOUBT if problem else theme.TEXT}")
        self.is_problem = problem

    def _shown_task(self) -> Task | None:
        shown = [task for task in self.app.tasks.running if task.title and task.is_wanted]
        return shown[-1] if shown else None

    def _show_progress(self) -> None:
        task = self._shown_task()
        self.bar.setVisible(bool(task))
        self.stop.setVisible(bool(task))
        if task:
            done, total = task.steps
            count = "\u2026" if not total else ": %p %" if total == 100 else f": {done:,} of {total:,}"
            self.bar.setFormat("Stopping\u2026" if task.cancel.is_set() else task.title + count)
            self.bar.setRange(0, max(total, 1))
            self.bar.setValue(done)

    def _stop(self) -> None:
        if task := self._shown_task():
            task.cancel.set()
