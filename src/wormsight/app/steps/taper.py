"""The taper profile from which drawn worms take their shape."""

from wormsight.app.hub import Hub
from wormsight.app.view.boxes import grid
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label, text_field
from wormsight.editing import drawing
from wormsight.editing.tapers import parse_taper, reviewed_taper
from wormsight.geometry.taper import ADULT_TAPER


class Taper(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.numbers = text_field()
        self.numbers.editingFinished.connect(lambda: hub.act(self._typed))
        self.add(
            label("Shape of drawn worms", "heading"),
            label("Widths at even steps from head to tail. Type or paste your own.", "quiet"),
            self.numbers,
            grid(2, [
                self.button("An adult's", lambda: self._use(ADULT_TAPER)),
                self.button("My reviewed worms'", lambda: self._use(reviewed_taper(hub.project.folder))),
            ]),
            self.button("Give this shape to the selected worm", self._reshape),
        )  # fmt: skip

    def show_saved(self) -> None:
        self.numbers.setText(" ".join(f"{share:.2f}" for share in self.hub.project.memo.taper))
        self.numbers.setCursorPosition(0)

    def _typed(self) -> None:
        if self.numbers.isModified():
            self._use(parse_taper(self.numbers.text()))

    def _use(self, taper: tuple[float, ...]) -> None:
        self.hub.project.remember(taper=taper)
        self.show_saved()
        self.hub.say("Worms that you draw from now on get this shape.")

    def _reshape(self) -> None:
        self.desk.editor.apply(drawing.redraw, self.desk.chosen.number, taper=self.hub.project.memo.taper)
