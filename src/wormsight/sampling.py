"""A few of many items, for decisions that need not look at them all."""

from collections.abc import Sequence


def sample_of[T](items: Sequence[T], most: int = 5) -> list[T]:
    """Evenly spread from the first to the last."""
    count = min(len(items), most)
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]
