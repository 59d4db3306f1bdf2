"""One field's channels side by side, each with a name to type and a choice of where worms are found."""

from collections.abc import Iterable

import numpy as np
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QButtonGroup, QComboBox, QHBoxLayout, QRadioButton, QWidget

from wormsight.app.view.widgets import Picture, column, form, set_choices, text_field
from wormsight.results.overlay import backdrop

_MOST_CHANNELS = 6
_PICTURE_SIDE = 800


class ChannelCards(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._found: list[str] = []
        self.names = [text_field() for _ in range(_MOST_CHANNELS)]
        self.segmented = [QRadioButton("Find the worms in this one") for _ in self.names]
        self._pictures = [Picture() for _ in self.names]
        self._cards, self._group, layout = [], QButtonGroup(self), QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for name, button, picture in zip(self.names, self.segmented, self._pictures, strict=True):
            name.setToolTip("The columns of the tables start with this name.")
            name.setMaximumWidth(240)
            name.editingFinished.connect(self._tell)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(self._tell)
            self._group.addButton(button)
            self._cards.append(column({form({"Name": name}): 0, button: 0, picture: 1}))
            self._cards[-1].setMinimumWidth(1)  # or many channels would widen the window
            layout.addWidget(self._cards[-1], 1)

    def show_channels(self, channels: dict[str, np.ndarray]) -> None:
        self._found = list(channels)[:_MOST_CHANNELS]
        self.segmented[0].setChecked(True)
        for index, card in enumerate(self._cards):
            card.setVisible(index < len(channels))
        for index, name in enumerate(self._found):
            self.names[index].setText(name)
            self.segmented[index].setVisible(len(channels) > 1)
            self._pictures[index].set_pixels(
                backdrop(channels[name], _PICTURE_SIDE / max(channels[name].shape))
            )

    @property
    def wishes(self) -> dict[str, str]:
        """By each channel's present name, the one that it should have. The first is to be segmented."""
        order = sorted(range(len(self._found)), key=lambda index: not self.segmented[index].isChecked())
        return {self._found[index]: self.names[index].text().strip() or self._found[index] for index in order}

    def _tell(self) -> None:
        if list(self.wishes.items()) != [(name, name) for name in self._found]:
            self.changed.emit()


def offer_markers(box: QComboBox, channels: Iterable[str], chosen: str | None) -> None:
    set_choices(box, [("None: tell heads by shape", None), *((f"Brightest in {c}", c) for c in channels)])
    box.setCurrentIndex(max(box.findData(chosen), 0))
    box.setToolTip("A channel that lights up in the head, such as a pharynx marker")
