"""The order in which images are reviewed, the state of each, and how much has been corrected."""

import re
import zlib
from collections.abc import Mapping, Sequence
from itertools import takewhile

from wormsight.app.control.project import Project
from wormsight.editing.verdicts import REASONS
from wormsight.images.names import GUID, without_suffix
from wormsight.results.doubt import DOUBTFUL
from wormsight.results.summary import Summary
from wormsight.worm import Worm

_MANY_WORMS, _SEVERAL_IMAGES = 10, 2


class ReviewQueue:
    """Most doubtful first. An image keeps its place when a person's edits settle the doubt."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._first_doubt: dict[str, float] = {}
        self._aliases: dict[str, int] = {}
        self._short: dict[str, str] = {}
        self.unreadable: set[str] = set()
        self.refresh()

    def refresh(self) -> None:
        self.summaries = self._project.folder.index()
        self._reviewed = {name for name, summary in self.summaries.items() if summary.reviewed}
        for name, summary in self.summaries.items():
            if not summary.blank and not (summary.protected and name in self._first_doubt):
                self._first_doubt[name] = summary.doubt
        names = sorted(self.summaries | self._project.sources)
        left_out = self._project.folder.left_out() if self._project.folder.manifest.notices else {}
        self._outdated = {name for name, reason in left_out.items() if reason == "outdated"}
        if len(names) != len(self._short):
            self._short = short_names(names)
        if self._project.preferences.blind:
            # Names sort by condition, so their order would give it away.
            names.sort(key=lambda name: zlib.crc32(name.encode()))
            self._aliases = {name: number for number, name in enumerate(names, start=1)}
        self.names = sorted(names, key=lambda name: -self._first_doubt.get(name, -1))

    def note(self, summary: Summary) -> None:
        self.summaries[summary.name] = summary
        self._outdated.discard(summary.name)
        (self._reviewed.add if summary.reviewed else self._reviewed.discard)(summary.name)

    def label(self, name: str, whole: bool = False) -> str:
        if self._project.preferences.blind:
            return f"Image {self._aliases.get(name, '')}"
        return name if whole else self._short.get(name, name)

    def state(self, name: str) -> str:
        summary = self.summaries.get(name)
        if name in self.unreadable:
            return "problem"
        if summary is None or summary.blank or name in self._outdated:
            return "waiting"
        if summary.reviewed:
            return "reviewed"
        if summary.unexplained:
            return "no count"
        if summary.model is None:
            return "by hand"
        return "edited" if summary.edited else "doubtful" if summary.doubt >= DOUBTFUL else ""

    @property
    def reviewed(self) -> int:
        return len(self._reviewed)

    @property
    def waiting(self) -> int:
        """Images that a run has yet to do or redo, even those whose files are not known here."""
        missing = {*self.names, *self._project.folder.manifest.waiting} - self.summaries.keys()
        return len(missing | self._outdated) + sum(summary.blank for summary in self.summaries.values())

    def beside(self, name: str, step: int) -> str:
        index = self.names.index(name) + step if name in self.names else 0
        return self.names[index % len(self.names)]

    def next_to_review(self) -> str | None:
        """Half-done images first. One that cannot be opened is offered once, or it would block the rest."""
        left = [n for n in self.names if self.state(n) != "reviewed" and n not in self.unreadable]
        return next(
            (name for name in left if name in self.summaries and self.summaries[name].edited),
            next(iter(left), None),
        )


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Without the words that all begin or end with, so that a narrow list still shows the well."""
    words = [re.split(r"(?<=[ _/])|(?=[ _/])", without_suffix(GUID.sub("", name))) for name in names]
    columns = (zip(*(own[::step] for own in words), strict=False) for step in (1, -1))
    start, end = (len(list(takewhile(lambda column: len(set(column)) == 1, side))) for side in columns)
    short = ["".join(own[start : len(own) - end]) for own in words]
    return dict(zip(names, short if all(short) and len(set(short)) == len(names) else names, strict=True))


class CorrectionCount:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._counts: dict[str, int] = {}  # by revision

    def are_many(self, summaries: Mapping[str, Summary]) -> bool:
        """Only corrections of the model in use count, so that keeping a taught one ends it."""
        digests = {self._project.model.file.digest, self._project.folder.manifest.model} - {None}
        worms = images = 0
        for summary in summaries.values():
            if summary.edited and not summary.damaged and summary.model in digests:
                if summary.revision not in self._counts:
                    _, found = self._project.folder.read_without_shapes(summary.name)
                    self._counts[summary.revision] = sum(map(_blames_the_model, found))
                count = self._counts[summary.revision]
                worms, images = worms + count, images + bool(count)
                if worms >= _MANY_WORMS and images >= _SEVERAL_IMAGES:
                    return True
        return False


def _blames_the_model(worm: Worm) -> bool:
    """A worm that is dead or out of focus does not."""
    return worm.origin != "model" or worm.restored or worm.excluded in (REASONS[0], REASONS[-1])
