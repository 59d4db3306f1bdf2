"""Teach: fine-tune the model on the reviewed images, compare, then keep it or not."""

from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QGridLayout, QWidget

from wormsight.app.control.teaching import TaughtModel, how_to_install, teach
from wormsight.app.view.dialogs import table_text
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.app.view.widgets import Picture, choice, form, grid, label, number_in, set_choices, text_field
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
_HOW = (
    "If the model misses your worms, or outlines them badly:\n\n"
    "1.  In step 2, correct every worm in about five images, and accept each with Enter.\n"
    "2.  Start teaching. It runs on this computer, and you can go on working.\n"
    "3.  Compare the old and the new model here. Keep the new one, and it redoes the other images."
)
_NO_FILE = "The usual. Choose a file\u2026"


class TeachStep(Step):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.taught: TaughtModel | None = None
        self.minutes, self.recipe, self.image = text_field(str(_MINUTES)), choice(_RECIPES), choice()
        self.image.activated.connect(lambda: self.app.act(self._show_pictures))
        self.start, self.ready = self.primary("Start teaching", self._start, "Return"), label()
        self.finish = self.button("", self._finish_reviewing)
        self.key("M", self.minutes.setFocus)
        self.scores, self.verdict = label(), label()
        self.scores.setTextFormat(Qt.TextFormat.RichText)
        self.keep, self.revert = (
            self.primary("Keep the new model", self._keep, "K"),
            self.button("Stay with the old", self._revert),
        )
        self._settings: Path | None = None
        self.more = self.button(
            _NO_FILE, self._choose_settings, tip="A TOML file: the network's size, body parts, augmentation"
        )
        self._choices = form({"Minutes (M)": self.minutes, "Start from": self.recipe, "Settings": self.more})
        self._outcome = [
            label("Before and after", "heading"),
            self.scores,
            self.verdict,
            self.image,
            grid(1, [self.keep, self.revert]),
        ]
        self.add(
            label("Teach the model your worms", "heading"),
            self.ready,
            self.finish,
            self._choices,
            self.start,
            *self._outcome,
        )
        self.column.addStretch()
        self.page, self.notice = QWidget(), label()
        self.notice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)  # for a command
        self.notice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._pictures = [Picture() for _ in range(3)]
        places = QGridLayout(self.page)
        for place, (caption, picture) in enumerate(
            zip(("Before", "After", "As you reviewed it"), self._pictures, strict=True)
        ):
            self._outcome += [title := label(caption, "heading"), picture]
            places.addWidget(title, 2 * (place // 2), place % 2)
            places.addWidget(picture, 2 * (place // 2) + 1, place % 2)
        self.notice.setWordWrap(False)
        self.notice.setStyleSheet("font-size: 15px")
        self.notice.setMinimumWidth(1)
        places.addWidget(self.notice, 0, 0, 4, 2, Qt.AlignmentFlag.AlignCenter)
        self._how_to_install = how_to_install()

    def refresh(self) -> None:
        self.keep.setEnabled(self.taught is not None)
        is_teaching = self.app.tasks.busy("teach")
        self.ready.setText(
            f"It learns from the images that you accepted: {self.app.queue.reviewed:,} so far."
            " Five or more work best. Some are set aside, to compare the models fairly."
        )
        waiting = self._unaccepted()
        self.finish.setText(f"Check and accept {counted(len(waiting), 'image')} that you corrected\u2026")
        self.finish.setVisible(bool(waiting))
        for widget in (self.start, self._choices):
            widget.setEnabled(not self._how_to_install and not is_teaching and self.taught is None)
        for widget in self._outcome:
            widget.setVisible(self.taught is not None)
        self.notice.setVisible(self.taught is None)
        self.notice.setText(
            self._how_to_install if self._how_to_install
            else "Teaching. You can go on reviewing meanwhile." if is_teaching
            else _HOW
        )  # fmt: skip

    def _unaccepted(self) -> list[str]:
        return [name for name, s in self.app.queue.summaries.items() if s.edited and not s.reviewed]

    def _finish_reviewing(self) -> None:
        self.app.show(self._unaccepted()[0])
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
        self.app.tasks.start(
            "teach",
            lambda task: teach(project, settings, task.report, task.cancel.is_set),
            self._compare,
            "Teaching",
        )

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
            for picture, pixels in zip(
                self._pictures, self.taught.pictures[self.image.currentData()], strict=True
            ):
                picture.set_pixels(pixels)

    def _keep(self) -> None:
        if self.taught:
            self.app.use_model(self.taught.model)
            self.taught = None
            self.app.say(
                "The new model is redoing the untouched images. Settings can bring back the old one."
            )

    def _revert(self) -> None:
        self.taught = None
        self.app.say("The old model stays in use.")
