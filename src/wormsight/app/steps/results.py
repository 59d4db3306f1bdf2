"""Step 4: the plots, whose dots show their worms, and the report."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QStackedWidget

from wormsight.app.control.wording import explained, plain
from wormsight.app.steps.comparing import Comparing
from wormsight.app.steps.plot import Plot
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step, show_outside
from wormsight.app.view.widgets import choice, form, label, set_choices
from wormsight.errors import WormsightError
from wormsight.experiment.analysis import Analysis, analyze
from wormsight.experiment.checks import warnings_for
from wormsight.experiment.choices import Method
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.measures import choose_measures, label_of, measures_to_show
from wormsight.experiment.report.sections import summary_of
from wormsight.experiment.report.tables import result_notes
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables


class Results(Step):
    shows_image = True
    stage: QStackedWidget

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.plot = Plot(lambda image, worm: self.hub.act(self.hub.show, image, worm))
        self.notice, self.stage = label(style="title"), QStackedWidget()
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stage.addWidget(self.notice)
        self.stage.addWidget(self.plot)
        self.comparing, self.measure = Comparing(self.hub, "Control", self._study), choice()
        self.measure.activated.connect(lambda: self.hub.act(self._draw))
        self.notes, self.warnings, self.picked = label(style="quiet"), label(style="warning"), label()
        self.correct = self.button("Correct this worm", lambda: self.hub.step_wanted.emit("Review"))
        self.add(
            label("Compare", "heading"), self.comparing, form({"Measure": self.measure}),
            self.primary("Make the report", self._report),
            label("It opens in your browser, with all figures and statistics.", "quiet"),
            self.picked, self.correct, self.warnings, self.notes,
        )  # fmt: skip
        self.column.addStretch()
        self.study: Study | None = None

    def enter(self) -> None:
        self.comparing.read_layout()
        self._study()

    def refresh(self) -> None:
        desk = self.hub.desk
        worm = desk and desk.worm
        self.correct.setVisible(bool(worm))
        self.picked.setText(
            f"Worm {worm.number} of {self.hub.queue.label(desk.editor.name)}"
            if desk and worm
            else "Each small dot is a worm. Click one to see it."
        )

    def _tell(self, text: str) -> None:
        self.notice.setText(text)
        self.stage.setCurrentWidget(self.notice)

    def _study(self) -> None:
        self.study = None
        self.hub.tasks.drop("plot")
        for text in (self.notes, self.warnings):
            text.clear()
        try:
            folder, design = self.hub.project.folder, self.comparing.design()
        except WormsightError as error:
            self._tell(explained(error))
            return
        self._tell("")
        self.hub.tasks.start(
            "plot", lambda _: Study.of(Tables.of(folder), **design), self._list_measures, "Measuring"
        )

    def _list_measures(self, study: Study) -> None:
        self.study = study
        measures = measures_to_show(study, choose_measures(study))[0]
        set_choices(self.measure, [(label_of(study, measure), measure) for measure in measures])
        self.warnings.setText(plain("\n\n".join(warnings_for(study, study.channels))))
        self._draw()

    def _draw(self) -> None:
        study, measure = self.study, self.measure.currentData()
        if study is None:
            return
        if measure is None:
            raise WormsightError("These images hold no worms to plot.")
        results = compare_groups(study, [measure], Method(self.comparing.method.currentData()))
        self.stage.setCurrentWidget(self.plot)
        self.plot.show_measure(study, measure, results)
        self.notes.setText("\n\n".join([summary_of(study), *result_notes(study, results)]))

    def _report(self) -> None:
        folder, design, method = (
            self.hub.project.folder,
            self.comparing.design(),
            self.comparing.method.currentData(),
        )
        self.hub.require_idle()
        self.hub.tasks.start(
            "report",
            lambda task: analyze(folder, **design, method=method, progress=task.progress),
            self._show,
            "Making the report",
        )

    def _show(self, analysis: Analysis) -> None:
        self.hub.say(f"The report, its figures and its tables are in {analysis.report.parent}")
        show_outside(analysis.report)
