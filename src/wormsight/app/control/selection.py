"""A list with a cursor and a selection, as in a file manager."""

from collections.abc import Hashable, Sequence


class Selection[Item: Hashable]:
    def __init__(self) -> None:
        self.items: Sequence[Item] = ()
        self.chosen: set[Item] = set()
        self.cursor = self._anchor = 0

    @property
    def current(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def restart(self, items: Sequence[Item]) -> None:
        self.items, self.chosen, self.cursor = items, set(), 0
        self.go_to(0)

    def follow(self, items: Sequence[Item]) -> None:
        """The same list, with items that have come or gone."""
        indices, current = {item: index for index, item in enumerate(items)}, self.current
        near = min(self.cursor, max(len(items) - 1, 0))
        self.items, self.chosen = items, self.chosen & indices.keys()
        self.cursor = self._anchor = near if current is None else indices.get(current, near)
        if not self.chosen:
            self.go_to(self.cursor)

    def go_to(self, index: int, extend: bool = False) -> None:
        if self.items:
            self.cursor = min(max(index, 0), len(self.items) - 1)
            self._anchor = self._anchor if extend else self.cursor
            first, last = sorted((self._anchor, self.cursor))
            self.chosen = set(self.items[first : last + 1])

    def move(self, step: int, extend: bool = False) -> None:
        self.go_to(self.cursor + step, extend)

    def toggle(self, index: int) -> None:
        self.cursor = self._anchor = index
        self.chosen ^= {self.items[index]}

    def choose_all(self) -> None:
        self.chosen = set(self.items)
