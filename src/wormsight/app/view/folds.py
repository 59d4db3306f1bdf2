"""Parts of a panel that come and go."""

from collections.abc import Sequence

from qtpy.QtWidgets import QWidget

from wormsight.app.hub import Hub
from wormsight.app.view.panel import Panel


class Fold(Panel):
    """A heading that shows or hides what is under it."""

    def __init__(self, hub: Hub, title: str, *widgets: QWidget) -> None:
        super().__init__(hub)
        self._title, self.body = title, Panel(hub)
        self.heading = self.button("", lambda: self._set_open(self.body.isHidden()))
        self.heading.setStyleSheet(
            "text-align: left; font-weight: bold; background: transparent; padding: 5px 0"
        )
        self.body.add(*widgets)
        self.add(self.heading, self.body)
        self._set_open(False)

    def _set_open(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self.heading.setText(self._title + ("  \u25be" if is_open else "  \u25b8"))


class Rows(Panel):
    """Widgets that are replaced all at once."""

    def set_rows(self, widgets: Sequence[QWidget]) -> None:
        while (item := self.column.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        self.add(*widgets)
        self.setVisible(bool(widgets))
