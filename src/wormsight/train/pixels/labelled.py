"""What a pixel tree learns from: the reviewed images of results folders, or images with scribbles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from wormsight.errors import WormsightError
from wormsight.exchange.labels import Labels, Outlines
from wormsight.exchange.matching import Matcher
from wormsight.geometry.mask import coverage
from wormsight.images.discover import find_fields
from wormsight.images.field import Field
from wormsight.images.formats import open_image
from wormsight.images.listing import list_files, sample_of
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.measure.background import surely_empty
from wormsight.pixels.bank import Attributes
from wormsight.pixels.classifier import Preparation
from wormsight.results.record import Record
from wormsight.segment.tone import toned
from wormsight.train.examples import reviewed_examples
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.rows import BACKGROUND, UNMARKED, WORM, PreparedImage, checked_scribbles
from wormsight.worm import Flag, Worm

MAX_IMAGES = 200  # more would add no rows, only time
_SURVEYED = 30  # images that set the brightness and contrast
_NOT_ONE_WHOLE_WORM = {Flag.EDGE, Flag.MERGE, Flag.FRAGMENT, Flag.TANGLE}


@dataclass(frozen=True, eq=False)
class LabelledImage:
    """One image and its marks, read when they are needed."""

    read: Callable[[], Field]
    marks: Callable[[Field], np.ndarray]
    worms: Sequence[Worm] = ()  # those that show what size a worm has


def from_results(folders: Sequence[Path]) -> list[LabelledImage]:
    """Background comes from the complete images. Only if there is none is it sought in the others."""
    records = [example.record for example in reviewed_examples(folders)]
    seek_background = not any(record.complete for record in records)
    examples = []
    for record in records:
        whole = [worm for worm in record.real_worms if not worm.flags & _NOT_ONE_WHOLE_WORM]
        if record.complete or record.real_worms:
            marks = partial(_marks_of, record, seek_background)
            examples.append(LabelledImage(record.read_field, marks, whole or record.real_worms))
    return examples


def prepare_images(
    examples: Sequence[LabelledImage], recipe: TreeRecipe
) -> tuple[list[PreparedImage], Preparation]:
    # Stable, so that the scale is set by the first image whose worms have a known width.
    examples = sorted(sample_of(examples, MAX_IMAGES), key=lambda example: not example.worms)
    widths = [worm.width for example in examples[:1] for worm in example.worms]
    surveyed = (example.read() for example in sample_of(examples, _SURVEYED))
    preparation = recipe.preparation(surveyed, float(np.median(widths)) if widths else None)
    images = []
    for example in examples:
        field = example.read()
        images.append(
            PreparedImage.of(Attributes(preparation.apply(field)), example.marks(field), example.worms)
        )
    return images, preparation


def _marks_of(record: Record, seek_background: bool, field: Field) -> np.ndarray:
    worm = coverage((worm.mask for worm in record.real_worms), record.shape) > 0
    background = np.full(record.shape, record.complete)
    if seek_background:
        # Toned, or a dim worm beside bright ones would pass for empty.
        width = float(np.median([worm.width for worm in record.real_worms]))
        background = surely_empty(toned(field.image), worm, width)
    background &= coverage(record.ignored, record.shape) == 0
    return np.select([worm, background], [WORM, BACKGROUND], UNMARKED).astype(np.uint8)


def from_scribbles(images: Sequence[Path], scribbles: Path, options: ReadOptions) -> list[LabelledImage]:
    """Label images find their images by name, as in `import`. Images without scribbles are not used."""
    if any(path.resolve() == scribbles.resolve() for path in images):
        raise WormsightError(f"{scribbles}: keep the scribbles in a folder of their own.")
    files = list_files([scribbles])
    found = find_fields(images, options, skip=[scribbles])
    if files.problems or not found.sources:
        raise WormsightError("\n".join(files.problems + found.problems))
    matcher, examples = Matcher(found), {}
    for path, name in files.names.items():
        match = matcher.match(Labels(path, name.removesuffix(path.suffix), lambda _: Outlines([])))
        if match.source in examples:
            raise WormsightError(f"{path}: {match.source.name} has another file of scribbles too.")
        source = match.source if options.channels else matcher.led_by(match)
        examples[match.source] = LabelledImage(partial(read_field, source), partial(_read, path))
    return list(examples.values())


def _read(path: Path, field: Field) -> np.ndarray:
    with open_image(path, as_labels=True) as file:
        marks = file.plane(0, 0, 0, 0, 0)
        if marks.ndim == 3 and np.ptp(marks, axis=2).any():
            raise WormsightError("scribbles are a label image, not colours: 1 for worm, 2 for background")
        return checked_scribbles(np.atleast_3d(marks)[..., 0], field.shape)
