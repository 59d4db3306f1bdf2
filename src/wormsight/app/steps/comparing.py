"""The choices that the plots, the report and the lipid count share."""

from collections.abc import Callable
from typing import Any

from qtpy.QtWidgets import QWidget

from wormsight.app.control.conditions import Conditions
from wormsight.app.hub import Hub
from wormsight.app.view.choices import Choices
from wormsight.app.view.widgets import choice, set_choices
from wormsight.errors import WormsightError
from wormsight.experiment.choices import Method, Unit

_UNITS = [("As the layout suggests", ""), *((f"Each {unit}", str(unit)) for unit in Unit)]
_POOLS = [("nothing", ()), *((name, (name,)) for name in ("plate", "replicate", "names"))]
_METHODS = [("t-test, Holm", str(Method.T_TEST)), ("ANOVA, Bonferroni", str(Method.ANOVA))]


class Comparing:
    """A step puts `control` first, and folds the `details` away."""

    def __init__(self, hub: Hub, control_is_called: str, changed: Callable[[], None]) -> None:
        self.hub, self._called = hub, control_is_called
        self.control, self.unit, self.test, self.pool = (
            choice(),
            choice(_UNITS),
            choice(_METHODS),
            choice(_POOLS),
        )
        self.unit.setToolTip("What counts as one observation. The worms of one image are not independent.")
        self.pool.setToolTip("Each group is compared with the controls of its own plate and replicate.")
        self.choices = Choices(
            hub, changed, control=self.control, unit=self.unit, test=self.test, pool=self.pool
        )
        self.details: dict[str, QWidget] = {
            "One sample (n)": self.unit,
            "Test": self.test,
            "Pool over": self.pool,
        }

    @property
    def method(self) -> Method:
        return Method(self.test.currentData())

    def read_layout(self) -> None:
        project = self.hub.project
        self.conditions = Conditions(project.folder.path, project.names(), project.places())
        groups = [(group.label, place) for place, group in enumerate(self.conditions.groups)]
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
