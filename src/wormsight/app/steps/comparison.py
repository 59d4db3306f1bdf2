"""What Results and Lipids share: the choice of control and test, a plot, and the worm behind a dot."""

from collections.abc import Callable, Sequence
from typing import Any

from qtpy.QtWidgets import QStackedWidget, QWidget

from wormsight.app.control.conditions import Conditions
from wormsight.app.control.wording import paragraphs
from wormsight.app.state import AppState
from wormsight.app.steps.plot import Plot, TablePane
from wormsight.app.steps.results_options import CheckList
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Panel, RememberedFields, Step
from wormsight.app.view.widgets import choice, grid, label, notice, set_choices
from wormsight.errors import WormsightError
from wormsight.experiment.choices import StatisticalTest, Unit
from wormsight.experiment.study import Study

_UNITS = [("As the layout suggests", ""), *((f"Each {unit}", str(unit)) for unit in Unit)]
_POOLS = [("nothing", ()), *((name, (name,)) for name in ("plate", "replicate", "names"))]
_METHODS = [("t-test, Holm", str(StatisticalTest.T_TEST)), ("ANOVA, Bonferroni", str(StatisticalTest.ANOVA))]


class ComparisonControls:
    """A step puts `control` first, and folds the `details` away."""

    def __init__(self, app: AppState, control_is_called: str, changed: Callable[[], None]) -> None:
        self.app, self._called = app, control_is_called
        self.control, self.unit, self.test, self.pool = map(choice, ((), _UNITS, _METHODS, _POOLS))
        self.unit.setToolTip("What counts as one observation. The worms of one image are not independent.")
        self.pool.setToolTip("Each group is compared with the controls of its own plate and replicate.")
        self.choices = RememberedFields(
            app, changed, control=self.control, unit=self.unit, test=self.test, pool=self.pool
        )
        self.details: dict[str, QWidget] = {
            "One sample (n)": self.unit,
            "Test": self.test,
            "Pool over": self.pool,
        }

    @property
    def method(self) -> StatisticalTest:
        return StatisticalTest(self.test.currentData())

    def read_layout(self) -> None:
        project = self.app.project
        self.conditions = Conditions(project.folder.path, project.names(), project.places())
        groups = [(group.label, index) for index, group in enumerate(self.conditions.groups)]
        set_choices(self.control, [("Choose\u2026", None), *groups] if len(groups) > 1 else groups)
        self.choices.recall()

    def design(self) -> dict[str, Any]:
        """The arguments of `Study.of` after the tables."""
        design = {"layout": self.conditions.layout, "control": None, "unit": self.unit.currentData() or None}
        design["ignore"] = self.pool.currentData()
        if not self.conditions.groups:
            return design | {"layout": self.conditions.as_one()}
        if self.control.currentData() is None:
            raise WormsightError(f"Choose the {self._called.lower()} at the right.")
        control = self.conditions.groups[self.control.currentData()]
        return design | {"control": control.condition, "control_dose": str(control.dose)}


class PlotStep(Step):
    """The plot has the whole page, until a click on a dot brings up that worm's image."""

    page: QStackedWidget

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.plot, self.table, self.note = Plot(self.pick), TablePane(), label(style="quiet")
        self.notice, self.page, self.checks = notice(), QStackedWidget(), CheckList(self.app)
        self.page.addWidget(self.notice)
        self._whose = label(style="heading")
        correct = self.button("Correct it", lambda: self.app.step_wanted.emit("Review"))
        self.clicked_worm = Panel(self.app)
        self.clicked_worm.add(self._whose, grid(2, [correct, self.button("Hide it", self.hide_worm, "Esc")]))

    def pick(self, image: str, number: int) -> None:
        raise NotImplementedError

    def show_worm(self, study: Study, channels: Sequence[str], image: str, number: int) -> None:
        """In the channels that were plotted, over the one that it was found in."""
        folder, name = study.tables.source_of(image)
        if folder is not self.app.project.folder:
            raise WormsightError(f"That is worm {number} of {name}. To see it, open {folder.path}")
        self.app.do(self.app.show, name, number)
        self.shows_image = self.current.name == name
        for index, channel in enumerate(self.overlay.canvas.layers):
            self.overlay.canvas.set_visible(channel, channel in channels or not index)

    def tell(self, text: str) -> None:
        """In place of the plot."""
        self.notice.setText(text)
        self.page.setCurrentWidget(self.notice)
        self.table.clear()
        self.checks.hide()
        self.hide_worm()

    def hide_worm(self) -> None:
        self.shows_image = False

    def refresh(self) -> None:
        self.clicked_worm.setVisible(self.shows_image)
        if self.shows_image:
            worm, image = self.current.worm, self.app.queue.label(self.current.name)
            self._whose.setText(paragraphs([f"Worm {worm.number} of {image}" if worm else image]))
