"""Scribbles kept as label images: 1 on worm, 2 on background, 0 elsewhere."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from wormsight.errors import WormsightError
from wormsight.exchange.labels import Labels, Outlines
from wormsight.exchange.matching import Matcher
from wormsight.images.discover import find_fields
from wormsight.images.field import Field
from wormsight.images.formats import open_image
from wormsight.images.listing import list_files
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.train.pixels.lessons import Lesson
from wormsight.train.pixels.sheets import checked_scribbles


def lessons_from_scribbles(images: Sequence[Path], scribbles: Path, options: ReadOptions) -> list[Lesson]:
    """Label images find their images by name, as in `import`. Images without scribbles are not used."""
    if any(path.resolve() == scribbles.resolve() for path in images):
        raise WormsightError(f"{scribbles}: keep the scribbles in a folder of their own.")
    files = list_files([scribbles])
    found = find_fields(images, options, skip=[scribbles])
    if files.problems or not found.sources:
        raise WormsightError("\n".join(files.problems + found.problems))
    matcher, lessons = Matcher(found), {}
    for path, name in files.names.items():
        match = matcher.match(Labels(path, name.removesuffix(path.suffix), lambda _: Outlines([])))
        if match.source in lessons:
            raise WormsightError(f"{path}: {match.source.name} has another file of scribbles too.")
        source = match.source if options.channels else matcher.led_by(match)
        lessons[match.source] = Lesson(partial(read_field, source), partial(_read, path))
    return list(lessons.values())


def _read(path: Path, field: Field) -> np.ndarray:
    with open_image(path, as_labels=True) as file:
        marks = file.plane(0, 0, 0, 0, 0)
        if marks.ndim == 3 and np.ptp(marks, axis=2).any():
            raise WormsightError("scribbles are a label image, not colours: 1 for worm, 2 for background")
        return checked_scribbles(np.atleast_3d(marks)[..., 0], field.shape)
