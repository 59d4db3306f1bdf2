"""Review by worm: which worms of the experiment are shown, and in what order."""

import zlib
from collections import Counter
from collections.abc import Callable
from enum import StrEnum

from wormsight.app.control.census import Measured, Sheet, sheets_of
from wormsight.app.control.project import Project
from wormsight.app.control.selection import Selection
from wormsight.app.control.wording import verdict_on
from wormsight.results.doubt import doubt_of, is_open, may_be_missed
from wormsight.worm import Worm

Key = tuple[str, int]  # an image's name and a worm's number
DOUBT, IMAGE, CONDITION, VERDICT = (
    "doubt",
    "image",
    "condition",
    "exclusion",
)  # the orders that need no measure


class Group(StrEnum):
    INCLUDED = "Included"
    MISSED = "Likely missed"
    ALL = "All outlines"


_MEMBERS: dict[Group, Callable[[Worm, Sheet], bool]] = {
    Group.INCLUDED: lambda worm, _: worm.included,
    Group.MISSED: lambda worm, sheet: not sheet.summary.reviewed and may_be_missed(worm),
    Group.ALL: lambda worm, _: not worm.rejected or worm.origin != "model",
}


class Gallery:
    """A worm keeps its place when it is edited, until another group or order is chosen."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.group, self.order, self.descending = Group.INCLUDED, DOUBT, True
        self.sheets: dict[str, Sheet] = {}
        self.measured: dict[str, Measured] = {}
        self.conditions: dict[str, str] = {}  # by image
        self.counts: Counter[Group] = Counter()
        self.selection: Selection[Key] = Selection()
        self._ranks: dict[Key, float | str | None] = {}

    def worm(self, key: Key) -> Worm:
        return self.sheets[key[0]].worms[key[1]]

    def doubt(self, key: Key) -> float:
        return 0.0 if self.sheets[key[0]].summary.reviewed else doubt_of(self.worm(key))

    def chance(self, key: Key) -> float | None:
        """That it is one whole worm, as long as the model's word decides."""
        worm = self.worm(key)
        return worm.confidence if is_open(worm) and not self.sheets[key[0]].summary.reviewed else None

    def value(self, key: Key, measure: str) -> float | None:
        measured = self.measured.get(key[0])
        return measured.values.get(key[1], {}).get(measure) if measured else None

    def look(self, known: dict[str, Sheet] | None = None) -> dict[str, Sheet]:
        """The folder as it is now, for `take`. Any thread may call this."""
        return sheets_of(self.project.folder, known or self.sheets)

    def take(self, sheets: dict[str, Sheet]) -> None:
        before, self.sheets, is_moved = self.sheets, sheets, False
        for name in before.keys() | sheets.keys():
            old, new = before.get(name), sheets.get(name)
            if old is not new:
                self.counts.subtract(_counts(old))
                self.counts.update(_counts(new))
                is_moved |= self._rerank(name, old, new)
        if is_moved:
            self.selection.follow(self._sorted())

    def take_measures(self, measured: dict[str, Measured]) -> None:
        is_first, self.measured = not self.measured, measured
        found = {key: self._rank(key) for key, rank in self._ranks.items() if rank is None}
        if any(rank is not None for rank in found.values()):
            self._ranks |= found
            (self.selection.restart if is_first else self.selection.follow)(self._sorted())

    def arrange(self, group: Group | None = None, order: str = "", descending: bool | None = None) -> None:
        self.group, self.order = group or self.group, order or self.order
        self.descending = self.descending if descending is None else descending
        self._ranks = {}
        for name, sheet in self.sheets.items():
            self._rerank(name, None, sheet)
        self.selection.restart(self._sorted())

    def _rerank(self, name: str, old: Sheet | None, new: Sheet | None) -> bool:
        """Whether any of this image's worms has come, gone or moved."""
        had = {
            key: self._ranks.pop(key) for n in (old.worms if old else ()) if (key := (name, n)) in self._ranks
        }
        has, is_member = {}, _MEMBERS[self.group]
        for number, worm in new.worms.items() if new else ():
            key = name, number
            if new and new.summary.protected and key in had:  # or else the numbers may be another run's
                has[key] = had[key]
            elif new and is_member(worm, new):
                has[key] = self._rank(key)
        self._ranks |= has
        return has != had

    def _rank(self, key: Key) -> float | str | None:
        if self.order == DOUBT:
            return self.worm(key).confidence if self.group == Group.MISSED else self.doubt(key)
        if self.order == IMAGE:
            return _shuffled(key[0]) if self.project.memo.blind else key[0]
        if self.order == CONDITION:
            return self.conditions.get(key[0])
        return verdict_on(self.worm(key)) if self.order == VERDICT else self.value(key, self.order)

    def _sorted(self) -> list[Key]:
        """Ties are not left in the order of the names, which would give the conditions away."""
        ranks = self._ranks
        keys = sorted(ranks, key=lambda key: (_shuffled(key[0]), key))
        ranked = [key for key in keys if ranks[key] is not None]
        ranked.sort(key=ranks.__getitem__, reverse=self.descending)  # type: ignore[arg-type]
        return ranked + [key for key in keys if ranks[key] is None]


def _shuffled(name: str) -> float:
    return zlib.crc32(name.encode())


def _counts(sheet: Sheet | None) -> dict[Group, int]:
    if sheet is None:
        return {}
    return {group: sum(has(w, sheet) for w in sheet.worms.values()) for group, has in _MEMBERS.items()}
