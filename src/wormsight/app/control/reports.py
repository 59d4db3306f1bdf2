"""A report that an edit has overtaken is moved aside, so that nobody takes its numbers for current."""

import shutil
from collections.abc import Callable
from typing import TypeVar

from wormsight.app.control.memo import LAYOUT_FILE
from wormsight.results.folder import ResultsFolder

Outcome = TypeVar("Outcome")
ANALYSIS, LIPIDS, OUTDATED = "report.html", "lipids.html", "outdated"
_COMPANIONS = {
    ANALYSIS: ("figures", "comparisons.csv", "tables.xlsx", "worms-by-condition.csv", "profile-means.csv"),
    LIPIDS: ("lipids-figures", "lipids.csv", "lipids.xlsx", "lipids-worms.csv", "lipids-thresholds.csv"),
}


class Reports:
    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self._made_from = dict.fromkeys(_COMPANIONS, self.basis())

    def basis(self) -> object:
        """It changes whenever the worms or their conditions do."""
        layout = self._folder.path / LAYOUT_FILE
        revisions = {summary.revision for summary in self._folder.index().values()}
        return revisions, layout.read_bytes() if layout.is_file() else None

    def make(self, report: str, work: Callable[[], Outcome]) -> Outcome:
        basis, outcome = self.basis(), work()
        self._made_from[report] = basis
        return outcome

    def retire(self) -> bool:
        """Whether any file was moved."""
        basis, folder = self.basis(), self._folder.path
        stale = [report for report, made_from in self._made_from.items() if made_from != basis]
        names = [name for r in stale for name in (r, *_COMPANIONS[r]) if (folder / name).exists()]
        for name in names:
            place = folder / OUTDATED / name
            place.parent.mkdir(exist_ok=True)
            if place.is_dir():
                shutil.rmtree(place)
            (folder / name).replace(place)
        return bool(names)
