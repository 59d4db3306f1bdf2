"""Step 2: review, correct and annotate, image by image."""

from wormsight.app.steps.review_parts import TeachOffer, ViewSwitch
from wormsight.app.steps.toolbox import Toolbox
from wormsight.app.steps.worm_card import WormCard
from wormsight.app.view.boxes import row
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.editing import verdicts


class Review(Step):
    shows_image = shows_list = True

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.card, self.toolbox = WormCard(self.hub), Toolbox(self.hub)
        self.accept = self.primary("Accept this image", self._accept, "Return")
        self.complete = self.check(
            "Every worm here is outlined",
            lambda complete: self.desk.editor.apply(verdicts.set_complete, complete),
            "K",
            "Untick it if some worms have no outline, or Teach would learn that they are background.",
        )
        moves = row(
            self.button("Next doubt", lambda: self._next_doubt(1), "Tab"),
            self.button("Undo", lambda: self._go_back(self.desk.editor.undo(), "undo"), "Ctrl+Z"),
            self.button("Redo", lambda: self._go_back(self.desk.editor.redo(), "redo"), "Ctrl+Y"),
        )
        self.offer, switch = TeachOffer(self.hub), ViewSwitch(self.hub, "Review")
        self.add(switch, self.accept, self.complete, moves, self.card, self.toolbox, self.offer)
        self.column.addStretch()
        self.key("Backtab", lambda: self._next_doubt(-1))
        self.key("Down", lambda: self.desk.next_worm(1))
        self.key("Up", lambda: self.desk.next_worm(-1))

    def enter(self) -> None:
        self.toolbox.warm_up()

    def leave(self) -> None:
        self.toolbox.put_away()

    def refresh(self) -> None:
        desk = self.hub.desk
        self.setEnabled(desk is not None)
        if desk:
            in_hand = self.hub.tool is not None and self.hub.tool.is_unfinished
            self.accept.setText(
                "Finish this worm"
                if in_hand
                else "Accepted. Go on"
                if desk.record.reviewed
                else "Accept this image"
            )
            self.complete.setChecked(desk.record.complete)
            self.card.refresh()
            self.toolbox.refresh()
            self.offer.refresh("The model has failed on part of this image." * bool(desk.record.unexplained))

    def _accept(self) -> None:
        hub, desk = self.hub, self.desk
        if hub.tool and hub.tool.finish():
            return
        desk.editor.apply(verdicts.accept)
        if desk.editor.summary:
            hub.queue.note(desk.editor.summary)
        self.toolbox.put_away()
        if name := hub.queue.next_to_review():
            hub.show(name)
        else:
            hub.say("Every image is reviewed. Go on to step 3, Conditions.")

    def _next_doubt(self, step: int) -> None:
        self.toolbox.put_away()
        if not self.desk.next_doubt(step):
            self.hub.say("No more doubts here. Look for worms without an outline, then press Enter.")

    def _go_back(self, done: bool, verb: str) -> None:
        if not done:
            self.hub.say(f"There is nothing to {verb}.")
