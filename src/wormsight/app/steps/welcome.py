"""The middle of the first screen: a place to drop files, and then what was found in them."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QPlainTextEdit, QStackedWidget, QVBoxLayout, QWidget

from wormsight.app.control.proposal import Proposal
from wormsight.app.control.wording import plain
from wormsight.app.view.boxes import column, row
from wormsight.app.view.widgets import Picture, label
from wormsight.results.overlay import backdrop
from wormsight.wording import counted

_MOST_CHANNELS = 4
_PICTURE_SIDE = 800


class Welcome(QStackedWidget):
    def __init__(self, button: QWidget) -> None:
        super().__init__()
        pages = QWidget(), QWidget()
        for page in pages:
            self.addWidget(page)
        invitation, found = map(QVBoxLayout, pages)
        invitation.addStretch()
        for text, style in [
            ("Drop a folder of worm images here", "title"),
            ("TIFF, PNG, JPEG, CZI, ND2 or LIF. Your images are never changed.", "quiet"),
            ("To go on with earlier work, drop its results folder.", "quiet"),
        ]:
            invitation.addWidget(label(text, style, wrap=False), alignment=Qt.AlignmentFlag.AlignHCenter)
        invitation.addSpacing(12)
        invitation.addWidget(button, alignment=Qt.AlignmentFlag.AlignHCenter)
        invitation.addStretch()
        self.title, self.text = label(style="title"), QPlainTextEdit()
        self.text.setReadOnly(True)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._captions = [label() for _ in range(_MOST_CHANNELS)]
        self._pictures = [Picture() for _ in range(_MOST_CHANNELS)]
        self._holders = [column({c: 0, p: 1}) for c, p in zip(self._captions, self._pictures, strict=True)]
        found.setContentsMargins(16, 12, 16, 12)
        found.addWidget(self.title)
        found.addWidget(row(*self._holders), 5)
        found.addWidget(self.text, 2)

    def show_proposal(self, proposal: Proposal | None) -> None:
        self.setCurrentIndex(1 if proposal else 0)
        if proposal is None:
            return
        found, channels = proposal.found, list(proposal.sample.channels.items()) if proposal.sample else []
        self.title.setText(
            "One question first"
            if proposal.questions
            else f"{counted(len(found.sources), 'image')} found. Does this one look right?"
            if found.sources
            else "No image can be read yet"
        )
        problems = [f"{counted(len(found.problems), 'file')} cannot be used:", *found.problems[:200]]
        parts = proposal.questions[:1] or [found.pairing, "\n".join(problems) if found.problems else ""]
        self.text.setPlainText(plain("\n\n".join(filter(None, parts))))
        for place, holder in enumerate(self._holders):
            holder.setVisible(place < len(channels))
        for place, (name, pixels) in enumerate(channels[:_MOST_CHANNELS]):
            self._captions[place].setText(f"{name}: {'measured' if place else 'worms are found in this one'}")
            self._pictures[place].set_pixels(backdrop(pixels, _PICTURE_SIDE / max(pixels.shape)))
