"""The worm behind a clicked dot, and the way to correcting it."""

from collections.abc import Sequence

from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label
from wormsight.errors import WormsightError
from wormsight.experiment.study import Study


class Picked(Panel):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay.hub)
        self._canvas = overlay.canvas
        self.text = label(style="quiet")
        self.correct = self.button("Correct this worm", lambda: self.hub.step_wanted.emit("Review"))
        self.add(self.text, self.correct)

    def show_worm(self, study: Study, channels: Sequence[str], image: str, number: int) -> None:
        """In the channels that were plotted, over the one that it was found in."""
        folder, name = study.tables.source_of(image)
        if folder is not self.hub.project.folder:
            raise WormsightError(f"That is worm {number} of {name}. To see it, open {folder.path}")
        self.hub.do(self.hub.show, name, number)
        for place, channel in enumerate(self._canvas.layers):
            self._canvas.set_visible(channel, channel in channels or not place)

    def refresh(self) -> None:
        desk = self.hub.desk
        worm = desk and desk.worm
        self.correct.setVisible(bool(worm))
        self.text.setText(
            f"Shown: worm {worm.number} of {self.hub.queue.label(desk.editor.name)}"
            if desk and worm
            else "Click a worm's dot or picture to see it."
        )
