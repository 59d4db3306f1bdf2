"""Pictures of labels: a number or a colour for each worm, or a black and white mask."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.exchange.labels import Outlines, check_same_size
from wormsight.geometry.mask import Mask, Shape, masks_of_labels
from wormsight.images import limits
from wormsight.images.formats import open_image
from wormsight.images.options import STACK_AXES
from wormsight.worm import Worm

OWN_ENDING = "_labels.tif"
_MOST_CHANGES = 0.25  # share of the labelled pixels that differ from a labelled neighbour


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
            labels = file.plane(*at)
            is_numbered = path.name.endswith(OWN_ENDING) and labels.dtype == np.uint16
            labels = _as_numbers(labels)
            mask = None if is_numbered and labels.max() not in (255, 65535) else _black_and_white(labels)
            if mask is None:
                worms += worms_of_labels(labels)
            elif is_one_worm or len(planes) > 1:
                worms += [Worm.from_mask(Mask.of(mask), "imported")] if mask.any() else []
            else:
                worms += worms_of_labels(cv2.connectedComponents(mask.view(np.uint8))[1])
                notes.add("In a black and white mask, worms that touch are one object.")
            limits.check_limit("objects", len(worms), limits.MAX_OBJECTS)
    return Outlines(worms, notes=tuple(notes))


def read_label_plane(path: Path) -> np.ndarray:
    """The numbers of a picture with one page, with 0 as the background."""
    with open_image(path, as_labels=True) as file:
        return _as_numbers(file.plane(0, 0, 0, 0, 0))


def worms_of_labels(labels: np.ndarray) -> list[Worm]:
    """Each keeps its label as its number."""
    labels = _as_numbers(labels)
    inside = labels > 0
    numbers, ranks = np.unique(labels[inside], return_inverse=True)
    limits.check_limit("objects", len(numbers), limits.MAX_OBJECTS)
    compact = np.zeros(labels.shape, np.uint16)
    compact[inside] = ranks + 1
    return [
        replace(Worm.from_mask(mask, "imported"), number=int(number))
        for number, mask in zip(numbers, masks_of_labels(compact), strict=True)
    ]


def _as_numbers(pixels: np.ndarray) -> np.ndarray:
    if pixels.ndim == 3:
        is_grey = not np.ptp(pixels, axis=2).any()
        pixels = pixels[..., 0] if is_grey else _numbered_colours(pixels)
    if pixels.min() < 0 or (pixels.dtype.kind == "f" and (pixels % 1 != 0).any()):
        raise WormsightError("labels must be whole numbers, with 0 as the background")
    inside = (pixels[:, 1:] > 0) & (pixels[:, :-1] > 0)
    changes = np.count_nonzero(inside & (pixels[:, 1:] != pixels[:, :-1]))
    if changes > max(_MOST_CHANGES * np.count_nonzero(inside), 2_000):
        raise WormsightError("it looks like a photograph, and not like labels")
    return pixels


def _numbered_colours(rgb: np.ndarray) -> np.ndarray:
    """The background is black or, where nothing is, the commonest colour."""
    codes = rgb.astype(np.int64) @ (2**32, 2**16, 1)
    colours, numbers, counts = np.unique(codes, return_inverse=True, return_counts=True)
    background = 0 if colours[0] == 0 else counts.argmax()
    return (numbers - background) % len(colours)


def _black_and_white(labels: np.ndarray) -> np.ndarray | None:
    """The objects of a picture with two values. The background is whichever holds most of the frame."""
    mask = labels > 0
    if not mask.any() or labels[mask].min() != labels.max():
        return None
    frame = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    return ~mask if frame.mean() > 0.5 and mask.mean() > 0.5 else mask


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
