"""The middle of the first screen: a place to drop files, and then what was found in them."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QPlainTextEdit, QStackedWidget, QVBoxLayout, QWidget

from wormsight.app.control.proposal import Proposal
from wormsight.app.control.wording import plain
from wormsight.app.steps.channel_cards import ChannelCards
from wormsight.app.steps.survey_table import SurveyTable
from wormsight.app.view.widgets import label
from wormsight.errors import Message
from wormsight.wording import counted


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
        self.cards, self.table = ChannelCards(), SurveyTable()
        found.setContentsMargins(16, 12, 16, 12)
        found.addWidget(self.title)
        found.addWidget(self.cards, 1)
        found.addWidget(self.table)
        found.addWidget(self.text)

    def show_proposal(self, proposal: Proposal | None) -> None:
        self.setCurrentIndex(1 if proposal else 0)
        if proposal is None:  # what is out of sight must claim no room
            self.cards.show_channels({})
            self.table.show_draft(None)
            return
        found, question = proposal.found, proposal.question
        title = f"{counted(len(found.sources), 'image')} found. Does this one look right?"
        self.title.setText(title if found.sources else "No image can be read yet")
        if question:
            self.title.setText("One question first")
        problems = [f"{counted(len(found.problems), 'file')} cannot be used:", *found.problems[:200]]
        parts = [found.pairing, Message.joined("\n", problems) if found.problems else ""]
        parts = [question.text, "Answer at the right, or in the table."] if question else parts
        self.text.setPlainText(plain(Message.joined("\n\n", filter(None, parts))))
        lines = sum(len(line) // 120 + 1 for line in self.text.toPlainText().splitlines())
        self.text.setFixedHeight(min(lines + 1, 10) * self.text.fontMetrics().lineSpacing() + 10)
        self.cards.show_channels(proposal.sample.channels if proposal.sample else {})
        self.table.show_draft(proposal.draft)
