"""The reports of an open folder, so that the app can say when one has gone out of date."""

from collections.abc import Callable

from wormsight.results.folder import ResultsFolder
from wormsight.results.reports import LAYOUT_FILE, Report, existing_reports, move_outdated


class Reports:
    def __init__(self, folder: ResultsFolder) -> None:
        self._folder, self._known = folder, existing_reports(folder.path)

    def basis(self) -> object:
        """It changes whenever the worms or their conditions do."""
        layout = self._folder.path / LAYOUT_FILE
        revisions = {summary.revision for summary in self._folder.index().values()}
        return revisions, layout.is_file() and layout.read_bytes()

    def make[Outcome](self, report: Report, work: Callable[[], Outcome]) -> Outcome:
        outcome = work()
        self._known.add(report)
        return outcome

    def retire(self) -> bool:
        """Whether a report has gone since the last call."""
        # Writing the tables does this too, but not to a report that was still being made.
        move_outdated(self._folder.path, self._folder.manifest.profile_bins)
        before, self._known = self._known, existing_reports(self._folder.path)
        return not before <= self._known
