"""Step 3: say which images had which condition."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.conditions import Conditions
from wormsight.app.steps.plate import Plate, has_wells
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Rows, Step
from wormsight.app.view.widgets import choice, column, form, label, set_choices, text_field
from wormsight.errors import WormsightError
from wormsight.experiment.groups import group_key
from wormsight.wording import counted, listed

_ON_REPLICATES = (
    "A replicate is an independent repeat of the experiment."
    " To paint only replicates, leave the condition empty."
)
_MOST_LISTED = 8
_ANSWERS = {"by": "Yes, compare its values", "ignore": "No, pool over them"}


class ConditionsStep(Step):
    conditions: Conditions

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.condition = text_field("such as N2, or DMSO")
        self.dose = text_field("optional, such as 10 \u00b5M")
        self.replicate = text_field("optional, such as day 1")
        self.erase = self.check("Erase instead", lambda _: None, "E")
        self.plate, self.plates = Plate(lambda images: self.app.act(self._paint, images)), choice()
        self.plates.activated.connect(lambda: self.app.do(self.refresh))
        self.legend, self.gap, self._hint = Rows(self.app), label(style="warning"), label()
        self.as_list = self.check("Show the images as a list", lambda _: None)
        self.question = Rows(self.app)
        self.page = column({self._hint: 0, self.plates: 0, self.plate: 1})
        self.add(
            label("Paint with", "heading"),
            form({"Condition": self.condition, "Dose": self.dose, "Replicate": self.replicate}),
            label(_ON_REPLICATES, "quiet"),
            self.erase, self.as_list,
            self.undo_redo(lambda: self.conditions.undo(), lambda: self.conditions.redo()),
            label("Or take them from", "heading"),
            self.button("An Excel or CSV file\u2026", self._load),
            self.button("The names of the subfolders", lambda: self.conditions.use_subfolders()),
            self.question,
            label("So far", "heading"), self.legend, self.gap,
            self.primary("See the results", lambda: self.app.step_wanted.emit("Results")),
        )  # fmt: skip
        self.column.addStretch()
        self._read_for: list[str] | None = None
        self._shown: object = None

    def enter(self) -> None:
        names = self.app.project.names()
        if names != self._read_for:
            project = self.app.project
            self.conditions, self._read_for = Conditions(project.folder.path, names, project.places()), names

    def refresh(self) -> None:
        if self._read_for is None or self._shown == self._view():
            return
        layout = self.conditions.layout
        self.as_list.setVisible(has_wells(layout.entries))
        is_plate = has_wells(layout.entries) and not self.as_list.isChecked()
        plates = list(dict.fromkeys(entry.plate for entry in layout.entries)) if is_plate else []
        set_choices(self.plates, [(f"Plate: {plate}", plate) for plate in plates])
        self.plates.setVisible(len(plates) > 1)
        entries = [
            entry for entry in layout.entries if not is_plate or entry.plate == self.plates.currentData()
        ]
        self.plate.show_entries(entries, self.conditions.groups, is_plate)
        self._hint.setText(
            "Type a condition at the right, then drag over its wells, or click a row's or a column's heading."
            if is_plate
            else "Type a condition at the right, then drag over its images."
        )
        self._show_legend()
        self._shown = self._view()

    def _show_legend(self) -> None:
        groups, unassigned = self.conditions.groups, self.conditions.unassigned
        images = Counter(group_key(entry.condition, entry.dose) for entry in self.conditions.layout.entries)
        lines = []
        for group in groups[:_MOST_LISTED]:
            key = group_key(group.condition, group.dose)
            lines.append(label(f"{group.label}: {counted(images[key], 'image')}"))
            lines[-1].setStyleSheet(
                f"border-left: 16px solid {self.plate.cells.colours[key]}; padding-left: 4px"
            )
        if not groups:
            lines.append(label("No conditions: all images count as one group.", "quiet"))
        elif groups[_MOST_LISTED:]:
            lines.append(label(f"and {len(groups) - _MOST_LISTED:,} more", "quiet"))
        self.legend.set_rows(lines)
        gap = f"{counted(unassigned, 'image')} without a condition will be left out."
        self.gap.setText(gap if unassigned and groups else "")

    def take(self, paths: Sequence[Path]) -> None:
        self._read(paths[0], {"by": [], "ignore": []})

    def _read(self, path: Path, answers: dict[str, list[str]]) -> None:
        """A column that could be a factor is asked about, with a button for each answer."""
        self.question.set_rows([])
        try:
            self.conditions.load(path, self.app.project.other_files(), **answers)
        except WormsightError as error:
            if not (options := [option for option in error.options if option.name in _ANSWERS]):
                raise
            name = str(options[0].value)
            text = f"The column {listed([name])} varies within a condition. Is it a treatment?"
            buttons = [
                self.button(words, partial(self._read, path, answers | {kind: [*answers[kind], name]}))
                for kind, words in _ANSWERS.items()
            ]
            self.question.set_rows([label(text, "warning"), *buttons])

    def _view(self) -> object:
        return self.conditions.layout, self.plates.currentText(), self.as_list.isChecked()

    def _paint(self, images: list[str]) -> None:
        if self.erase.isChecked():
            self.conditions.clear(images)
        else:
            self.conditions.paint(images, self.condition.text(), self.dose.text(), self.replicate.text())

    def _load(self) -> None:
        if file := QFileDialog.getOpenFileName(
            self, "Choose a layout", "", "Tables (*.xlsx *.csv *.tsv *.txt)"
        )[0]:
            self.take([Path(file)])
