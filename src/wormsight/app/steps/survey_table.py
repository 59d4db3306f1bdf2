"""The parts of the files' names as a table, in which a click changes what a part means."""

from functools import partial

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox, QGridLayout, QScrollArea, QWidget

from wormsight.app.view.widgets import choice, label
from wormsight.images.survey.pattern import Draft

_ROLES = {
    "plate": "Plate", "well": "Well", "site": "Site", "channel": "Channel", "z": "Plane", "time": "Time",
    "name": "Other",
}  # fmt: skip
_SHOWN_AS = {"*": "name", "row": "well", "column": "well"}
_MOST_VALUES, _LONGEST = 3, 18


class SurveyTable(QScrollArea):
    changed = Signal(str)  # the pattern that says what the table now shows

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.roles: list[QComboBox] = []

    def show_draft(self, draft: Draft | None) -> None:
        self.roles = []
        self.setVisible(bool(draft and draft.roles))
        if not draft:
            return
        grid = QGridLayout(page := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        heading = label(f"What do the parts of names like {draft.example} mean?", "quiet", wrap=False)
        grid.addWidget(heading, 0, 0, 1, len(draft.roles) + 1)
        for place, (role, values) in enumerate(zip(draft.roles, draft.values, strict=True)):
            box = choice((text, own) for own, text in _ROLES.items())
            box.setMinimumWidth(96)
            box.setCurrentIndex(box.findData(_SHOWN_AS.get(role, role)))
            box.activated.connect(partial(self._choose, draft, place))
            shown = [text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}\u2026" for text in values]
            more = [f"and {len(values) - _MOST_VALUES:,} more"] * (len(values) > _MOST_VALUES)
            cell = label("\n".join(shown[:_MOST_VALUES] + more), wrap=False)
            grid.addWidget(cell, 2, place, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(box, 1, place)
            self.roles.append(box)
        grid.setColumnStretch(len(draft.roles), 1)
        grid.setRowStretch(3, 1)
        self.setWidget(page)
        self.setFixedHeight(page.sizeHint().height() + self.horizontalScrollBar().sizeHint().height())

    def _choose(self, draft: Draft, place: int, _: int) -> None:
        self.changed.emit(draft.with_role(place, self.roles[place].currentData()).pattern)
