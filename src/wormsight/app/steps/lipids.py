"""The Nile red count: each worm's brightest pixels, as a percentage of the vehicle."""

from qtpy.QtWidgets import QVBoxLayout, QWidget

from wormsight.app.control.wording import plain
from wormsight.app.steps.comparing import Comparing
from wormsight.app.steps.plot import Plot
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step, show_outside
from wormsight.app.view.widgets import (
    choice,
    form,
    label,
    number_in,
    page,
    set_choices,
    table_text,
    text_field,
)
from wormsight.experiment.choices import ShareOf
from wormsight.experiment.lipid_counts import LipidSettings
from wormsight.experiment.lipids import Lipids as Counted
from wormsight.experiment.lipids import lipids
from wormsight.experiment.report.lipids import results_table, thresholds_table

_ABOUT = "In each experiment, the threshold is set so that this share of the vehicle's pixels pass it."


class Lipids(Step):
    shows_image = True

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.comparing, self.channel = Comparing(self.hub, "Vehicle"), choice()
        self.share, self.threshold = text_field(f"{LipidSettings.share:g}"), text_field("none: use the share")
        self.share_of = choice(
            [("the vehicle's worms", str(ShareOf.WORMS)), ("its whole images", str(ShareOf.FRAME))]
        )
        self.threshold.textChanged.connect(
            lambda text: [w.setEnabled(not text) for w in (self.share, self.share_of)]
        )
        self.plot, self.tables = Plot(lambda image, worm: self.hub.act(self.hub.show, image, worm)), page()
        self.stage = QWidget()
        column = QVBoxLayout(self.stage)
        column.addWidget(self.plot, 3)
        column.addWidget(self.tables, 2)
        self.report, self.warnings = self.button("Open the report", self._open_report), label(style="warning")
        self.add(
            label("Count the pixels of lipid droplets", "heading"),
            label(_ABOUT, "quiet"),
            self.comparing,
            form({"Stain": self.channel, "Share (%)": self.share, "of": self.share_of}),
            form({"Or a fixed threshold": self.threshold}),
            self.primary("Count", self._count), self.report, self.warnings,
        )  # fmt: skip
        self.column.addStretch()
        self._counted_on: object = None
        self.counted: Counted | None = None

    def enter(self) -> None:
        self.comparing.read_layout()
        if self._counted_on != self._state():
            self._hide_counts()
        channels = self.hub.desk.editor.field.channels if self.hub.desk else ()
        set_choices(self.channel, [("The fluorescent channel", None), *((name, name) for name in channels)])

    def _count(self) -> None:
        share, threshold = number_in(self.share, "The share"), number_in(self.threshold, "The threshold")
        settings = LipidSettings(
            self.channel.currentData(),
            LipidSettings.share if share is None else share,
            ShareOf(self.share_of.currentData()),
            threshold,
        )
        folder, design, method = (
            self.hub.project.folder,
            self.comparing.design(),
            self.comparing.method.currentData(),
        )
        self.hub.require_idle()
        self._hide_counts()
        self._counted_on = self._state()
        self.hub.tasks.start(
            "report",
            lambda task: lipids(folder, **design, settings=settings, method=method, progress=task.progress),
            self._show,
            "Counting",
        )

    def _state(self) -> object:
        return self.comparing.conditions.layout, self.hub.project.folder.index()

    def _hide_counts(self) -> None:
        self.tables.setHtml("The counts will appear here.")
        for stale in (self.plot, self.report, self.warnings):
            stale.hide()

    def _show(self, counted: Counted) -> None:
        self.counted = counted
        tables = [results_table(counted.study, counted.results), thresholds_table(counted.thresholds)]
        self.tables.setHtml("<br>".join(table_text(table.headings, table.rows) for table in tables))
        self.warnings.setText(plain("\n\n".join(counted.warnings)))
        for widget in (self.plot, self.report, self.warnings):
            widget.show()
        self.plot.show_measure(counted.study, "lipid_percent", counted.results, plate=False)

    def _open_report(self) -> None:
        if self.counted:
            show_outside(self.counted.report)
