"""The choices that the plots, the report and the lipid count share."""

from collections.abc import Callable
from typing import Any

from wormsight.app.control.conditions import Conditions
from wormsight.app.hub import Hub
from wormsight.app.view.boxes import form
from wormsight.app.view.choices import Choices
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, set_choices
from wormsight.errors import WormsightError
from wormsight.experiment.choices import Method, Unit

_UNITS = [("As the layout suggests", ""), *((f"Each {unit}", str(unit)) for unit in Unit)]
_METHODS = [("t-test, Holm", str(Method.T_TEST)), ("ANOVA, Bonferroni", str(Method.ANOVA))]


class Comparing(Panel):
    def __init__(self, hub: Hub, control_is_called: str, changed: Callable[[], None]) -> None:
        super().__init__(hub)
        self._called = control_is_called
        self.control, self.unit, self.test = choice(), choice(_UNITS), choice(_METHODS)
        self.unit.setToolTip("What counts as one observation. The worms of one image are not independent.")
        self.choices = Choices(hub, changed, control=self.control, unit=self.unit, test=self.test)
        self.add(form({control_is_called: self.control, "n counts": self.unit, "Test": self.test}))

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
        if not self.conditions.groups:
            return design | {"layout": self.conditions.as_one()}
        if self.control.currentData() is None:
            raise WormsightError(f"Choose the {self._called.lower()} at the right.")
        control = self.conditions.groups[self.control.currentData()]
        return design | {"control": control.condition, "control_dose": str(control.dose)}
