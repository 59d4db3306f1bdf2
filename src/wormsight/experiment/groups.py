"""Groups, each a condition at one dose, and which of them is the control."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from wormsight.errors import Option, WormsightError
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.layout import Entry, tidy
from wormsight.wording import listed

Pair = tuple[int, int]  # a group, and the one that it is compared with
_NOTHING = ("", "0", "-", "no", "none")
_MOST_PAIRED = 60


@dataclass(frozen=True)
class Group:
    condition: str
    dose: Dose = Dose()
    dose_unit: str = ""  # from the layout's header
    levels: tuple[str, ...] = ()  # of the layout's factors, if it has several
    title: str = field(default="", compare=False)  # a person's choice, for figures and the report
    colour: str = field(default="", compare=False)

    @property
    def dose_label(self) -> str:
        unit = self.dose_unit if self.dose.amount is not None and not self.dose.unit else ""
        return f"{self.dose} {unit}".strip()

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [self.condition, self.dose_label]))

    @property
    def shown(self) -> str:
        return self.title or self.label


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
        groups.setdefault(group_key(first, entry.dose), Group(first, entry.dose, dose_unit, entry.levels))
    order = {condition: rank for rank, condition in enumerate(spellings.values())}
    return [groups[key] for key in sorted(groups, key=lambda key: (order[key[0]], key[2]))]


def _look(condition: str) -> str:
    """Equal for names that a reader would take for one."""
    plain = unicodedata.normalize("NFKC", condition).casefold().replace(" ", "").removesuffix(".")
    return re.sub("[\u2010-\u2015\u2212]", "-", plain)


def groups_named(groups: Sequence[Group], name: str) -> list[int]:
    """By label, by condition, by their words in any order, or else by one level of a factor."""
    name = tidy(name)
    fits: list[Callable[[Group], bool]] = [
        lambda group: _look(name) in (_look(group.condition), _look(group.label)),
        lambda group: (
            _words(name) in map(_words, (group.condition, group.label, f"{group.condition} {group.dose}"))
        ),
        lambda group: _look(name) in map(_look, group.levels),
    ]
    for fit in fits:
        if found := [index for index, group in enumerate(groups) if fit(group)]:
            return found
    conditions = dict.fromkeys(group.condition for group in groups)
    raise WormsightError(f"The layout has no condition {name!r}. It has {listed(conditions, 12)}.")


def _words(text: str) -> list[str]:
    return sorted(map(_look, re.findall(r"[^\s,:;]+", text)))


def control_of(groups: list[Group], name: str | None, dose: str | None) -> Group:
    """Of a control with several doses, the one at zero, unless `dose` names another."""
    conditions = list(dict.fromkeys(group.condition for group in groups))
    if name is None and len(conditions) != 1:
        raise WormsightError(
            "Choose the condition to compare with (", Option("control"), f"): {listed(conditions, 12)}."
        )
    name = conditions[0] if name is None else name
    named = [groups[index] for index in groups_named(groups, name)]
    if len(choices := dict.fromkeys(group.condition for group in named)) > 1:
        named = [group for group in named if sum(level not in _NOTHING for level in group.levels) == 1]
        if len({group.condition for group in named}) != 1:
            raise WormsightError(f"The control {name!r} could be {listed(choices, 12)}. Write it in full.")
    if dose is not None:
        wanted = group_key("", Dose.parse(tidy(dose), "."))
        chosen = [group for group in named if group_key("", group.dose) == wanted]
    else:
        chosen = named if len(named) == 1 else [g for g in named if g.dose.amount == 0 or not str(g.dose)]
    if len(chosen) != 1:
        doses = listed(str(group.dose) for group in named)
        raise WormsightError(
            f"The control {name!r} has the doses {doses}. Choose one with ", Option("control-dose"), "."
        )
    return chosen[0]


def pairs_of(groups: Sequence[Group], asked: Sequence[str]) -> list[Pair]:
    """`all`, or `mut vs rescue`. Two conditions with several doses are paired dose by dose."""
    pairs: dict[frozenset[int], Pair] = {}
    for text in asked:
        if text.strip().casefold() == "all":
            if len(groups) > _MOST_PAIRED:
                raise WormsightError(
                    f"All pairs can be compared among at most {_MOST_PAIRED} groups. Name the pairs."
                )
            found = [(group, versus) for versus, group in combinations(range(len(groups)), 2)]
        elif len(sides := re.split(r"\s+(?:vs\.?|versus)\s+", text, flags=re.I)) == 2:
            left, right = (groups_named(groups, side) for side in sides)
            found = [(a, b) for a in left for b in right if a != b]
            if min(len(left), len(right)) > 1:
                found = [(a, b) for a, b in found if _alike(groups[a], groups[b])]
        else:
            raise WormsightError(
                f"{text!r} is no pair. Write two conditions as in 'mut vs rescue', or 'all'."
            )
        if not found:
            raise WormsightError(f"{text!r} gives no two groups that match. Write them in full.")
        for pair in found:
            pairs.setdefault(frozenset(pair), pair)
    return list(pairs.values())


def _alike(first: Group, second: Group) -> bool:
    """At one dose, and apart in one factor at most."""
    apart = sum(a != b for a, b in zip(first.levels, second.levels, strict=False))
    return group_key("", first.dose) == group_key("", second.dose) and apart <= 1
