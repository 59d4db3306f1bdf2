"""Finding, adding and replacing the worms of a record."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.results.record import Record
from wormsight.segment.head_marker import headed_by_marker
from wormsight.worm import Point, Worm

_EXPLAINED = 0.8  # of a patch's area


def numbered(record: Record, number: int) -> Worm:
    for worm in record.worms:
        if worm.number == number:
            return worm
    raise WormsightError(f"This image has no worm {number}.")


def worm_at(worms: Sequence[Worm], point: Point) -> Worm | None:
    """Where worms overlap, the one whose midline is nearest. Rejected objects come last."""

    def rank(worm: Worm) -> tuple[bool, float]:
        line = worm.midline
        return worm.rejected, np.inf if line is None else np.linalg.norm(line - point, axis=1).min()

    x, y = point
    near = (w for w in worms if w.mask.left - 1 < x < w.mask.right and w.mask.top - 1 < y < w.mask.bottom)
    return min((worm for worm in near if worm.mask.contains(np.array([point]))[0]), key=rank, default=None)


def typical_width(record: Record) -> float | None:
    widths = [worm.width for worm in record.real_worms if worm.midline is not None]
    return float(np.median(widths)) if widths else None


def next_number(record: Record) -> int:
    return max((worm.number for worm in record.worms), default=0) + 1


def with_worms(record: Record, worms: Sequence[Worm]) -> Record:
    """The model's own worms are put aside for `evaluate` at the first change."""
    originals = record.worms if record.model and record.model_worms is None else record.model_worms
    return replace(record, worms=tuple(sorted(worms, key=lambda worm: worm.number)), model_worms=originals)


def swapped(record: Record, old: Sequence[Worm], new: Sequence[Worm]) -> Record:
    """With `new` in place of `old`. Worms numbered 0 get the next free numbers."""
    fresh = iter(range(next_number(record), next_number(record) + len(new)))
    new = [worm if worm.number else replace(worm, number=next(fresh)) for worm in new]
    return with_worms(record, [*(worm for worm in record.worms if worm not in old), *new]).flagged()


def put(record: Record, worm: Worm) -> Record:
    """In place of the worm of the same number, or as a new one if its number is 0.

    A patch of unexplained matter that it covers is explained, and goes.
    """
    old = [numbered(record, worm.number)] if worm.number else []
    patches = [] if worm.rejected else [other for other in record.worms if other.is_unexplained]
    old += [patch for patch in patches if patch.mask.shared_area(worm.mask) > _EXPLAINED * patch.mask.area]
    return swapped(record, old, [worm])


def annotated(record: Record, worm: Worm) -> Record:
    """`put` for a worm whose outline and head are as they were, so that no flag can have changed."""
    return with_worms(record, [worm if old.number == worm.number else old for old in record.worms])


def as_found(worms: Sequence[Worm], record: Record, field: Field) -> list[Worm]:
    """A model's new worms, with their heads by the record's marker, if it has one."""
    if worms and record.settings.head_marker:
        worms = headed_by_marker(worms, field, record.settings.head_marker)
    return list(worms)


def reshaped(worm: Worm, shape: Worm) -> Worm:
    """The worm with a person's new outline. Its number, note and reason for exclusion stay."""
    return replace(
        worm,
        mask=shape.mask,
        midline=shape.midline,
        widths=shape.widths,
        clicks=shape.clicks,
        origin="drawn" if worm.origin == "drawn" else "corrected",
        confidence=1.0,
        parts={name: at for name, at in worm.parts.items() if shape.mask.contains(np.array([at]))[0]},
    )
