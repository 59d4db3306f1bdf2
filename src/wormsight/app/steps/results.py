"""Step 4: the plots, whose dots show their worms, and the report."""

import operator
from functools import partial
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QStackedWidget

from wormsight.app.control.gate import Gate
from wormsight.app.control.questions import Answers, Questions
from wormsight.app.control.views import GATE, GROUPS, VIEWS, View, views_of
from wormsight.app.control.wording import explained
from wormsight.app.steps.comparing import Comparing
from wormsight.app.steps.gate import GatePanel
from wormsight.app.steps.picked import Picked
from wormsight.app.steps.plot import Plot, show_tables
from wormsight.app.steps.results_parts import Asked, CheckList, Looks
from wormsight.app.view.boxes import column, form, row
from wormsight.app.view.choices import Choices
from wormsight.app.view.folds import Fold
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.pages import page
from wormsight.app.view.panel import Step, show_outside
from wormsight.app.view.widgets import choice, label, set_choices, text_field
from wormsight.errors import WormsightError
from wormsight.experiment.analysis import Analysis, analyze
from wormsight.experiment.defined import with_definitions
from wormsight.experiment.findings import Findings
from wormsight.experiment.measures import channels_of
from wormsight.results.reports import ANALYSIS

_WAITING = "Worms are still being found. The results appear when that is done."


class Results(Step):
    shows_image = True
    stage: QStackedWidget

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.answers: Answers | None = None
        self.views: dict[str, View] = {}
        self.view, self._wanted, self._is_waiting = GROUPS, "", False
        self.gate = GatePanel(self.hub, self._pick, self._ask)
        self._build_stage()
        self.comparing, self.measure = Comparing(self.hub, "Control", self._study), choice()
        self.positive, self.pairs = choice(), text_field("mut vs rescue; mut vs N2, or: all")
        self._choices = Choices(
            self.hub, self._answer, measure=self.measure, positive=self.positive, pairs=self.pairs
        )
        self.formula = text_field("such as ratio = gfp / red")
        self.formula.returnPressed.connect(lambda: self.hub.act(self._define))
        self.asked, self.looks = Asked(self.hub, self._study), Looks(self.hub, self._study)
        self.checks, self.picked = CheckList(self.hub), Picked(overlay)
        self.add(
            form({"Control": self.comparing.control, "Show": self.measure}), self.asked, self.gate,
            self.primary("Make the report", self._report, "Return"),
            self.checks, self.picked,
            Fold(
                self.hub, "New measure", self.formula,
                label("Use the channels' names, length, area and the like. Enter adds it.", "quiet"),
            ),
            Fold(
                self.hub, "Statistics",
                form({"Pairs": self.pairs, "Positive control": self.positive} | self.comparing.details),
                self.button("Add a results folder\u2026", self.asked.add_folder),
            ),
            Fold(self.hub, "Names, colours and order", self.looks),
        )  # fmt: skip
        self.column.addStretch()

    def _build_stage(self) -> None:
        self.plot, self.table, self.note = Plot(self._pick), page(), label(style="quiet")
        self.notice, self.stage, self._sheets = label(style="title"), QStackedWidget(), QStackedWidget()
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tabs = {name: self.button(name, partial(self._show_view, name)) for name in VIEWS}
        for tab in self.tabs.values():
            tab.setCheckable(True)
        for sheet in (self.plot, self.gate.plot):
            self._sheets.addWidget(sheet)
        self._shown = column({row(*self.tabs.values()): 0, self._sheets: 1, self.table: 0, self.note: 0})
        for widget in (self.notice, self._shown):
            self.stage.addWidget(widget)

    def enter(self) -> None:
        self.comparing.read_layout()
        names = [group.label for group in self.comparing.conditions.groups]
        set_choices(self.positive, [("None: this is no screen", None), *zip(names, names, strict=True)])
        self._study()

    def refresh(self) -> None:
        self.picked.refresh()
        self.picked.setVisible(self.stage.currentWidget() is self._shown and self.view in (GROUPS, GATE))
        if self._is_waiting != self.hub.tasks.busy("segment"):
            self.enter()

    def _tell(self, text: str) -> None:
        self.notice.setText(text)
        self.stage.setCurrentWidget(self.notice)
        self.gate.hide()
        self.checks.hide()

    def _study(self) -> None:
        self.answers, self._is_waiting = None, self.hub.tasks.busy("segment")
        self.hub.tasks.drop("plot")
        self.asked.refresh()
        self._tell(_WAITING if self._is_waiting else "")
        project = self.hub.project
        try:
            work = partial(Answers.of, project.folder, self.comparing.design(), Questions.of(project))
        except WormsightError as error:
            self._tell(explained(error))
            return

        def attempt(_: object) -> Answers | WormsightError:
            try:
                return work()
            except WormsightError as error:
                return error

        if not self._is_waiting:
            self.hub.tasks.start("plot", attempt, self._list, "Measuring")

    def _list(self, answers: Answers | WormsightError) -> None:
        if isinstance(answers, WormsightError):
            self._tell(explained(answers))
            return
        self.answers = answers
        set_choices(self.measure, [(title, name) for name, title in answers.measures.items()])
        self._choices.recall()
        self.looks.show_groups(answers.study)
        wanted, self._wanted = self._wanted, ""
        if wanted in answers.measures:
            self.measure.setCurrentIndex(self.measure.findData(wanted))
            self._choices.save("measure")
        else:
            self._answer()

    def _statistics(self) -> dict[str, Any]:
        pairs = [text for text in self.pairs.text().split(";") if text.strip()]
        return {
            "method": self.comparing.method,
            "pairs": pairs,
            "positive_control": self.positive.currentData(),
        }

    def _answer(self) -> None:
        if not (answers := self.answers):
            return
        try:
            if not (measure := self.measure.currentData()):
                raise WormsightError("These images hold no worms to plot.")
            found = Findings.of(answers.study, [measure], **self._statistics())
        except WormsightError as error:
            self._tell(explained(error))
            return
        self.views = views_of(answers, found, measure)
        self.checks.show_checks(answers.study, found.checks)
        self.stage.setCurrentWidget(self._shown)
        self._show_view(self.view if self.view in self.views else GROUPS)

    def _show_view(self, name: str) -> None:
        self.view, view = name, self.views[name]
        for other, tab in self.tabs.items():
            tab.setVisible(other in self.views)
            tab.setChecked(other == name)
        show_tables(self.table, view.tables)
        self.note.setText(view.note)
        self.gate.setVisible(name == GATE)
        self._sheets.setCurrentWidget(self.plot if view.draw else self.gate.plot)
        if view.draw:
            self.plot.show_drawing(view.draw)
        elif self.answers:
            self.gate.show_gate(Gate(self.answers.study, self.measure.currentData()))

    def _pick(self, image: str, number: int) -> None:
        if self.answers:
            study = self.answers.study
            self.hub.act(
                self.picked.show_worm, study, channels_of(study, [self.measure.currentData()]), image, number
            )

    def _define(self) -> None:
        if self.formula.text().strip():
            self._ask("define", self.formula.text().strip())
            self.formula.clear()

    def _ask(self, kind: str, text: str) -> None:
        """It is tried first, so that what is remembered always worked once."""
        if self.answers is None:
            raise WormsightError("Wait for the plot, or choose the control first.")
        with_definitions(self.answers.study, **{kind: [text]})
        self.view, self._wanted = GROUPS, text.partition("=")[0].strip() * (kind == "define")
        self.asked.add_text(kind, text)

    def _report(self) -> None:
        project, lead = (
            self.hub.project,
            [self.measure.currentData()] if self.answers and self.measure.count() else [],
        )
        arguments = Questions.of(project).arguments(project.folder, self.comparing.design())
        work = partial(analyze, **arguments, **self._statistics(), lead=lead)
        make = partial(project.reports.make, ANALYSIS) if arguments["out"] is None else operator.call
        self.hub.require_idle()
        self.hub.tasks.start(
            "report",
            lambda task: make(partial(work, progress=task.progress)),
            self._show,
            "Making the report",
        )

    def _show(self, analysis: Analysis) -> None:
        self.hub.say(f"The report, its figures and its tables are in {analysis.report.parent}")
        show_outside(analysis.report)
