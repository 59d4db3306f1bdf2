"""The way back to images that have moved."""

from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.project import Project
from wormsight.app.hub import Hub
from wormsight.app.view.panel import Panel
from wormsight.errors import WormsightError
from wormsight.results.relocating import Relocation, relocate
from wormsight.wording import counted


class Locate(Panel):
    """It shows itself once an image could not be opened."""

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.add(self.primary("Locate images\u2026", self._choose))
        self.hide()
        hub.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.setVisible(self.hub.is_open and bool(self.hub.queue.unreadable))

    def _choose(self) -> None:
        self.hub.require_idle()
        folder = self.hub.project.folder
        if place := QFileDialog.getExistingDirectory(
            self, "Where are the images now?", str(folder.path.parent)
        ):
            self.hub.tasks.start(
                "locate", lambda task: relocate(folder, Path(place), task.progress), self._reopen, "Looking"
            )

    def _reopen(self, outcome: Relocation) -> None:
        if not outcome.moves:
            raise WormsightError(
                "None of the missing images is in that folder, under its name and with its pixels."
                if outcome.lost
                else "No image is missing from its place."
            )
        project = self.hub.project
        project.remember(inputs=tuple(map(outcome.follow, project.memo.inputs)))
        lost = f" {len(outcome.lost):,} still missing." * bool(outcome.lost)

        def reopened() -> Project:
            again = Project.reopen(project.folder.path)
            again.notes.insert(0, f"Found {counted(len(outcome.moves), 'image')}.{lost}")
            return again

        self.hub.open(project.folder.path, reopened)
