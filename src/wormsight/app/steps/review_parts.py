"""What both views of step 2 show."""

from functools import partial

from wormsight.app.control.corrections import Corrections
from wormsight.app.hub import Hub
from wormsight.app.view.boxes import grid
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label

_VIEWS = {"Review": "Image by image", "Gallery": "Worm by worm"}


class ViewSwitch(Panel):
    def __init__(self, hub: Hub, shown: str) -> None:
        super().__init__(hub)
        buttons = [
            self.button(text, partial(hub.step_wanted.emit, name), "V" * (name != shown))
            for name, text in _VIEWS.items()
        ]
        for button, name in zip(buttons, _VIEWS, strict=True):
            button.setObjectName("chosen" if name == shown else "")
        self.add(grid(2, buttons))


class TeachOffer(Panel):
    """It appears once corrections pile up."""

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self._corrections = Corrections(hub.project)
        self.text = label(style="warning")
        self.add(
            self.text, self.button("Teach the model your worms\u2026", lambda: hub.step_wanted.emit("Teach"))
        )
        self.hide()

    def refresh(self, reason: str = "") -> None:
        """It is offered for another `reason` too."""
        if not reason and self._corrections.pile_up(self.hub.queue.summaries):
            reason = (
                "You have corrected many outlines. The model can learn from that, and do the rest better."
            )
        self.text.setText(reason)
        self.setVisible(bool(reason) and not self.hub.tasks.busy("teach"))
