"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # steps done, and their total


def unwatched(done: int, total: int) -> None:
    """The `Progress` of a caller that shows none."""
