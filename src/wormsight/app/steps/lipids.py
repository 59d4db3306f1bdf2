"""The Nile red count: each worm's brightest pixels, as a percentage of the vehicle."""

from functools import partial

from qtpy.QtGui import QImage, QPainter

from wormsight.app.control.analysis_options import AnalysisOptions
from wormsight.app.steps.comparison import ComparisonControls, PlotStep
from wormsight.app.view import painting, theme
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Fold, RememberedFields, show_outside
from wormsight.app.view.widgets import choice, column, form, label, number_in, set_choices, text_field
from wormsight.experiment.choices import ShareOf
from wormsight.experiment.figures.dots import draw_dots
from wormsight.experiment.lipid_counts import PERCENT, PIXELS, LipidSettings
from wormsight.experiment.lipids import Lipids, lipids
from wormsight.experiment.report.lipids import as_bars, results_table
from wormsight.geometry.mask import coverage
from wormsight.results.reports import LIPIDS
from wormsight.wording import listed

_START = (
    "Nile red: each worm's brightest pixels, as a percentage of the vehicle's.\n\n"
    "Choose the vehicle at the right, and press Count."
)
_ABOUT = "Each plate's threshold lets this share of its vehicle's pixels pass."
_SHARES_OF = [("the vehicle's worms", str(ShareOf.WORMS)), ("its whole images", str(ShareOf.FRAME))]


class LipidsStep(PlotStep):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.comparison = ComparisonControls(self.app, "Vehicle", self.refresh)
        self.channel, self.share_of = choice(), choice(_SHARES_OF)
        self.share, self.threshold = text_field(f"{LipidSettings.share:g}"), text_field("none: use the share")
        self.threshold.textChanged.connect(
            lambda text: [w.setEnabled(not text) for w in (self.share, self.share_of)]
        )
        self._choices = RememberedFields(
            self.app, self.refresh,
            stain=self.channel, share=self.share, share_of=self.share_of, lipid_threshold=self.threshold,
        )  # fmt: skip
        self.page.addWidget(column({self.plot: 1, self.table: 0, self.note: 0}))
        self.report = self.button("Open the report", self._open_report)
        self.add(
            form({"Vehicle": self.comparison.control, "Stain": self.channel}),
            label("Threshold", "heading"), label(_ABOUT, "quiet"),
            form({"Share (%)": self.share, "Share of": self.share_of, "Or a fixed value": self.threshold}),
            self.primary("Count", self._count, "Return"), self.report, self.checks, self.clicked_worm,
            Fold(self.app, "Statistics", form(self.comparison.details)),
        )  # fmt: skip
        self.column.addStretch()
        self._counted_on: object = None
        self.counted: Lipids | None = None
        self._stain = ""
        self._passing: tuple[object, QImage] | None = None

    def enter(self) -> None:
        self.comparison.read_layout()
        channels = self.app.current.field.channels if self.app.current else ()
        set_choices(self.channel, [("The fluorescent channel", None), *((name, name) for name in channels)])
        self._choices.recall()
        self.overlay.extra = self._paint_passing

    def leave(self) -> None:
        self.overlay.extra = None
        self.hide_worm()

    def refresh(self) -> None:
        """Counts are shown only beside the worms and choices that gave them."""
        if self._counted_on != self._state():
            self.counted = self._counted_on = None
        if self.counted is None:
            self.tell(_START)
        self.report.setVisible(self.counted is not None)
        super().refresh()

    def _state(self) -> object:
        return self.app.project.reports.basis(), self.comparison.choices.values, self._choices.values

    def _count(self) -> None:
        share, threshold = number_in(self.share, "The share"), number_in(self.threshold, "The threshold")
        settings = LipidSettings(
            self.channel.currentData(),
            LipidSettings.share if share is None else share,
            ShareOf(self.share_of.currentData()),
            threshold,
        )
        project, design, method = self.app.project, self.comparison.design(), self.comparison.method
        styles = AnalysisOptions.of(project).appearance(design["layout"])
        work = partial(lipids, project.folder, **design, settings=settings, method=method, **styles)
        self.app.require_idle()
        self.app.tasks.start(
            "lipids",
            lambda task: project.reports.make(LIPIDS, partial(work, progress=task.progress)),
            partial(self._show, self._state()),
            "Counting",
        )

    def _show(self, state: object, counted: Lipids) -> None:
        self.counted, self._counted_on, study = counted, state, counted.study
        self._stain = str(study.measures[PIXELS].channel)
        self.page.setCurrentIndex(1)
        self.table.show_tables([results_table(study, counted.results)])
        levels = listed(map("{:g}".format, counted.thresholds["threshold"]), 8, quoted=False)
        self.note.setText(f"Pixels pass from {levels} upwards. Click a dot to see its worm's, in pink.")
        self.checks.show_checks(study, counted.checks)
        self.plot.show_drawing(lambda axes: draw_dots(axes, study, PERCENT, as_bars(counted.results)))

    def pick(self, image: str, number: int) -> None:
        if self.counted:
            self.app.act(self.show_worm, self.counted.study, [self._stain], image, number)

    def _paint_passing(self, painter: QPainter) -> None:
        counted, record, field = self.counted, self.current.record, self.current.field
        if counted is None or self._stain not in field.channels:
            return
        images = counted.study.images
        for experiment in images["experiment"][images["image"] == record.source.name]:
            if self._passing is None or self._passing[0] != (counted, record):
                passing = field.channels[self._stain] >= counted.thresholds["threshold"][experiment]
                passing &= coverage([worm.mask for worm in record.real_worms], record.shape) == 1
                passing &= coverage([worm.mask for worm in record.worms if worm.included], record.shape) > 0
                self._passing = (counted, record), painting.tinted({theme.BOUNDARY: passing}, 255)
            self.overlay.cover(painter, self._passing[1])

    def _open_report(self) -> None:
        if self.counted:
            show_outside(self.counted.report)
