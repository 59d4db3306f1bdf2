"""The state that all panels share. They act through `do`, and redraw on its signals."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from qtpy.QtCore import QObject, Signal

from wormsight.app.control.current import CurrentImage
from wormsight.app.control.project import Project
from wormsight.app.control.queue import ReviewQueue
from wormsight.app.control.tools.base import Tool
from wormsight.app.control.tools.clicks import Select
from wormsight.app.control.wording import explained
from wormsight.app.tasks import Task, Tasks, timer
from wormsight.errors import WormsightError
from wormsight.results.batch import Run
from wormsight.results.record import Record
from wormsight.results.reports import OUTDATED
from wormsight.segment.model_file import ModelFile
from wormsight.segment.settings import SegmentSettings
from wormsight.wording import counted

_TABLES_AFTER_MS = 1500
_FOLLOW_RUN_MS = 400


class AppState(QObject):
    opened = Signal()  # another project, or none
    changed = Signal()  # the image, its worms, the selection or the tool
    listed = Signal()  # the order of the images
    said = Signal(str, bool)  # a message, and whether it tells of a problem
    pointed = Signal(str)  # the values under the mouse
    step_wanted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_open = False
        self.project: Project
        self.queue: ReviewQueue
        self.current: CurrentImage | None = None
        self.tool: Tool | None = None
        self.tasks = Tasks(self)
        self.tasks.ended.connect(self._on_task_end)
        self._shown: Record | None = None
        self._noted: object = None
        self._tables = timer(self, _TABLES_AFTER_MS, lambda: self.attempt(self._write_tables))
        self._reports = timer(self, _TABLES_AFTER_MS, lambda: self.attempt(self.retire_reports))
        self._follow = timer(self, _FOLLOW_RUN_MS, lambda: self.do(self._follow_run), once=False)

    def do(self, action: Callable[..., Any], *arguments: Any) -> None:
        """Whatever goes wrong becomes a message, and the app goes on."""
        self.attempt(lambda: action(*arguments))
        self.attempt(self._announce)

    def attempt(self, step: Callable[[], Any]) -> None:
        """`do` for what changes nothing that other panels show, so that none is redrawn."""
        try:
            step()
        except Exception as error:
            if not isinstance(error, WormsightError | OSError):
                logging.getLogger(__name__).exception("Unexpected error")
            self.say(explained(error), problem=True)

    def act(self, action: Callable[..., Any], *arguments: Any) -> None:
        """`do` for something that a person just asked for, which ends the last message."""
        self.say("")
        self.do(action, *arguments)

    def say(self, text: str, problem: bool = False) -> None:
        self.said.emit(text, problem)

    def open(self, path: Path, make: Callable[[], Project], segment: bool = False) -> None:
        """`make` runs in the background. If it fails, another folder that is open stays so."""
        if self.tasks.busy("open"):
            raise WormsightError("Another folder is still being opened.")
        if self.is_open and self.project.folder.path == path.resolve():
            self.close()
        self.tasks.start("open", lambda _: make(), lambda project: self._adopt(project, segment), "Opening")

    def _adopt(self, project: Project, segment: bool) -> None:
        self.do(self.close)
        self.project, self.queue, self.is_open = project, ReviewQueue(project), True
        self.listed.emit()
        self.opened.emit()
        self.say("\n".join(project.notes))
        if segment or project.is_read_anew:
            self.segment(new_images=segment)
        self._tables.start()
        if not self.queue.names:
            raise WormsightError("This results folder holds no images yet. Open them in step 1.")
        self.show(self.queue.next_to_review() or self.queue.names[0])

    def close(self) -> None:
        """The tables are up to date before the folder is let go."""
        if not self.is_open:
            return
        self.tasks.stop_all()
        self._tables.stop()
        self._follow.stop()
        self._reports.stop()
        self.is_open, self.current, self.tool, self._shown = False, None, None, None
        try:
            if self.project.folder.names() and not self.project.folder.tables_are_current():
                self.project.folder.write_tables()
            self.project.reports.retire()
        finally:
            self.project.close()
            self.opened.emit()

    def show(self, name: str, number: int | None = None) -> None:
        self.queue.unreadable.add(name)
        try:
            self.current = self.current or CurrentImage(self.project, name)
            self.current.open(name, number)
        except WormsightError:
            self.project.require_in_place(name)
            raise
        self.queue.unreadable.discard(name)
        self.tool = self.tool or Select(self.current)
        self.tool.forget()

    def relist(self) -> None:
        self.queue.refresh()
        self.listed.emit()

    def segment(self, settings: SegmentSettings | None = None, new_images: bool = True) -> None:
        project = self.project
        manifest = project.folder.manifest
        chosen = settings or manifest.settings
        method = project.model.file.digest, replace(chosen, limits=manifest.settings.limits)
        if self.current and manifest.model and method != (manifest.model, manifest.settings):
            self.current.editor.forget()  # undoing would bring back worms and heads of the old method
        self.tasks.start(
            "segment",
            lambda task: project.segment(chosen, task.report, task.cancel, new_images),
            self._report_run,
            "Finding worms",
        )
        self._follow.start()

    def require_idle(self) -> None:
        if self.tasks.busy("segment"):
            raise WormsightError("Worms are still being found. Wait for that, or stop it, and try again.")

    def use_model(self, file: ModelFile) -> None:
        self.project.use_model(file)
        self.segment()

    def _report_run(self, run: Run) -> None:
        summaries = self.project.folder.index().values()
        worms = counted(sum(summary.worms for summary in summaries), "worm")
        outcome = f"{'Stopped' if run.cancelled else 'Done'}: {worms} in {counted(len(summaries), 'image')}."
        if not run.cancelled and run.segmented:
            outcome += " In step 2, V shows them worm by worm, the most doubtful first."
        failures = [f"{counted(len(run.problems), 'image')} could not be done."] if run.problems else []
        self.say("\n".join([" ".join([outcome, *failures]), *run.problems, *run.notes]), bool(run.problems))

    def _follow_run(self) -> None:
        if not self.tasks.busy("segment"):
            self._follow.stop()
        self.relist()
        if self.current:
            self.current.follow_run()

    def _on_task_end(self, task: Task) -> None:
        if task.kind == "segment":
            self.do(self._follow_run)
        if task.cancel.is_set() and task.future.exception():
            self.say("Stopped.")
        else:
            self.do(lambda: task.then(task.future.result()))

    def _announce(self) -> None:
        if self.current and self.tool and self.tool.is_done:
            self.tool = Select(self.current)
        if self.current and self.current.record is not self._shown:
            self._shown = self.current.record
            if summary := self.current.editor.summary:
                self.queue.note(summary)
                self._tables.start()
        if self.current and self.current.editor.saved is not self._noted:
            self._noted = self.current.editor.saved
            for summary in self._noted:
                self.queue.note(summary)
                self._tables.start()
        if self.is_open:
            self._reports.start()
        self.changed.emit()

    def _write_tables(self) -> None:
        folder = self.project.folder
        if self.tasks.busy("segment") or self.tasks.busy("tables"):
            self._tables.start()
        elif folder.names() and not folder.tables_are_current():
            self.tasks.start("tables", lambda _: folder.write_tables())

    def retire_reports(self) -> None:
        is_writing = any(map(self.tasks.busy, ("report", "lipids", "tables")))
        if self.is_open and not is_writing and self.project.reports.retire():
            self.say(f"The report no longer matches your edits, and has moved into \u201c{OUTDATED}\u201d.")
