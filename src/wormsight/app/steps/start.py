"""Step 1: choose images or results, and confirm what was guessed about them."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.existing_results import ExistingResults, existing_results
from wormsight.app.control.project import Project
from wormsight.app.steps.coming_back import ExistingResultsPage, Recent
from wormsight.app.steps.confirm import Confirm
from wormsight.app.steps.welcome import Welcome
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.app.view.widgets import column, label
from wormsight.errors import WormsightError
from wormsight.images.formats import SUFFIXES
from wormsight.images.listing import RESULTS_MARKER


class OpenStep(Step):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.recent, self.existing = Recent(self.app, self._reopen), ExistingResultsPage(self.app)
        choose = self.primary("Choose a folder\u2026", self._choose_folder)
        self.page = self._welcome = welcome = Welcome(column({choose: 0, self.recent: 0}))
        welcome.addWidget(self.existing)
        self.confirm = Confirm(self.app, welcome)
        self.again = self.button("Change channels or pixel size, or add new images", self._confirm_again)
        self.add(
            label("Open", "heading"),
            self.button("A folder of images or results\u2026", self._choose_folder, "Ctrl+O"),
            self.button("Single images\u2026", self._choose_images, "Ctrl+I"),
            self.again,
            self.confirm,
        )
        self.column.addStretch()
        self.app.opened.connect(self.confirm.clear)
        self.keys["Return"] = self._go_on

    def _go_on(self) -> None:
        (self.existing if self.existing.isVisible() else self.confirm).keys["Return"]()

    def refresh(self) -> None:
        self.again.setVisible(
            self.app.is_open and bool(self.app.project.preferences.inputs) and not self.confirm.inputs
        )

    def take(self, given: Sequence[Path]) -> None:
        paths = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100 (a link keeps its name)
        paths = [path.parent if path.name == RESULTS_MARKER else path for path in paths]
        if missing := [path for path in paths if not path.exists()]:
            raise WormsightError(f"{missing[0]}: no such file or folder.")
        if len(paths) == 1 and (paths[0] / RESULTS_MARKER).is_file():
            self._reopen(paths[0])
        elif paths:
            self.confirm.clear()
            work = partial(existing_results, paths, self.recent.paths)
            self.app.tasks.start(
                "survey", lambda _: work(), partial(self._offer, paths), "Looking at the files"
            )

    def _offer(self, paths: Sequence[Path], found: Sequence[ExistingResults]) -> None:
        if found:
            self.existing.show_results(found, self._reopen, partial(self.confirm.propose, paths))
            self._welcome.setCurrentWidget(self.existing)
        else:
            self.confirm.propose(paths)

    def _reopen(self, path: Path) -> None:
        self.app.open(path, lambda: Project.reopen(path))

    def _confirm_again(self) -> None:
        project = self.app.project
        self.confirm.propose(project.preferences.inputs, project.folder.path)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of images or results"):
            self.app.step_wanted.emit("Open")
            self.take([Path(folder)])

    def _choose_images(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(SUFFIXES))
        files, _ = QFileDialog.getOpenFileNames(
            self, "Choose images", "", f"Images ({patterns});;All files (*)"
        )
        self.take([Path(file) for file in files])
