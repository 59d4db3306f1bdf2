"""The Nile red count: each worm's brightest pixels, as a percentage of the vehicle."""

from functools import partial

from qtpy.QtGui import QImage, QPainter

from wormsight.app.control.wording import paragraphs
from wormsight.app.steps.comparing import Comparing
from wormsight.app.steps.picked import Picked
from wormsight.app.steps.plot import Plot
from wormsight.app.view import painting, theme
from wormsight.app.view.boxes import column, form
from wormsight.app.view.choices import Choices
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.pages import page, table_text
from wormsight.app.view.panel import Step, show_outside
from wormsight.app.view.widgets import choice, label, number_in, set_choices, text_field
from wormsight.experiment.choices import ShareOf
from wormsight.experiment.lipid_counts import PIXELS, LipidSettings
from wormsight.experiment.lipids import Lipids, lipids
from wormsight.experiment.report.lipids import as_bars, results_table, thresholds_table
from wormsight.geometry.mask import coverage
from wormsight.results.reports import LIPIDS

_ABOUT = "In each experiment, the threshold is set so that this share of the vehicle's pixels pass it."
_SHARES_OF = [("the vehicle's worms", str(ShareOf.WORMS)), ("its whole images", str(ShareOf.FRAME))]


class LipidsStep(Step):
    shows_image = True

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.comparing = Comparing(self.hub, "Vehicle", self.refresh)
        self.channel, self.share_of = choice(), choice(_SHARES_OF)
        self.share, self.threshold = text_field(f"{LipidSettings.share:g}"), text_field("none: use the share")
        self.threshold.textChanged.connect(
            lambda text: [w.setEnabled(not text) for w in (self.share, self.share_of)]
        )
        self._choices = Choices(
            self.hub, self.refresh,
            stain=self.channel, share=self.share, share_of=self.share_of, lipid_threshold=self.threshold,
        )  # fmt: skip
        self.plot, self.tables, self.picked = Plot(self.hub), page(), Picked(self.hub)
        self.stage = column({self.plot: 3, self.tables: 2})
        self.report, self.warnings = self.button("Open the report", self._open_report), label(style="warning")
        legend = label("The pixels that pass are pink on the image.", "quiet")
        self._outcome = self.plot, self.report, legend, self.picked, self.warnings
        self.add(
            label("Count the pixels of lipid droplets", "heading"),
            label(_ABOUT, "quiet"),
            self.comparing,
            form({"Stain": self.channel, "Share (%)": self.share, "Share of": self.share_of}),
            form({"Or a fixed threshold": self.threshold}),
            self.primary("Count", self._count, "Return"), *self._outcome[1:],
        )  # fmt: skip
        self.column.addStretch()
        self._counted_on: object = None
        self.counted: Lipids | None = None
        self._stain = ""
        self._passing: tuple[object, QImage] | None = None

    def enter(self) -> None:
        self.comparing.read_layout()
        channels = self.hub.desk.editor.field.channels if self.hub.desk else ()
        set_choices(self.channel, [("The fluorescent channel", None), *((name, name) for name in channels)])
        self._choices.recall()
        self.overlay.extra = self._paint_passing

    def leave(self) -> None:
        self.overlay.extra = None

    def refresh(self) -> None:
        """Counts are shown only beside the worms and choices that gave them."""
        if self._counted_on != self._state():
            self.counted = self._counted_on = None
            self.tables.setHtml("The counts will appear here.")
        for widget in self._outcome:
            widget.setVisible(self.counted is not None)
        self.picked.refresh()

    def _state(self) -> object:
        return self.hub.project.reports.basis(), self.comparing.choices.values, self._choices.values

    def _count(self) -> None:
        share, threshold = number_in(self.share, "The share"), number_in(self.threshold, "The threshold")
        settings = LipidSettings(
            self.channel.currentData(),
            LipidSettings.share if share is None else share,
            ShareOf(self.share_of.currentData()),
            threshold,
        )
        project, design, method = self.hub.project, self.comparing.design(), self.comparing.method
        work = partial(lipids, project.folder, **design, settings=settings, method=method)
        self.hub.require_idle()
        self.hub.tasks.start(
            "lipids",
            lambda task: project.reports.make(LIPIDS, partial(work, progress=task.progress)),
            partial(self._show, self._state(), settings),
            "Counting",
        )

    def _show(self, state: object, settings: LipidSettings, counted: Lipids) -> None:
        self.counted, self._counted_on = counted, state
        self._stain = str(counted.study.measures[PIXELS].channel)
        tables = [results_table(counted.study, counted.results), thresholds_table(counted.thresholds)]
        self.tables.setHtml("<br>".join(table_text(table.headings, table.rows) for table in tables))
        self.warnings.setText(paragraphs(counted.warnings))
        self.plot.show_measure(counted.study, "lipid_percent", as_bars(counted.results), plate=False)

    def _paint_passing(self, painter: QPainter) -> None:
        counted, record, field = self.counted, self.desk.record, self.desk.editor.field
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
