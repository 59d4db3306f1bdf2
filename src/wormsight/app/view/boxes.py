"""Widgets side by side, one below another, in a grid or as a form."""

from collections.abc import Sequence
from typing import TypeVar

from qtpy.QtWidgets import QFormLayout, QGridLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

Layout = TypeVar("Layout", bound=QLayout)


def row(*widgets: QWidget) -> QWidget:
    holder, layout = _holder(QHBoxLayout)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


def column(shares: dict[QWidget, int]) -> QWidget:
    """Widgets by their shares of the spare height."""
    holder, layout = _holder(QVBoxLayout, margin=6)
    for widget, share in shares.items():
        layout.addWidget(widget, share)
    return holder


def grid(columns: int, widgets: Sequence[QWidget]) -> QWidget:
    holder, layout = _holder(QGridLayout)
    for place, widget in enumerate(widgets):
        layout.addWidget(widget, *divmod(place, columns))
        layout.setColumnStretch(place % columns, 1)
    return holder


def form(rows: dict[str, QWidget]) -> QWidget:
    holder, layout = _holder(QFormLayout)
    layout.setHorizontalSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, widget in rows.items():
        layout.addRow(name, widget)
    return holder


def _holder(kind: type[Layout], margin: int = 0) -> tuple[QWidget, Layout]:
    layout = kind(holder := QWidget())
    layout.setContentsMargins(*[margin] * 4)
    layout.setSpacing(4)
    return holder, layout
