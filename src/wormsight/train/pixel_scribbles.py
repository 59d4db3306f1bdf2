"""Scribbles kept as label images: 1 on worm, 2 on background, 0 elsewhere."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from wormsight.errors import WormsightError
from wormsight.images.discover import find_fields
from wormsight.images.field import Field
from wormsight.images.formats import open_image
from wormsight.images.listing import list_files
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.train.pixel_lessons import Lesson
from wormsight.train.pixel_sheets import checked_scribbles


def lessons_from_scribbles(images: Sequence[Path], scribbles: Path, options: ReadOptions) -> list[Lesson]:
    """A label image belongs to the image of its name, whatever the suffixes. Other images are not used."""
    files, problems = list_files([scribbles])
    found = find_fields(images, options, skip=[scribbles])
    if problems := problems + found.problems:
        raise WormsightError("\n".join(problems))
    by_path, by_stem = defaultdict(list), defaultdict(list)
    for source in found.sources:
        if source.channels[0].path not in files:
            by_path[_bare(source.name)].append(source)
            by_stem[_bare(source.name).name].append(source)
    lessons = {}
    for path, name in files.items():
        sources = by_path[_bare(name)] or by_stem[_bare(name).name]
        if len(sources) != 1:
            raise WormsightError(
                f"{path}: {'several images have' if sources else 'no image has'} this name. Scribbles take"
                " the name and subfolder of the file that is segmented, in a folder of their own."
            )
        if sources[0] in lessons:
            raise WormsightError(f"{path}: {sources[0].name} has another file of scribbles too.")
        lessons[sources[0]] = Lesson(partial(read_field, sources[0]), partial(_read, path))
    return list(lessons.values())


def _bare(name: str) -> PurePosixPath:
    return PurePosixPath(name).with_suffix("")


def _read(path: Path, field: Field) -> np.ndarray:
    with open_image(path, as_labels=True) as file:
        marks = file.plane(0, 0, 0, 0, 0)
        if marks.ndim == 3 and np.ptp(marks, axis=2).any():
            raise WormsightError("scribbles are a label image, not colours: 1 for worm, 2 for background")
        return checked_scribbles(np.atleast_3d(marks)[..., 0], field.shape)
