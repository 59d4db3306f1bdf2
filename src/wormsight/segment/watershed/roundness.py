"""Telling labels of round objects, such as nuclei, from labels of worms."""

from collections.abc import Sequence

from wormsight.worm import Worm

_LEAST_WORM_RATIO = 4  # length / width; a dumpy worm has about 6 and a long nucleus 3


def are_round(objects: Sequence[Worm]) -> bool:
    """It is decided for all together: one long nucleus is no worm, and one coiled worm no nucleus."""
    return sum(worm.length >= _LEAST_WORM_RATIO * worm.width for worm in objects) < len(objects) / 4
