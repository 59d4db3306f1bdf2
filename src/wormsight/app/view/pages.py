"""Tables and longer texts, in the window or in one of their own."""

from collections.abc import Iterable, Sequence
from html import escape

from qtpy.QtCore import Qt
from qtpy.QtGui import QTextOption
from qtpy.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget


def table_text(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """For a `page`, or a label that shows rich text."""

    def line(cells: Sequence[str], tag: str) -> str:
        unbroken = " style='white-space: nowrap'" * (tag == "td")
        return (
            "<tr>"
            + "".join(f"<{tag} align=left{unbroken}>{escape(cell)}</{tag}>" for cell in cells)
            + "</tr>"
        )

    lines = [line(headings, "th"), *(line(cells, "td") for cells in rows)]
    return f"<table cellpadding=4>{''.join(lines)}</table>"


def page() -> QTextBrowser:
    """For tables, which may be longer than the window."""
    browser = QTextBrowser()
    browser.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    browser.setFrameShape(QTextBrowser.Shape.NoFrame)
    browser.setWordWrapMode(QTextOption.WrapMode.WordWrap)
    browser.document().setDocumentMargin(8)
    return browser


def show_text(parent: QWidget, title: str, text: str) -> None:
    show_page(parent, title, f"<p style='white-space: pre-wrap'>{escape(text)}</p>")


def show_page(parent: QWidget, title: str, html: str) -> None:
    dialog, browser = QDialog(parent), page()
    browser.setHtml(html)
    browser.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # for copying
    QVBoxLayout(dialog).addWidget(browser)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.resize(980, 560)
    dialog.show()
