"""Step 1: choose images or results, and confirm what was guessed about them."""

import os
from collections.abc import Sequence
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.project import Project
from wormsight.app.steps.confirm import Confirm
from wormsight.app.steps.welcome import Welcome
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.app.view.widgets import label
from wormsight.errors import WormsightError
from wormsight.images.formats import SUFFIXES
from wormsight.images.listing import RESULTS_MARKER


class Start(Step):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.stage = welcome = Welcome(self.primary("Choose a folder\u2026", self._choose_folder))
        self.confirm = Confirm(self.hub, welcome)
        self.again = self.button("Change channels or pixel size, or add new images", self._confirm_again)
        self.add(
            label("Open", "heading"),
            self.button("A folder of images or results\u2026", self._choose_folder, "Ctrl+O"),
            self.button("Single images\u2026", self._choose_images, "Ctrl+I"),
            self.again,
            self.confirm,
        )
        self.column.addStretch()
        self.hub.opened.connect(self.confirm.clear)

    def refresh(self) -> None:
        self.again.setVisible(
            self.hub.is_open and bool(self.hub.project.memo.inputs) and not self.confirm.inputs
        )

    def take(self, given: Sequence[Path]) -> None:
        paths = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100 (a link keeps its name)
        paths = [path.parent if path.name == RESULTS_MARKER else path for path in paths]
        if missing := [path for path in paths if not path.exists()]:
            raise WormsightError(f"{missing[0]}: no such file or folder.")
        if len(paths) == 1 and (paths[0] / RESULTS_MARKER).is_file():
            self.hub.open(paths[0], lambda: Project.reopen(paths[0]))
        elif paths:
            self.confirm.propose(paths)

    def _confirm_again(self) -> None:
        project = self.hub.project
        self.confirm.propose(project.memo.inputs, project.folder.path)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of images or results"):
            self.take([Path(folder)])

    def _choose_images(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(SUFFIXES))
        files, _ = QFileDialog.getOpenFileNames(
            self, "Choose images", "", f"Images ({patterns});;All files (*)"
        )
        self.take([Path(file) for file in files])
