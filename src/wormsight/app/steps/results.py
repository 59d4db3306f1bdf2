"""Step 4: the plots, whose dots show their worms, and the report."""

import operator
from functools import partial
from typing import Any

from qtpy.QtWidgets import QStackedWidget

from wormsight.app.control.analysis_options import AnalysisOptions, PlotData
from wormsight.app.control.gate import Gate
from wormsight.app.control.plot_views import GATE, GROUPS, VIEWS, PlotView, views_of
from wormsight.app.control.wording import explained
from wormsight.app.steps.comparison import ComparisonControls, PlotStep
from wormsight.app.steps.gate import GatePanel
from wormsight.app.steps.results_options import AddedOptions, GroupStyles
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Fold, RememberedFields, show_outside
from wormsight.app.view.widgets import choice, column, form, label, row, set_choices, text_field
from wormsight.errors import WormsightError
from wormsight.experiment.analysis import Analysis, analyze
from wormsight.experiment.defined import with_definitions
from wormsight.experiment.findings import Findings
from wormsight.experiment.measures import channels_of
from wormsight.results.reports import ANALYSIS

_WAITING = "Worms are still being found. The results appear when that is done."


class ResultsStep(PlotStep):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.data: PlotData | None = None
        self.views: dict[str, PlotView] = {}
        self.view, self._wanted, self._is_waiting = GROUPS, "", False
        self.gate = GatePanel(self.app, self.pick, self._ask)
        self._build_page()
        self.comparison, self.measure = ComparisonControls(self.app, "Control", self._study), choice()
        self.positive, self.pairs = choice(), text_field("mut vs rescue; mut vs N2, or: all")
        self._choices = RememberedFields(
            self.app, self._compare, measure=self.measure, positive=self.positive, pairs=self.pairs
        )
        self.formula = text_field("such as ratio = gfp / red")
        self.formula.returnPressed.connect(lambda: self.app.act(self._define))
        self.added, self.styles = AddedOptions(self.app, self._study), GroupStyles(self.app, self._study)
        self.statistics = Fold(
            self.app, "Statistics",
            form({"Pairs": self.pairs, "Positive control": self.positive} | self.comparison.details),
            self.button("Add a results folder\u2026", self.added.add_folder),
        )  # fmt: skip
        self.add(
            form({"Control": self.comparison.control, "Show": self.measure}), self.added, self.gate,
            self.primary("Make the report", self._report, "Return"),
            self.checks, self.clicked_worm,
            Fold(
                self.app, "New measure", self.formula,
                label("Use the channels' names, length, area and the like. Enter adds it.", "quiet"),
            ),
            self.statistics,
            Fold(self.app, "Names, colours and order", self.styles),
        )  # fmt: skip
        self.column.addStretch()

    def _build_page(self) -> None:
        self._panes = QStackedWidget()
        self.tabs = {name: self.button(name, partial(self._show_view, name)) for name in VIEWS}
        for tab in self.tabs.values():
            tab.setCheckable(True)
        for pane in (self.plot, self.gate.plot):
            self._panes.addWidget(pane)
        self.page.addWidget(
            column({row(*self.tabs.values()): 0, self._panes: 1, self.table: 0, self.note: 0})
        )

    def enter(self) -> None:
        self.comparison.read_layout()
        names = [group.label for group in self.comparison.conditions.groups]
        set_choices(self.positive, [("None: this is no screen", None), *zip(names, names, strict=True)])
        self._study()

    def refresh(self) -> None:
        if self._is_waiting != self.app.tasks.busy("segment"):
            self.enter()
        self.gate.setVisible(self.page.currentIndex() == 1 and self.view == GATE)
        super().refresh()

    def _explain(self, error: WormsightError) -> None:
        self.tell(explained(error))
        if error.options:  # it names a control that may be folded away
            self.statistics.set_open(True)

    def _study(self) -> None:
        self.data, self._is_waiting = None, self.app.tasks.busy("segment")
        self.app.tasks.drop("plot")
        self.added.refresh()
        self.tell(_WAITING if self._is_waiting else "")
        project = self.app.project
        try:
            work = partial(PlotData.of, project.folder, self.comparison.design(), AnalysisOptions.of(project))
        except WormsightError as error:
            self._explain(error)
            return

        def attempt(_: object) -> PlotData | WormsightError:
            try:
                return work()
            except WormsightError as error:
                return error

        if not self._is_waiting:
            self.app.tasks.start("plot", attempt, self._list, "Measuring")

    def _list(self, data: PlotData | WormsightError) -> None:
        if isinstance(data, WormsightError):
            self._explain(data)
            return
        self.data = data
        set_choices(self.measure, [(title, name) for name, title in data.measures.items()])
        self._choices.recall()
        self.styles.show_groups(data.study)
        wanted, self._wanted = self._wanted, ""
        if wanted in data.measures:
            self.measure.setCurrentIndex(self.measure.findData(wanted))
            self._choices.save("measure")
        else:
            self._compare()

    def _statistics(self) -> dict[str, Any]:
        pairs = [text for text in self.pairs.text().split(";") if text.strip()]
        positive = self.positive.currentData()
        return {"method": self.comparison.method, "pairs": pairs, "positive_control": positive}

    def _compare(self) -> None:
        if not (data := self.data):
            return
        try:
            if not (measure := self.measure.currentData()):
                raise WormsightError("These images hold no worms to plot.")
            found = Findings.of(data.study, [measure], **self._statistics())
        except WormsightError as error:
            self._explain(error)
            return
        self.views = views_of(data, found, measure)
        self.checks.show_checks(data.study, found.checks)
        self.page.setCurrentIndex(1)
        self._show_view(self.view if self.view in self.views else GROUPS)

    def _show_view(self, name: str) -> None:
        self.view, view = name, self.views[name]
        for other, tab in self.tabs.items():
            tab.setVisible(other in self.views)
            tab.setChecked(other == name)
        self.table.show_tables(view.tables)
        self.note.setText(view.note)
        self.hide_worm()
        self._panes.setCurrentWidget(self.plot if view.draw else self.gate.plot)
        if view.draw:
            self.plot.show_drawing(view.draw)
        elif self.data:
            self.gate.show_gate(Gate(self.data.study, self.measure.currentData()))

    def pick(self, image: str, number: int) -> None:
        if self.data:
            channels = channels_of(self.data.study, [self.measure.currentData()])
            self.app.act(self.show_worm, self.data.study, channels, image, number)

    def _define(self) -> None:
        if self.formula.text().strip():
            self._ask("define", self.formula.text().strip())
            self.formula.clear()

    def _ask(self, kind: str, text: str) -> None:
        """It is tried first, so that what is remembered always worked once."""
        if self.data is None:
            raise WormsightError("Wait for the plot, or choose the control first.")
        with_definitions(self.data.study, **{kind: [text]})
        self.view, self._wanted = GROUPS, text.partition("=")[0].strip() * (kind == "define")
        self.added.add_text(kind, text)

    def _report(self) -> None:
        project = self.app.project
        lead = [self.measure.currentData()] if self.data and self.measure.count() else []
        arguments = AnalysisOptions.of(project).arguments(project.folder, self.comparison.design())
        work = partial(analyze, **arguments, **self._statistics(), lead=lead)
        make = partial(project.reports.make, ANALYSIS) if arguments["out"] is None else operator.call
        self.app.require_idle()
        self.app.tasks.start(
            "report",
            lambda task: make(partial(work, progress=task.progress)),
            self._show,
            "Making the report",
        )

    def _show(self, analysis: Analysis) -> None:
        self.app.say(f"The report, its figures and its tables are in {analysis.report.parent}")
        show_outside(analysis.report)
