"""The choices that the plots, the report and the lipid count share."""

from collections.abc import Callable
from typing import Any

from wormsight.app.control.conditions import Conditions
from wormsight.app.hub import Hub
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, form, set_choices
from wormsight.errors import WormsightError
from wormsight.experiment.choices import Method, Unit

_UNITS = [("As the layout suggests", ""), *((f"Each {unit}", str(unit)) for unit in Unit)]
_METHODS = [("t-test, Holm", str(Method.T_TEST)), ("ANOVA, Bonferroni", str(Method.ANOVA))]


class Comparing(Panel):
    def __init__(self, hub: Hub, control_is_called: str, changed: Callable[[], None] = lambda: None) -> None:
        super().__init__(hub)
        self._changed, self._called = changed, control_is_called
        self.control, self.unit, self.method = choice(), choice(_UNITS), choice(_METHODS)
        self.unit.setToolTip("What counts as one observation. The worms of one image are not independent.")
        for box in (self.control, self.unit, self.method):
            box.activated.connect(lambda: hub.act(self._on_choice))
        self.add(form({control_is_called: self.control, "n counts": self.unit, "Test": self.method}))

    def read_layout(self) -> None:
        project = self.hub.project
        self.conditions = Conditions(project.folder.path, project.names())
        groups = [(group.label, place) for place, group in enumerate(self.conditions.groups)]
        set_choices(self.control, [("Choose\u2026", None), *groups], project.memo.control)

    def design(self) -> dict[str, Any]:
        """The arguments of `Study.of` after the tables."""
        if self.control.count() < 2:
            raise WormsightError("No image has a condition yet. Give them in step 3, Conditions.")
        if self.control.currentData() is None:
            raise WormsightError(f"Choose the {self._called.lower()} at the right.")
        control = self.conditions.groups[self.control.currentData()]
        return {
            "layout": self.conditions.layout,
            "control": control.condition,
            "control_dose": str(control.dose),
            "unit": self.unit.currentData() or None,
        }

    def _on_choice(self) -> None:
        self.hub.project.remember(control=self.control.currentText())
        self._changed()
