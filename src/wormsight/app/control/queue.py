"""The order in which images are reviewed, and what the list says about each."""

import zlib

from wormsight.app.control.project import Project
from wormsight.results.summary import Summary

DOUBTFUL = 0.5


class ReviewQueue:
    """Most doubtful first. An image keeps its place when a person's edits settle the doubt."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._first_doubt: dict[str, float] = {}
        self._aliases: dict[str, int] = {}
        self.unreadable: set[str] = set()
        self.refresh()

    def refresh(self) -> None:
        self.summaries = self._project.folder.index()
        self._reviewed = {name for name, summary in self.summaries.items() if summary.reviewed}
        for name, summary in self.summaries.items():
            if not summary.blank and not (summary.protected and name in self._first_doubt):
                self._first_doubt[name] = summary.doubt
        names = sorted(self.summaries | self._project.sources)
        if self._project.memo.blind:
            # Names sort by condition, so their order would give it away.
            names.sort(key=lambda name: zlib.crc32(name.encode()))
            self._aliases = {name: number for number, name in enumerate(names, start=1)}
        self.names = sorted(names, key=lambda name: -self._first_doubt.get(name, -1))

    def note(self, summary: Summary) -> None:
        self.summaries[summary.name] = summary
        (self._reviewed.add if summary.reviewed else self._reviewed.discard)(summary.name)

    def label(self, name: str) -> str:
        return f"Image {self._aliases.get(name, '')}" if self._project.memo.blind else name

    def state(self, name: str) -> str:
        summary = self.summaries.get(name)
        if name in self.unreadable:
            return "problem"
        if summary is None or summary.blank:
            return "waiting"
        if summary.reviewed:
            return "reviewed"
        if summary.model is None:
            return "by hand"
        return "edited" if summary.edited else "doubtful" if summary.doubt >= DOUBTFUL else ""

    @property
    def reviewed(self) -> int:
        return len(self._reviewed)

    @property
    def waiting(self) -> int:
        """Images in which nobody has looked for worms, even those whose files are not known here."""
        missing = {*self.names, *self._project.folder.manifest.waiting} - self.summaries.keys()
        return len(missing) + sum(summary.blank for summary in self.summaries.values())

    def beside(self, name: str, step: int) -> str:
        place = self.names.index(name) + step if name in self.names else 0
        return self.names[place % len(self.names)]

    def next_to_review(self) -> str | None:
        """An image that could not be opened is offered only once, or it would block the rest."""
        return next((n for n in self.names if self.state(n) != "reviewed" and n not in self.unreadable), None)
