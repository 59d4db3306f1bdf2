"""Undo and redo over states that never change in place."""

from collections import deque
from collections.abc import Callable

MOST_STEPS = 2000


class History[State]:
    """`store` makes a state the current one. If it raises, the history stays as it was."""

    def __init__(self, store: Callable[[State], None]) -> None:
        self._store = store
        self.position = 0  # steps done and not undone
        self._past: deque[tuple[State, State]] = deque(maxlen=MOST_STEPS)
        self._future: list[tuple[State, State]] = []

    def do(self, before: State, after: State) -> None:
        self._store(after)
        self._past.append((before, after))
        self._future.clear()
        self.position += 1

    def forget(self) -> None:
        self._past.clear()
        self._future.clear()

    def undo(self) -> bool:
        """False if there was nothing to undo."""
        if not self._past:
            return False
        self._store(self._past[-1][0])
        self._future.append(self._past.pop())
        self.position -= 1
        return True

    def redo(self) -> bool:
        if not self._future:
            return False
        self._store(self._future[-1][1])
        self._past.append(self._future.pop())
        self.position += 1
        return True

    def take_back(self, position: int) -> None:
        """As if nothing had been done since."""
        while self.position > position and self.undo():
            self._future.clear()
