"""Tables, longer texts and the manual, in windows of their own. The manual needs no network."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from html import escape
from importlib.metadata import version
from pathlib import Path

from qtpy.QtCore import Qt, QUrl
from qtpy.QtGui import QColor, QPalette
from qtpy.QtWidgets import QDialog, QMenu, QTextBrowser, QVBoxLayout, QWidget

import wormsight
from wormsight.app.view.widgets import Button

_PACKAGE = Path(wormsight.__file__).parent
# An installed package holds a copy of the repository's pages.
MANUAL = _PACKAGE / "manual" if (_PACKAGE / "manual").is_dir() else _PACKAGE.parents[1] / "docs"
_PAGES = {
    "Guide to the app\tF1": "app.md",
    "Keys for reviewing": "app.md#keys-in-the-gallery",
    "What is measured": "measurements.md",
    "Conditions and statistics": "analysis.md",
    "If something goes wrong": "app.md#if-something-goes-wrong",
}


def table_text(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """For a browser, or a label that shows rich text."""

    def line(cells: Sequence[str], tag: str) -> str:
        unbroken = " style='white-space: nowrap'" * (tag == "td")
        return "<tr>" + "".join(f"<{tag} align=left{unbroken}>{escape(c)}</{tag}>" for c in cells) + "</tr>"

    lines = [line(headings, "th"), *(line(cells, "td") for cells in rows)]
    return f"<table cellpadding=4>{''.join(lines)}</table>"


def show_text(parent: QWidget, title: str, text: str) -> None:
    show_page(parent, title, f"<p style='white-space: pre-wrap'>{escape(text)}</p>")


def show_page(parent: QWidget, title: str, html: str) -> None:
    browser = QTextBrowser()
    browser.setHtml(html)
    _show_window(parent, title, browser)


def _show_window(parent: QWidget, title: str, *widgets: QWidget) -> None:
    column = QVBoxLayout(dialog := QDialog(parent))
    for widget in widgets:
        column.addWidget(widget)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.resize(1110, 680)
    dialog.show()


class HelpButton(Button):
    def __init__(self) -> None:
        super().__init__("Help")
        self.setObjectName("step")
        self.setMenu(menu := QMenu(self))
        for text, page in _PAGES.items():
            menu.addAction(text, partial(show_manual, self, page))
        menu.addSeparator()
        about = "It is free software under the MIT licence, and sends nothing anywhere."
        menu.addAction(
            "About", lambda: show_text(self, "About", f"wormsight {version('wormsight')}\n\n{about}")
        )


def show_manual(parent: QWidget, page: str = "app.md") -> None:
    browser, back = QTextBrowser(), Button("Back")
    browser.setOpenExternalLinks(True)
    browser.setStyleSheet("background: white; color: #1b1f24; font-size: 14px")
    colours = browser.palette()
    colours.setColor(QPalette.ColorRole.Link, QColor("#1a5fb4"))
    browser.setPalette(colours)
    browser.document().setDocumentMargin(16)
    back.setFixedWidth(80)
    back.clicked.connect(browser.backward)
    _show_window(parent, "Help", back, browser)
    browser.sourceChanged.connect(partial(_scroll_to_heading, browser))
    browser.setSource(QUrl.fromLocalFile(f"{MANUAL}/").resolved(QUrl(page)))


def _scroll_to_heading(browser: QTextBrowser, source: QUrl) -> None:
    """Qt gives Markdown's headings no anchors."""
    document = browser.document()
    for block in map(document.findBlockByNumber, range(document.blockCount())):
        anchor = re.sub(r"[^\w -]", "", block.text()).lower().replace(" ", "-")
        if block.blockFormat().headingLevel() and anchor == source.fragment():
            top = document.documentLayout().blockBoundingRect(block).top()
            document.documentLayout().documentSize()  # lays out the rest, so that the bar reaches that far
            browser.verticalScrollBar().setValue(round(top))
