"""On the first screen: the recent experiments, and the results that a folder of images has already."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qtpy.QtCore import QSettings, Qt
from qtpy.QtWidgets import QWidget

from wormsight.app.control.existing_results import ExistingResults
from wormsight.app.state import AppState
from wormsight.app.view.panel import Rows
from wormsight.app.view.widgets import label
from wormsight.images.listing import RESULTS_MARKER

_REMEMBERED, _SHOWN = 30, 6
_WIDTH = 560


class _Offers(Rows):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.setObjectName("clear")
        self.column.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def offer(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.setFixedWidth(_WIDTH)
        self.set_rows(widgets)

    def _short_path(self, path: Path) -> str:
        return self.fontMetrics().elidedText(str(path), Qt.TextElideMode.ElideLeft, _WIDTH - 60)


class Recent(_Offers):
    """The list is kept with the user's settings, and nowhere else."""

    def __init__(self, app: AppState, reopen: Callable[[Path], None]) -> None:
        super().__init__(app)
        self._reopen = reopen
        self._settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "wormsight", "app")
        app.opened.connect(self._note)
        self._note()

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for path in self._settings.value("recent", [], list)]  # type: ignore[attr-defined]

    def _note(self) -> None:
        if self.app.is_open:
            paths = dict.fromkeys([self.app.project.folder.path, *self.paths])
            self._settings.setValue("recent", [str(path) for path in paths][:_REMEMBERED])
        buttons = [
            self.button(
                f"{path.name}\n{self._short_path(path.parent)}".replace("&", "&&"),
                partial(self._reopen, path),
            )
            for path in [path for path in self.paths if _holds_results(path)][:_SHOWN]
        ]
        for button in buttons:
            button.setProperty("keyed", True)
        self.offer(*[label("Recent experiments", "heading")] * bool(buttons), *buttons)


class ExistingResultsPage(_Offers):
    def show_results(
        self,
        found: Sequence[ExistingResults],
        reopen: Callable[[Path], None],
        confirm: Callable[[Path], None],
    ) -> None:
        widgets: list[QWidget] = [label("These images have results already", "title")]
        for rank, results in enumerate(found[:3]):
            go_on = partial(reopen, results.path)
            widgets += [
                label(results.sentence, "heading"),
                label(self._short_path(results.path), "quiet"),
                self.button("Go on with these", go_on)
                if rank
                else self.primary("Go on with these", go_on, "Return"),
            ]
        again = self.button(
            "Add new images, change the channels, or start afresh\u2026", partial(confirm, found[0].path)
        )
        self.offer(*widgets, label(), again)


def _holds_results(path: Path) -> bool:
    try:
        return (path / RESULTS_MARKER).is_file()
    except OSError:  # as on a share that is not open to this user any more
        return False
