"""Work in the background. Threads never touch a widget: the window polls them."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from qtpy.QtCore import QObject, QTimer, Signal

from wormsight.errors import WormsightError

_POLL_MS = 20


def timer(parent: QObject, milliseconds: int, action: Callable[[], None], once: bool = True) -> QTimer:
    made = QTimer(parent)
    made.setInterval(milliseconds)
    made.setSingleShot(once)
    made.timeout.connect(action)
    return made


@dataclass(eq=False)
class Task:
    kind: str
    title: str  # empty for work that needs no progress bar
    then: Callable[[Any], None]
    future: Future = field(init=False)
    cancel: threading.Event = field(default_factory=threading.Event)
    steps: tuple[int, int] = 0, 0
    is_wanted: bool = True

    def report(self, done: int, total: int) -> None:
        self.steps = done, total

    def progress(self, done: int, total: int) -> None:
        """For work that has no other way of being stopped."""
        if self.cancel.is_set():
            raise WormsightError("Stopped.")
        self.report(done, total)


class Tasks(QObject):
    """One task of each kind runs at a time, and a newer one replaces it."""

    ticked = Signal()
    ended = Signal(object)  # a Task whose result is wanted

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Task] = []
        self._threads: dict[str, ThreadPoolExecutor] = defaultdict(
            lambda: ThreadPoolExecutor(1, "wormsight-app")
        )
        self._timer = timer(self, _POLL_MS, self._poll, once=False)

    def start(
        self,
        kind: str,
        work: Callable[[Task], Any],
        then: Callable[[Any], None] = lambda _: None,
        title: str = "",
    ) -> None:
        self.drop(kind)
        task = Task(kind, title, then)
        task.future = self._threads[kind].submit(work, task)
        self.running.append(task)
        self._timer.start()
        self.ticked.emit()

    def busy(self, kind: str) -> bool:
        return any(task.kind == kind for task in self.running)

    def drop(self, kind: str) -> None:
        for task in self.running:
            if task.kind == kind:
                task.is_wanted = False
                task.cancel.set()
                task.future.cancel()

    def stop_all(self) -> None:
        """Returns once nothing runs any more."""
        for kind in self._threads:
            self.drop(kind)
        wait([task.future for task in self.running if not task.future.cancelled()])
        self._poll()

    def _poll(self) -> None:
        ended = [task for task in self.running if task.future.done()]
        self.running = [task for task in self.running if task not in ended]
        if not self.running:
            self._timer.stop()
        for task in ended:
            if task.is_wanted:
                self.ended.emit(task)
        self.ticked.emit()
