"""What a pixel tree learns from: the reviewed images of results folders, or images with scribbles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from wormsight.geometry.mask import coverage
from wormsight.images.field import Field
from wormsight.measure.known_background import surely_empty
from wormsight.pixels.attributes import Attributes
from wormsight.pixels.classifier import Preparation
from wormsight.results.record import Record
from wormsight.sampling import sample_of
from wormsight.segment.tone import toned
from wormsight.train.examples import reviewed_examples
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.sheets import BACKGROUND, UNMARKED, WORM, Sheet
from wormsight.worm import Flag, Worm

MAX_IMAGES = 200  # more would add no rows, only time
_SURVEYED = 30  # images that set the brightness and contrast
_NOT_ONE_WHOLE_WORM = {Flag.EDGE, Flag.MERGE, Flag.FRAGMENT, Flag.TANGLE}


@dataclass(frozen=True, eq=False)
class Lesson:
    """One image and its marks, read when they are needed."""

    read: Callable[[], Field]
    marks: Callable[[Field], np.ndarray]
    worms: Sequence[Worm] = ()  # those that show what size a worm has


def lessons_from_results(folders: Sequence[Path]) -> list[Lesson]:
    """Background comes from the complete images. Only if there is none is it sought in the others."""
    records = [example.record for example in reviewed_examples(folders)]
    seek_background = not any(record.complete for record in records)
    lessons = []
    for record in records:
        whole = [worm for worm in record.real_worms if not worm.flags & _NOT_ONE_WHOLE_WORM]
        if record.complete or record.real_worms:
            marks = partial(_marks_of, record, seek_background)
            lessons.append(Lesson(record.read_field, marks, whole or record.real_worms))
    return lessons


def sheets_of(lessons: Sequence[Lesson], recipe: TreeRecipe) -> tuple[list[Sheet], Preparation]:
    # Stable, so that the scale is set by the first image whose worms have a known width.
    lessons = sorted(sample_of(lessons, MAX_IMAGES), key=lambda lesson: not lesson.worms)
    widths = [worm.width for lesson in lessons[:1] for worm in lesson.worms]
    surveyed = (lesson.read() for lesson in sample_of(lessons, _SURVEYED))
    preparation = recipe.preparation(surveyed, float(np.median(widths)) if widths else None)
    sheets = []
    for lesson in lessons:
        field = lesson.read()
        sheets.append(Sheet.of(Attributes(preparation.apply(field)), lesson.marks(field), lesson.worms))
    return sheets, preparation


def _marks_of(record: Record, seek_background: bool, field: Field) -> np.ndarray:
    worm = coverage((worm.mask for worm in record.real_worms), record.shape) > 0
    background = np.full(record.shape, record.complete)
    if seek_background:
        # Toned, or a dim worm beside bright ones would pass for empty.
        width = float(np.median([worm.width for worm in record.real_worms]))
        background = surely_empty(toned(field.image), worm, width)
    background &= coverage(record.ignored, record.shape) == 0
    return np.select([worm, background], [WORM, BACKGROUND], UNMARKED).astype(np.uint8)
