"""Step 4: the plots, whose dots show their worms, and the report."""

from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QStackedWidget

from wormsight.app.control.findings import Findings
from wormsight.app.control.wording import explained, paragraphs
from wormsight.app.steps.comparing import Comparing
from wormsight.app.steps.picked import Picked
from wormsight.app.steps.plot import Plot, picture_of
from wormsight.app.view.boxes import column, form
from wormsight.app.view.choices import Choices
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.pages import page, table_text
from wormsight.app.view.panel import Step, show_outside
from wormsight.app.view.widgets import Picture, choice, label, set_choices
from wormsight.errors import WormsightError
from wormsight.experiment.analysis import Analysis, analyze
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.figures.profiles import profile_plot
from wormsight.experiment.report.sections import summary_of
from wormsight.experiment.report.tables import result_notes, results_table
from wormsight.results.reports import ANALYSIS

_WAITING = "Worms are still being found. The results appear when that is done."


class Results(Step):
    shows_image = True
    stage: QStackedWidget

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.plot, self.table, self.profile = Plot(self.hub), page(), Picture()
        self.notice, self.stage = label(style="title"), QStackedWidget()
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.setStyleSheet("font-size: 11px")
        self._dots = column({self.plot: 4, self.table: 1})
        for widget in (self.notice, self._dots, self.profile):
            self.stage.addWidget(widget)
        self.comparing, self.measure = Comparing(self.hub, "Control", self._study), choice()
        self._choices = Choices(self.hub, self._draw, measure=self.measure)
        self.notes, self.warnings, self.picked = (
            label(style="quiet"),
            label(style="warning"),
            Picked(self.hub),
        )
        self.add(
            label("Compare", "heading"), self.comparing, form({"Show": self.measure}),
            self.primary("Make the report", self._report, "Return"),
            label("It opens in your browser, with all figures and statistics.", "quiet"),
            self.picked, self.warnings, self.notes,
        )  # fmt: skip
        self.column.addStretch()
        self.findings: Findings | None = None
        self._is_waiting = False

    def enter(self) -> None:
        self.comparing.read_layout()
        self._study()

    def refresh(self) -> None:
        self.picked.refresh()
        self.picked.setVisible(self.stage.currentWidget() is self._dots)
        if self._is_waiting != self.hub.tasks.busy("segment"):
            self.enter()

    def _tell(self, text: str) -> None:
        self.notice.setText(text)
        self.stage.setCurrentWidget(self.notice)

    def _study(self) -> None:
        self.findings, self._is_waiting = None, self.hub.tasks.busy("segment")
        self.hub.tasks.drop("plot")
        for text in (self.notes, self.warnings):
            text.clear()
        try:
            folder, design = self.hub.project.folder, self.comparing.design()
        except WormsightError as error:
            self._tell(explained(error))
            return
        self._tell(_WAITING if self._is_waiting else "")
        if not self._is_waiting:
            self.hub.tasks.start("plot", lambda _: Findings.of(folder, design), self._list, "Measuring")

    def _list(self, findings: Findings) -> None:
        self.findings = findings
        options = [(text, partial(self._draw_dots, findings, m)) for m, text in findings.measures.items()]
        options += [
            (f"Along the body: {text}", partial(self._draw_profile, findings, measure))
            for measure, text in findings.profiles.items()
        ]
        set_choices(self.measure, options)
        self._choices.recall()
        self.warnings.setText(paragraphs(findings.warnings))
        self._draw()

    def _draw(self) -> None:
        if self.findings and not self.measure.count():
            self._tell("These images hold no worms to plot.")
        elif self.findings:
            self.measure.currentData()()

    def _draw_dots(self, findings: Findings, measure: str) -> None:
        study = findings.study
        results = compare_groups(study, [measure], self.comparing.method)
        table = results_table(study, results)
        self.table.setHtml(table_text(table.headings, table.rows))
        self.stage.setCurrentWidget(self._dots)
        self.plot.show_measure(study, measure, results)
        self.notes.setText("\n\n".join([summary_of(study), *result_notes(study, results)]))

    def _draw_profile(self, findings: Findings, measure: str) -> None:
        means, text = findings.profile(measure), findings.profiles[measure]
        draw = partial(profile_plot, findings.study, means, text, findings.means.unit)
        self.profile.set_pixels(picture_of(draw))
        self.stage.setCurrentWidget(self.profile)
        self.notes.setText(findings.profile_note)

    def _report(self) -> None:
        project = self.hub.project
        design, method = self.comparing.design(), self.comparing.method
        measures = self.findings.to_report(self.measure.currentText()) if self.findings else []
        work = partial(analyze, project.folder, **design, method=method, measures=measures)
        self.hub.require_idle()
        self.hub.tasks.start(
            "report",
            lambda task: project.reports.make(ANALYSIS, partial(work, progress=task.progress)),
            self._show,
            "Making the report",
        )

    def _show(self, analysis: Analysis) -> None:
        self.hub.say(f"The report, its figures and its tables are in {analysis.report.parent}")
        show_outside(analysis.report)
