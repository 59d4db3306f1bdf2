"""Teach: fine-tune the model on the reviewed images, compare, then keep it or not."""

from functools import partial
from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QStackedWidget

from wormsight.app.control.teaching import TaughtModel, how_to_install, teach
from wormsight.app.view.dialogs import table_text
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Fold, Panel, Step
from wormsight.app.view.widgets import (
    Card,
    CardPage,
    Picture,
    choice,
    column,
    form,
    grid,
    label,
    number_in,
    set_choices,
    text_field,
)
from wormsight.errors import WormsightError
from wormsight.train.settings import read_settings
from wormsight.wording import counted

_SCORES = {
    "pq": "Overall (PQ, 0 to 1)",
    "sq": "Outline overlap",
    "fn": "Missed per image",
    "fp": "False per image",
    "heads": "Heads right",
}
_RECIPES = [("The model in use", None), ("Nothing: SegBio's U-Net (hours)", "paper")]
_MINUTES = 10
_STEPS = {
    "1  Correct five images or more": "Mend every outline in step 2, and accept each image with Enter.",
    "2  Start teaching": "It runs on this computer for the minutes that you give, and you can go on working.",
    "3  Compare, and keep the better model": "Both are tried on some of your images that were set aside.",
}
_CAPTIONS = "Before", "After", "As you reviewed it"
_NO_FILE = "Choose a file\u2026"


class TeachStep(Step):
    page: QStackedWidget

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.taught: TaughtModel | None = None
        self._settings: Path | None = None
        self.minutes, self.recipe, self.image = text_field(str(_MINUTES)), choice(_RECIPES), choice()
        self.image.activated.connect(lambda: self.app.act(self._show_pictures))
        self.start = self.primary("Start teaching", self._start, "Return")
        self.more = self.button(_NO_FILE, self._choose_settings, tip="Network, body parts and augmentation")
        self.scores, self.verdict, self.notice = label(), label(), label(how_to_install(), "warning")
        self.scores.setTextFormat(Qt.TextFormat.RichText)
        self.notice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)  # for a command
        self._before, self._after = Panel(self.app), Panel(self.app)
        experts = Fold(self.app, "For experts", form({"Start from": self.recipe, "Settings": self.more}))
        self._before.add(form({"Minutes (M)": self.minutes}), self.start, experts)
        self.keep = self.primary("Keep the new model", self._keep, "K")
        self._after.add(self.scores, self.verdict, form({"Image": self.image}), self.keep)
        self._after.add(self.button("Stay with the old", self._revert))
        self.add(self._before, self._after)
        self.column.addStretch()
        self.key("M", self.minutes.setFocus)
        self._build_page()

    def _build_page(self) -> None:
        buttons = self.button("Go to step 2\u2026", self._review), None, None
        self._cards = [Card(*words, button) for words, button in zip(_STEPS.items(), buttons, strict=True)]
        self._pictures, self.page = [Picture() for _ in _CAPTIONS], QStackedWidget()
        self.page.addWidget(CardPage(label("Teach the model your worms", "title"), self.notice, *self._cards))
        pairs = zip(_CAPTIONS, self._pictures, strict=True)
        self.page.addWidget(grid(2, [column({label(text, "strong"): 0, shown: 1}) for text, shown in pairs]))

    def refresh(self) -> None:
        is_teaching, is_done = self.app.tasks.busy("teach"), self.taught is not None
        correct, start, _ = _STEPS.values()
        waiting = sum(
            summary.edited and not summary.reviewed for summary in self.app.queue.summaries.values()
        )
        so_far = f"\nYou have accepted {counted(self.app.queue.reviewed, 'image')}"
        so_far += f", and edited {waiting:,} more that it cannot learn from yet." if waiting else "."
        self._cards[0].text.setText(correct + so_far)
        self._cards[1].text.setText("Teaching. You can go on reviewing meanwhile." if is_teaching else start)
        self._before.setEnabled(not (self.notice.text() or is_teaching or is_done))
        self._before.setVisible(not is_done)
        self._after.setEnabled(is_done)
        self._after.setVisible(is_done)
        self.page.setCurrentIndex(is_done)

    def _review(self) -> None:
        if name := self.app.queue.next_to_review():
            self.app.show(name)
        self.app.step_wanted.emit("Review")
        self.app.say("Mend every outline in this image, then press Enter. Edited images come next.")

    def _choose_settings(self) -> None:
        file = QFileDialog.getOpenFileName(self, "Choose training settings", "", "Settings (*.toml)")[0]
        self._settings = Path(file) if file else None
        self.more.setText(self._settings.name if self._settings else _NO_FILE)

    def _start(self) -> None:
        project, minutes = self.app.project, number_in(self.minutes, "Minutes")
        if minutes is not None and minutes <= 0:
            raise WormsightError("Minutes must be above 0.")
        if not self.app.queue.reviewed:
            raise WormsightError(
                "Nothing is reviewed yet. Correct a few images in step 2, and accept them with Enter."
            )
        recipe = self.recipe.currentData()
        settings = read_settings(self._settings, minutes=minutes or _MINUTES, recipe=recipe, workers=0)
        self.taught = None
        work = partial(teach, project, settings)
        self.app.tasks.start("teach", lambda t: work(t.report, t.cancel.is_set), self._compare, "Teaching")

    def _compare(self, taught: TaughtModel) -> None:
        self.taught, before, after = taught, taught.before, taught.outcome.after
        rows = [
            [title, f"{before[key]:.2f}", f"{after[key]:.2f}"]
            for key, title in _SCORES.items()
            if after and key in before and key in after
        ]
        self.scores.setText(table_text(["", "Before", "After"], rows) if rows else "")
        self.verdict.setText(taught.verdict)
        set_choices(self.image, [(self.app.queue.label(name), name) for name in taught.pictures])
        self._show_pictures()
        self.app.say("Teaching is done. Compare the models under Teach, then keep one.")

    def _show_pictures(self) -> None:
        if self.taught:
            pictures = self.taught.pictures[self.image.currentData()]
            for picture, pixels in zip(self._pictures, pictures, strict=True):
                picture.set_pixels(pixels)

    def _keep(self) -> None:
        if self.taught:
            self.app.use_model(self.taught.model)
            self.taught = None
            self.app.say("It is redoing the untouched images. Settings can bring back the old model.")

    def _revert(self) -> None:
        self.taught = None
        self.app.say("The old model stays in use.")
