"""The names by which panels know keys."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QKeyEvent, QKeySequence

_SAME_KEYS = {"Enter": "Return", "=": "+", "Ctrl+Shift+Z": "Ctrl+Y"}
_MOVES = {"Left", "Right", "Up", "Down", "PgUp", "PgDown", "Home", "End"}


def name_of(event: QKeyEvent) -> str:
    """Shift counts only with Ctrl, Tab or a key that moves, since some keyboards need it for + or a digit."""
    key, held = QKeySequence(event.key()).toString(), event.modifiers()
    shifted = held & Qt.KeyboardModifier.ShiftModifier
    if held & Qt.KeyboardModifier.ControlModifier and not held & Qt.KeyboardModifier.AltModifier:
        key = f"Ctrl+Shift+{key}" if shifted and not key.isdigit() else f"Ctrl+{key}"
    elif shifted and key in _MOVES:
        key = f"Shift+{key}"
    return _SAME_KEYS.get(key, key)
