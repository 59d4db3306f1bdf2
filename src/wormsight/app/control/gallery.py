"""Review by worm: which worms of the experiment are shown, and in what order."""

import zlib
from collections import Counter
from collections.abc import Callable
from enum import StrEnum

from wormsight.app.control.project import Project
from wormsight.app.control.selection import Selection
from wormsight.app.control.wording import verdict_on
from wormsight.app.control.worm_index import ImageMeasures, ImageWorms, read_worms
from wormsight.results.doubt import doubt_of, is_open, may_be_missed
from wormsight.worm import Worm

WormId = tuple[str, int]  # an image's name and a worm's number
DOUBT, IMAGE, CONDITION, VERDICT = "doubt", "image", "condition", "exclusion"  # orders that need no measure


class Category(StrEnum):
    INCLUDED = "Included"
    MISSED = "Likely missed"
    ALL = "All outlines"


_MEMBERS: dict[Category, Callable[[Worm, ImageWorms], bool]] = {
    Category.INCLUDED: lambda worm, _: worm.included,
    Category.MISSED: lambda worm, image: not image.summary.reviewed and may_be_missed(worm),
    Category.ALL: lambda worm, _: not worm.rejected or worm.origin != "model",
}


class Gallery:
    """A worm keeps its place when it is edited, until another group or order is chosen."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.category, self.order, self.descending = Category.INCLUDED, DOUBT, True
        self.images: dict[str, ImageWorms] = {}
        self.measured: dict[str, ImageMeasures] = {}
        self.conditions: dict[str, str] = {}  # by image
        self.counts: Counter[Category] = Counter()
        self.selection: Selection[WormId] = Selection()
        self._ranks: dict[WormId, float | str | None] = {}

    def worm(self, key: WormId) -> Worm:
        return self.images[key[0]].worms[key[1]]

    def doubt(self, key: WormId) -> float:
        return 0.0 if self.images[key[0]].summary.reviewed else doubt_of(self.worm(key))

    def probability(self, key: WormId) -> float | None:
        """That it is one whole worm, as long as the model's word decides."""
        worm = self.worm(key)
        return worm.confidence if is_open(worm) and not self.images[key[0]].summary.reviewed else None

    def value(self, key: WormId, measure: str) -> float | None:
        measured = self.measured.get(key[0])
        return measured.values.get(key[1], {}).get(measure) if measured else None

    def read(self, known: dict[str, ImageWorms] | None = None) -> dict[str, ImageWorms]:
        """The folder as it is now, for `take`. Any thread may call this."""
        return read_worms(self.project.folder, known or self.images)

    def take(self, images: dict[str, ImageWorms]) -> None:
        before, self.images, is_moved = self.images, images, False
        changed = [name for name, new in images.items() if before.get(name) is not new]
        for name in [*changed, *before.keys() - images.keys()]:
            old, new = before.get(name), images.get(name)
            self.counts.subtract(_counts(old))
            self.counts.update(_counts(new))
            is_moved |= self._rerank(name, old, new)
        if is_moved:
            self.selection.follow(self._sorted())

    def take_measures(self, measured: dict[str, ImageMeasures]) -> None:
        is_first, self.measured = not self.measured, measured
        found = {key: self._rank(key) for key, rank in self._ranks.items() if rank is None}
        if any(rank is not None for rank in found.values()):
            self._ranks |= found
            (self.selection.restart if is_first else self.selection.follow)(self._sorted())

    def arrange(
        self, category: Category | None = None, order: str = "", descending: bool | None = None
    ) -> None:
        self.category, self.order = category or self.category, order or self.order
        self.descending = self.descending if descending is None else descending
        self._ranks = {}
        for name, image in self.images.items():
            self._rerank(name, None, image)
        self.selection.restart(self._sorted())

    def _rerank(self, name: str, old: ImageWorms | None, new: ImageWorms | None) -> bool:
        """Whether any of this image's worms has come, gone or moved."""
        had = {
            key: self._ranks.pop(key) for n in (old.worms if old else ()) if (key := (name, n)) in self._ranks
        }
        has, is_member = {}, _MEMBERS[self.category]
        for number, worm in new.worms.items() if new else ():
            key = name, number
            if new and new.summary.protected and key in had:  # or else the numbers may be another run's
                has[key] = had[key]
            elif new and is_member(worm, new):
                has[key] = self._rank(key)
        self._ranks |= has
        return has != had

    def _rank(self, key: WormId) -> float | str | None:
        if self.order == DOUBT:
            return self.worm(key).confidence if self.category == Category.MISSED else self.doubt(key)
        if self.order == IMAGE:
            return _shuffled(key[0]) if self.project.preferences.blind else key[0]
        if self.order == CONDITION:
            return self.conditions.get(key[0])
        return verdict_on(self.worm(key)) if self.order == VERDICT else self.value(key, self.order)

    def _sorted(self) -> list[WormId]:
        """Ties are not left in the order of the names, which would give the conditions away."""
        ranks = self._ranks
        keys = sorted(ranks, key=lambda key: (_shuffled(key[0]), key))
        ranked = [key for key in keys if ranks[key] is not None]
        ranked.sort(key=ranks.__getitem__, reverse=self.descending)  # type: ignore[arg-type]
        return ranked + [key for key in keys if ranks[key] is None]


def _shuffled(name: str) -> float:
    return zlib.crc32(name.encode())


def _counts(image: ImageWorms | None) -> dict[Category, int]:
    if image is None:
        return {}
    return {category: sum(has(w, image) for w in image.worms.values()) for category, has in _MEMBERS.items()}
