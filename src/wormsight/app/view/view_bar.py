"""The strip above the image: what is shown on it, and what the mouse does now."""

from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QHBoxLayout, QSizePolicy

from wormsight.app.control.tools.clicks import Select
from wormsight.app.view.overlay import PARTS, Overlay
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label, row

_MOST_BESIDE = 2  # more channels get a line of their own
_LEAST_WIDTH = 300  # on a small screen, this strip is squeezed rather than the panel pushed off


class ViewBar(Panel):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay.app)
        self._overlay, self._canvas = overlay, overlay.canvas
        self.channels: dict[str, QCheckBox] = {}
        self.parts = {
            part: self.check(part, partial(self._show_part, part), "O" if part == "Outlines" else "")
            for part in PARTS
        }
        self.parts["Heads"].setToolTip("A dot is the head. A ring is only a guess at it.")
        self.deleted = self.check("Deleted", self._show_deleted, tip="What you or the model took for no worm")
        for part, box in self.parts.items():
            box.setChecked(overlay.parts[part])
        self.worm_parts = row(*self.parts.values(), self.deleted)
        self.hint = label(wrap=False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._beside, self._below, line = QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        self._below.setAlignment(Qt.AlignmentFlag.AlignLeft)
        line.addLayout(self._beside)
        line.addSpacing(8)
        line.addWidget(self.worm_parts)
        line.addStretch()
        line.addWidget(self.button("Fit", lambda: self._canvas.look_at(None), "Z", "Show the whole image"))
        self.column.setContentsMargins(8, 2, 8, 4)
        self.column.addLayout(line)
        self.column.addLayout(self._below)
        self.add(self.hint)
        self.setMinimumWidth(_LEAST_WIDTH)
        self.app.changed.connect(self._refresh)

    def _refresh(self) -> None:
        tool = self.app.tool
        self.hint.setText(tool.hint if tool else "")
        cursor = Qt.CursorShape.ArrowCursor if isinstance(tool, Select) else Qt.CursorShape.CrossCursor
        self._canvas.surface.setCursor(cursor)
        self.deleted.setChecked(bool(tool and tool.current.shows_deleted))
        if list(self.channels) != list(self._canvas.layers):
            for box in self.channels.values():
                box.hide()
                box.deleteLater()
            self.channels = {
                n: self.check(n[:14], partial(self._canvas.set_visible, n)) for n in self._canvas.layers
            }
            for box in self.channels.values():
                (self._below if len(self.channels) > _MOST_BESIDE else self._beside).addWidget(box)
        for name, box in self.channels.items():
            box.setChecked(self._canvas.layers[name].visible)
            box.setVisible(len(self.channels) > 1 or not box.isChecked())

    def _show_part(self, part: str, shown: bool) -> None:
        self._overlay.parts[part] = shown

    def _show_deleted(self, shown: bool) -> None:
        self.current.shows_deleted = shown
