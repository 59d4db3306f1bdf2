"""A page of rows, each with a title, a sentence and perhaps a button."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from wormsight.app.view.widgets import label

_WIDEST, _BUTTON_WIDTH = 900, 170


class Card(QFrame):
    def __init__(self, title: str, text: str = "", button: QWidget | None = None) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title, self.text, places = label(title, "strong"), label(text, "quiet"), QGridLayout(self)
        places.setContentsMargins(12, 8, 12, 8)
        places.setVerticalSpacing(2)
        places.addWidget(self.title, 0, 0)
        places.addWidget(self.text, 1, 0)
        if button:
            button.setFixedWidth(_BUTTON_WIDTH)
            places.addWidget(button, 0, 1, 2, 1)


class CardPage(QScrollArea):
    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        outer, inner = QHBoxLayout(holder := QWidget()), QVBoxLayout(page := QWidget())
        page.setMaximumWidth(_WIDEST)
        outer.addWidget(page)
        for widget in widgets:
            inner.addWidget(widget)
        inner.addStretch()
        self.setWidget(holder)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
