"""The choice of a channel that tells the head."""

from collections.abc import Iterable

from qtpy.QtWidgets import QComboBox

from wormsight.app.view.widgets import set_choices


def offer_markers(box: QComboBox, channels: Iterable[str], chosen: str | None) -> None:
    set_choices(box, [("None: tell heads by shape", None), *((f"Brightest in {c}", c) for c in channels)])
    box.setCurrentIndex(max(box.findData(chosen), 0))
    box.setToolTip("A channel that lights up in the head, such as a pharynx marker")
