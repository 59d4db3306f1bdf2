"""The checks, the options that a person has added, and the groups' styles, in step 4's panel."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.analysis_options import AnalysisOptions
from wormsight.app.control.wording import control, paragraphs
from wormsight.app.state import AppState
from wormsight.app.view import theme
from wormsight.app.view.panel import Panel, Rows
from wormsight.app.view.widgets import choice, form, label, row, set_choices, text_field
from wormsight.errors import Option
from wormsight.experiment.checks.check import Check, Gravity
from wormsight.experiment.figures.style import COLOURS, CONTROL_COLOUR
from wormsight.experiment.study import Study
from wormsight.results.folder import ResultsFolder
from wormsight.wording import listed

_GRAVITIES = {Gravity.WITHHELD: theme.BAD, Gravity.DOUBT: theme.DOUBT, Gravity.NOTE: theme.LINE}
_COLOURS = ("Blue", "Orange", "Green", "Pink", "Sky blue", "Vermilion", "Black", "Grey")


class CheckList(Rows):
    def show_checks(self, study: Study, checks: Sequence[Check]) -> None:
        def word(option: Option) -> str:
            is_measure = option.name == "measure" and option.value
            return listed([study.measures[str(option.value)].title]) if is_measure else control(option)

        def short(quoted: re.Match[str]) -> str:
            """An image as the list of step 2 calls it."""
            return self.app.queue.label(quoted[0]) if quoted[0] in self.app.queue.summaries else quoted[0]

        texts = (check.line(study.groups).worded(word) for check in checks)
        lines = [label(paragraphs([re.sub("(?<=\u201c)[^\u201d]+", short, text)])) for text in texts]
        for line, check in zip(lines, checks, strict=True):
            line.setStyleSheet(
                f"border-left: 3px solid {_GRAVITIES[check.gravity]}; padding-left: 4px; font-size: 12px"
            )
        self.set_rows(lines)


class AddedOptions(Rows):
    """The measures, choices of worms and folders that a person has added, each with its way out."""

    def __init__(self, app: AppState, changed: Callable[[], None]) -> None:
        super().__init__(app)
        self._changed = changed

    def refresh(self) -> None:
        options, rows = AnalysisOptions.of(self.app.project), []
        for kind, form_of in (("define", "{}"), ("where", "Only worms with {}"), ("folders", "With {}")):
            for text in getattr(options, kind):
                remove = self.button("Remove", partial(self._remove, kind, text))
                remove.setFixedWidth(remove.sizeHint().width())
                shown = "/".join(Path(text).parts[-2:]) if kind == "folders" else text
                rows.append(row(label(paragraphs([form_of.format(shown)]), "quiet"), remove))
        self.set_rows(rows)

    def add_text(self, kind: str, text: str) -> None:
        options = AnalysisOptions.of(self.app.project)
        options.change(self.app.project, **{kind: tuple(dict.fromkeys([*getattr(options, kind), text]))})
        self._changed()

    def add_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Choose another results folder of this experiment"):
            self.add_text("folders", str(ResultsFolder.open(path).path))

    def _remove(self, kind: str, text: str) -> None:
        options = AnalysisOptions.of(self.app.project)
        options.change(
            self.app.project, **{kind: tuple(own for own in getattr(options, kind) if own != text)}
        )
        self._changed()


class GroupStyles(Panel):
    """The groups' names, colours and order in the figures."""

    def __init__(self, app: AppState, changed: Callable[[], None]) -> None:
        super().__init__(app)
        self._changed, self._order = changed, list[str]()
        self.group, self.title = choice(), text_field("as in the layout")
        self.colour = choice([("Automatic", ""), *zip(_COLOURS, (*COLOURS, CONTROL_COLOUR), strict=True)])
        self.group.activated.connect(self._recall)
        self.title.editingFinished.connect(lambda: app.act(self._set, "labels", self.title.text().strip()))
        self.colour.activated.connect(lambda: app.act(self._set, "colours", self.colour.currentData()))
        self.add(
            form({"Group": self.group, "Call it": self.title, "Colour": self.colour}),
            row(
                self.button("Move left", partial(self._move, -1)),
                self.button("Move right", partial(self._move, 1)),
            ),
        )

    def show_groups(self, study: Study) -> None:
        self._order = [study.groups[group].label for group in study.shown_order]
        set_choices(self.group, [(name, name) for name in self._order])
        self._recall()

    def _recall(self) -> None:
        options, name = AnalysisOptions.of(self.app.project), self.group.currentText()
        self.title.setText(options.labels.get(name, ""))
        self.colour.setCurrentIndex(self.colour.findData(options.colours.get(name, "")))

    def _set(self, kind: str, text: str) -> None:
        options, name = AnalysisOptions.of(self.app.project), self.group.currentText()
        if getattr(options, kind).get(name, "") != text:
            options.change(self.app.project, **{kind: getattr(options, kind) | {name: text}})
            self._changed()

    def _move(self, step: int) -> None:
        if self._order:
            index = self._order.index(self.group.currentText())
            self._order.insert(max(index + step, 0), self._order.pop(index))
            AnalysisOptions.of(self.app.project).change(self.app.project, order=tuple(self._order))
            self._changed()
