"""The reports of an open folder. Here the conditions can change too, and not only the worms."""

from collections.abc import Callable

from wormsight.app.control.preferences import LAYOUT_FILE
from wormsight.results import reports
from wormsight.results.folder import ResultsFolder


class Reports:
    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self._layouts: dict[reports.Report, bytes | None] = dict.fromkeys(reports.REPORTS, self._layout())
        self._standing = set(reports.standing(folder.path))

    def basis(self) -> object:
        """It changes whenever the worms or their conditions do."""
        return {summary.revision for summary in self._folder.index().values()}, self._layout()

    def make[Outcome](self, report: reports.Report, work: Callable[[], Outcome]) -> Outcome:
        layout, outcome = self._layout(), work()
        self._layouts[report] = layout
        self._standing.add(report)
        return outcome

    def retire(self) -> bool:
        """Whether a report has gone since the last call."""
        path, stood = self._folder.path, self._standing
        for report in stood:
            if self._layouts[report] != self._layout():
                reports.retire(path, report)
        # Writing the tables does this too, but not to a report that was still being made.
        reports.retire_overtaken(path, self._folder.manifest.profile_bins)
        self._standing = set(reports.standing(path))
        return not stood <= self._standing

    def _layout(self) -> bytes | None:
        path = self._folder.path / LAYOUT_FILE
        return path.read_bytes() if path.is_file() else None
