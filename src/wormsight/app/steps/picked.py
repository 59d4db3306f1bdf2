"""The worm behind a clicked dot, and the way to correcting it."""

from wormsight.app.hub import Hub
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label


class Picked(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.text = label()
        self.correct = self.button("Correct this worm", lambda: hub.step_wanted.emit("Review"))
        self.add(self.text, self.correct)

    def refresh(self) -> None:
        desk = self.hub.desk
        worm = desk and desk.worm
        self.correct.setVisible(bool(worm))
        self.text.setText(
            f"Worm {worm.number} of {self.hub.queue.label(desk.editor.name)}"
            if desk and worm
            else "Each small dot is a worm. Click one to see it."
        )
