"""Pictures of labels: a number or a colour for each worm, or a black and white mask."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from wormsight.exchange.label_values import as_numbers, black_and_white, check_one_object_each
from wormsight.exchange.labels import Outlines, check_same_size
from wormsight.geometry.mask import Mask, Shape, masks_of_labels, pieces_of
from wormsight.images import limits
from wormsight.images.formats import open_image
from wormsight.images.options import STACK_AXES
from wormsight.pixels.regions import flag_touching
from wormsight.segment.watershed.roundness import are_round
from wormsight.worm import Flag, Worm

OWN_ENDING = "_labels.tif"


def read_label_image(path: Path, shape: Shape, is_one_worm: bool = False) -> Outlines:
    """A black and white page is one worm if it has sibling pages or files; else each of its pieces is."""
    worms: list[Worm] = []
    with open_image(path, as_labels=True) as file:
        planes = [
            (number, *at)
            for number, scene in enumerate(file.scenes)
            for at in product(range(len(scene.channels)), *(range(scene.sizes.get(a, 1)) for a in STACK_AXES))
        ]
        limits.check_limit("pages", len(planes), limits.MAX_OBJECTS)
        notes: set[str] = set()
        for at in planes:
            check_same_size(file.scenes[at[0]].shape, shape)
            stored = file.plane(*at)
            labels = as_numbers(stored)
            is_own = path.name.endswith(OWN_ENDING) and stored.dtype == np.uint16
            mask = None if is_own and labels.max() not in (255, 65535) else black_and_white(labels)
            if mask is None:
                if not is_own:
                    check_one_object_each(labels)
                worms += _numbered_worms(labels)
            elif is_one_worm or len(planes) > 1:
                worms += [Worm.from_mask(Mask.of(mask), "imported")] if mask.any() else []
            else:
                worms += [_unless_a_clump(worm, shape) for worm in _numbered_worms(pieces_of(mask)[0])]
                notes.add("In a black and white mask, worms that touch are one object.")
            limits.check_limit("objects", len(worms), limits.MAX_OBJECTS)
    return Outlines(worms, notes=tuple(notes))


def read_label_plane(path: Path) -> np.ndarray:
    """The numbers of a picture with one page, with 0 as the background."""
    with open_image(path, as_labels=True) as file:
        return as_numbers(file.plane(0, 0, 0, 0, 0))


def worms_of_labels(labels: np.ndarray) -> list[Worm]:
    """Each keeps its label as its number."""
    return _numbered_worms(as_numbers(labels))


def _numbered_worms(labels: np.ndarray) -> list[Worm]:
    inside = labels > 0
    numbers, ranks = np.unique(labels[inside], return_inverse=True)
    limits.check_limit("objects", len(numbers), limits.MAX_OBJECTS)
    compact = np.zeros(labels.shape, np.uint16)
    compact[inside] = ranks + 1
    return [
        replace(Worm.from_mask(mask, "imported"), number=int(number))
        for number, mask in zip(numbers, masks_of_labels(compact), strict=True)
    ]


def _unless_a_clump(worm: Worm, shape: Shape) -> Worm:
    """Several worms measured as one would pass for a large one."""
    is_clump = not are_round([worm]) and Flag.MERGE in flag_touching(worm, None, shape).flags
    return replace(worm, excluded="probably several worms that touch") if is_clump else worm


def label_plane(worms: Sequence[Worm], shape: Shape) -> np.ndarray:
    """Each worm's number on its pixels. Where worms overlap, the smaller one stays whole."""
    labels = np.zeros(shape, np.uint16 if all(worm.number < 2**16 for worm in worms) else np.uint32)
    for worm in sorted(worms, key=lambda worm: -worm.mask.area):
        labels[worm.mask.box][worm.mask.pixels] = worm.number
    return labels


def label_tiff(worms: Sequence[Worm], shape: Shape) -> bytes:
    import tifffile

    content = io.BytesIO()
    tifffile.imwrite(content, label_plane(worms, shape), compression="zlib", metadata=None)
    return content.getvalue()
