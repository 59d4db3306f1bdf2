"""Fields whose values the results folder remembers, so that a later session gives the same numbers."""

from collections.abc import Callable
from functools import partial

from qtpy.QtWidgets import QComboBox, QLineEdit

from wormsight.app.hub import Hub


class Choices:
    """Fields of the same name share their value, in whichever step they are."""

    def __init__(self, hub: Hub, changed: Callable[[], None], **fields: QComboBox | QLineEdit) -> None:
        self._hub, self._changed, self._fields = hub, changed, fields
        for name, field in fields.items():
            signal = field.activated if isinstance(field, QComboBox) else field.editingFinished
            signal.connect(partial(lambda name, *_: hub.act(self.save, name), name))

    @property
    def values(self) -> dict[str, str]:
        return {n: f.currentText() if isinstance(f, QComboBox) else f.text() for n, f in self._fields.items()}

    def recall(self) -> None:
        for name, text in self._hub.project.memo.choices.items():
            field = self._fields.get(name)
            if isinstance(field, QComboBox):
                field.setCurrentText(text)
            elif field:
                field.setText(text)

    def save(self, *names: str) -> None:
        project = self._hub.project
        project.remember(choices=project.memo.choices | {name: self.values[name] for name in names})
        self._changed()
