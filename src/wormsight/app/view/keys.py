"""The names by which panels know keys."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QKeyEvent, QKeySequence

_SAME_KEYS = {"Enter": "Return", "=": "+", "Ctrl+Shift+Z": "Ctrl+Y", "PgDown": "Right", "PgUp": "Left"}


def name_of(event: QKeyEvent) -> str:
    """Shift counts only with Ctrl or Tab, since some keyboards need it for + or a digit."""
    key = QKeySequence(event.key()).toString()
    if (
        event.modifiers() & Qt.KeyboardModifier.ControlModifier
        and not event.modifiers() & Qt.KeyboardModifier.AltModifier
    ):
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        key = f"Ctrl+Shift+{key}" if shifted else f"Ctrl+{key}"
    return _SAME_KEYS.get(key, key)
