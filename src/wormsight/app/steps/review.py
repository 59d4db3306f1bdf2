"""Step 2: review, correct and annotate, image by image. The gallery shares its switch and its offer."""

from functools import partial

from wormsight.app.control.queue import CorrectionCount
from wormsight.app.state import AppState
from wormsight.app.steps.toolbox import Toolbox
from wormsight.app.steps.worm_card import WormCard
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Panel, Step
from wormsight.app.view.widgets import grid, label, row
from wormsight.editing import verdicts

_FAILED = "The model has failed on part of this image."
_CORRECTED = "You have corrected many outlines. The model can learn from that, and do the rest better."
_VIEWS = {"Review": "Image by image", "Gallery": "Worm by worm"}


class ReviewStep(Step):
    shows_image = shows_list = True

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.card, self.toolbox = WormCard(self.app), Toolbox(self.app)
        self.accept = self.primary("Accept this image", self._accept, "Return")
        self.complete = self.check(
            "Every worm here is outlined",
            lambda complete: self.current.editor.apply(verdicts.set_complete, complete),
            "K",
            "Untick it if some worms have no outline, or Teach would learn that they are background.",
        )
        moves = row(
            self.button("Next doubt", lambda: self._next_doubt(1), "Tab"),
            self.button("Undo", lambda: self._go_back(self.current.editor.undo(), "undo"), "Ctrl+Z"),
            self.button("Redo", lambda: self._go_back(self.current.editor.redo(), "redo"), "Ctrl+Y"),
        )
        self.offer, switch = TeachOffer(self.app), ViewSwitch(self.app, "Review")
        self.add(switch, self.accept, self.complete, moves, self.card, self.toolbox, self.offer)
        self.column.addStretch()
        self.key("Backtab", lambda: self._next_doubt(-1))
        self.key("Down", lambda: self.current.next_worm(1))
        self.key("Up", lambda: self.current.next_worm(-1))

    def enter(self) -> None:
        self.toolbox.warm_up()

    def leave(self) -> None:
        self.toolbox.reset()

    def refresh(self) -> None:
        current = self.app.current
        self.setEnabled(current is not None)
        if current:
            in_hand = self.app.tool is not None and self.app.tool.is_unfinished
            words = "Accepted. Go on" if current.record.reviewed else "Accept this image"
            self.accept.setText("Finish this worm" if in_hand else words)
            self.complete.setChecked(current.record.complete)
            self.card.refresh()
            self.toolbox.refresh()
            self.offer.refresh(has_failed=bool(current.record.unexplained))

    def _accept(self) -> None:
        app, current = self.app, self.current
        if app.tool and app.tool.finish():
            return
        current.editor.apply(verdicts.accept)
        if current.editor.summary:
            app.queue.note(current.editor.summary)
        self.toolbox.reset()
        if name := app.queue.next_to_review():
            app.show(name)
        else:
            app.say("Every image is reviewed. Go on to step 3, Conditions.")

    def _next_doubt(self, step: int) -> None:
        self.toolbox.reset()
        if not self.current.next_doubt(step):
            self.app.say("No more doubts here. Look for worms without an outline, then press Enter.")

    def _go_back(self, done: bool, verb: str) -> None:
        if not done:
            self.app.say(f"There is nothing to {verb}.")


class ViewSwitch(Panel):
    def __init__(self, app: AppState, shown: str) -> None:
        super().__init__(app)
        buttons = [
            self.button(text, partial(app.step_wanted.emit, name), "V" * (name != shown))
            for name, text in _VIEWS.items()
        ]
        for button, name in zip(buttons, _VIEWS, strict=True):
            button.setObjectName("chosen" if name == shown else "")
        self.add(grid(2, buttons))


class TeachOffer(Panel):
    """It appears once corrections pile up."""

    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self._corrections = CorrectionCount(app.project)
        self.text = label(style="warning")
        self.add(
            self.text, self.button("Teach the model your worms\u2026", lambda: app.step_wanted.emit("Teach"))
        )
        self.hide()

    def refresh(self, has_failed: bool = False) -> None:
        is_due = has_failed or self._corrections.are_many(self.app.queue.summaries)
        self.text.setText(_FAILED if has_failed else _CORRECTED)
        self.setVisible(is_due and not self.app.tasks.busy("teach"))
