"""Keeping the images that threads work on within a bound on memory."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wormsight.images.field import Field
from wormsight.results.job import Failed

PIXELS_AT_ONCE = 25_000_000


class PixelBudget:
    """An image that is larger than the whole budget is worked on alone."""

    def __init__(self) -> None:
        self._door, self._room, self._inside = threading.Lock(), threading.Condition(), 0

    @contextmanager
    def holding(self, read: Callable[[], Field | Failed]) -> Iterator[Field | Failed]:
        """An image's size is known once it is read, so they come in one at a time."""
        with self._door:
            with self._room:
                self._room.wait_for(lambda: self._inside <= PIXELS_AT_ONCE)
            field = read()
            pixels = 0 if isinstance(field, Failed) else field.image.size
            with self._room:
                self._room.wait_for(lambda: not self._inside or self._inside + pixels <= PIXELS_AT_ONCE)
                self._inside += pixels
        try:
            yield field
        finally:
            with self._room:
                self._inside -= pixels
                self._room.notify_all()
