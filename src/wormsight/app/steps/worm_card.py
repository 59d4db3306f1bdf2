"""The selected worm: its live measurements, and what can be decided about it."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QLineEdit

from wormsight.app.control.wording import WHY_EXCLUDED, measurements, status_of
from wormsight.app.state import AppState
from wormsight.app.tasks import timer
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import grid, label, row, text_field
from wormsight.editing import verdicts
from wormsight.editing.verdicts import REASONS
from wormsight.results.record import Record
from wormsight.wording import counted
from wormsight.worm import Worm

_LEGEND = "? marks a doubt. Dashed red worms are left out. A dot is the head, and a ring a guess at it."
_MEASURE_AFTER_MS = 100  # so that the outline is drawn first


class WormCard(Panel):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.title, self.status, self.values = label(style="heading"), label(), label(style="quiet")
        for text, lines in ((self.status, 2), (self.values, 3)):
            text.setMinimumHeight(17 * lines)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.note, self.reason = text_field("Note (N)"), text_field("Your own reason (0)")
        self.note.editingFinished.connect(lambda: self._save(self.note))
        self.reason.editingFinished.connect(lambda: self._save(self.reason))
        include, flip = (partial(self._decide, verdict) for verdict in (verdicts.restore, verdicts.flip))
        buttons = [
            self.button("Exclude", self._exclude, "X", "A real worm that should not count"),
            self.button("Include", include, "R", "Restore a flagged, excluded or deleted worm"),
            self.button("Flip head", flip, "F", "Press it twice to confirm the head as it is"),
            self.button("Thinner", lambda: self.current.nudge(-1), "-"),
            self.button("Wider", lambda: self.current.nudge(1), "+"),
        ]
        self.buttons = grid(3, buttons)
        self.add(self.title, self.status, self.values, self.buttons, row(self.note, self.reason))
        self.key("N", lambda: self._type_in(self.note))
        self.key("0", lambda: self._type_in(self.reason))
        for digit, reason in enumerate(REASONS[1:], start=1):
            self.key(str(digit), partial(self._decide, verdicts.exclude, reason))
        self._shown: Worm | None = None
        self._measuring = timer(self, _MEASURE_AFTER_MS, lambda: app.attempt(self._measure))

    def refresh(self) -> None:
        worm = self.current.worm
        for widget in (self.buttons, self.note, self.reason):
            widget.setEnabled(worm is not None)
        if worm is None:
            labels = self.title, self.status, self.values
            for text, words in zip(labels, self._about_image(), strict=True):
                text.setText(words)
        elif worm is not self._shown:
            self.title.setText(f"Worm {worm.number}")
            self.status.setText(status_of(worm))
            if self._shown is None or self._shown.number != worm.number or worm.rejected:
                self.values.clear()
            self._measuring.start()
        for field, saved in ((self.note, worm and worm.note), (self.reason, worm and worm.excluded)):
            if not field.hasFocus():
                field.setText(saved or "")
        self._shown = worm

    def _about_image(self) -> tuple[str, str, str]:
        record = self.current.record
        if any(worm.is_unexplained for worm in record.worms):
            advice = "Some worm-like matter has no outline. Tab leads there; draw its worms, then delete it."
            return "No count for this image", advice, _LEGEND
        if record.model or record.protected:
            included = sum(worm.included for worm in record.worms)
            advice = f"{included} included. Click one, or press \u2193, to select it."
            return f"{counted(len(record.real_worms), 'worm')} in this image", advice, _LEGEND
        if self.app.tasks.busy("segment"):
            return "Waiting for the model", "The worms will appear here by themselves.", ""
        return (
            "No worms looked for yet",
            "Press D to draw one, A to add one by a click, or G to find all.",
            "",
        )

    def _measure(self) -> None:
        """From the stored rows that worms.csv is made of, so that there is one number."""
        if (current := self.app.current) and (worm := current.worm) and not worm.rejected:
            folder, name, field = current.project.folder, current.name, current.field
            self.app.tasks.start(
                "rows", lambda _: folder.worm_rows(name, field), partial(self._show_values, worm)
            )

    def _show_values(self, worm: Worm, rows: list[dict[str, str]]) -> None:
        for cells in rows:
            if worm is self.current.worm and cells["worm"] == str(worm.number):
                self.values.setText(measurements(cells, self.current.field.channels))

    def _decide(self, verdict: Callable[..., Record], *arguments: str) -> None:
        self.current.decide(verdict, *arguments)

    def _exclude(self) -> None:
        self.current.decide(verdicts.exclude, self.current.chosen.excluded or REASONS[0])
        self.app.say(f"{WHY_EXCLUDED}   0 your own reason")

    def _type_in(self, field: QLineEdit) -> None:
        if self.current.chosen:
            field.setFocus()
            field.selectAll()

    def _save(self, field: QLineEdit) -> None:
        current = self.app.current
        if current and self._shown and field.isModified():
            field.setModified(False)
            operation = verdicts.set_note if field is self.note else verdicts.exclude
            self.app.act(current.editor.apply, operation, self._shown.number, field.text().strip())
