"""Groups, each a condition at one dose, and which of them is the control."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from wormsight.errors import WormsightError
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.layout import Entry, tidy
from wormsight.wording import listed


@dataclass(frozen=True)
class Group:
    condition: str
    dose: Dose = Dose()
    dose_unit: str = ""  # from the layout's header

    @property
    def dose_label(self) -> str:
        unit = self.dose_unit if self.dose.amount is not None and not self.dose.unit else ""
        return f"{self.dose} {unit}".strip()

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [self.condition, self.dose_label]))


def group_key(condition: str, dose: Dose) -> tuple[str, str, float]:
    """Equal for equal doses, however they are written."""
    unit, amount = dose.on_common_scale
    return condition, unit if amount else "", amount


def groups_of(entries: Iterable[Entry], dose_unit: str) -> list[Group]:
    """Conditions in the layout's order, and each one's doses rising."""
    groups: dict[tuple[str, str, float], Group] = {}
    spellings: dict[str, str] = {}
    for entry in entries:
        first = spellings.setdefault(_look(entry.condition), entry.condition)
        if first != entry.condition:
            raise WormsightError(
                f"The conditions {first!r} and {entry.condition!r} differ only in case, spacing or type. "
                "Write them alike if they are one, or give them clearly different names."
            )
        groups.setdefault(group_key(first, entry.dose), Group(first, entry.dose, dose_unit))
    order = {condition: place for place, condition in enumerate(spellings.values())}
    return [groups[key] for key in sorted(groups, key=lambda key: (order[key[0]], key[2]))]


def _look(condition: str) -> str:
    """Equal for names that a reader would take for one."""
    plain = unicodedata.normalize("NFKC", condition).casefold().replace(" ", "").removesuffix(".")
    return re.sub("[\u2010-\u2015\u2212]", "-", plain)


def control_of(groups: list[Group], name: str | None, dose: str | None) -> Group:
    """Of a control with several doses, the one at zero, unless `dose` names another."""
    conditions = list(dict.fromkeys(group.condition for group in groups))
    if name is None and len(conditions) != 1:
        raise WormsightError(f"Choose the condition to compare with (--control): {listed(conditions, 12)}.")
    name = conditions[0] if name is None else name
    named = [group for group in groups if _look(group.condition) == _look(tidy(name))]
    if not named:
        raise WormsightError(
            f"The layout has no condition {name!r} to be the control. It has {listed(conditions, 12)}."
        )
    if dose is not None:
        wanted = group_key("", Dose.parse(tidy(dose), "."))
        chosen = [group for group in named if group_key("", group.dose) == wanted]
    else:
        chosen = named if len(named) == 1 else [g for g in named if g.dose.amount == 0 or not str(g.dose)]
    if len(chosen) != 1:
        doses = listed(str(group.dose) for group in named)
        raise WormsightError(f"The control {name!r} has the doses {doses}. Choose one with --control-dose.")
    return chosen[0]
