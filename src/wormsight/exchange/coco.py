"""Reading COCO files: run-length masks and polygons, with head and tail keypoints."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from wormsight.errors import WormsightError
from wormsight.exchange import polygons, rle
from wormsight.exchange.labels import Labels, Outlines, check_same_size, decode_json
from wormsight.geometry.mask import Mask, Shape
from wormsight.images import limits
from wormsight.images.faults import blaming
from wormsight.images.field import Field
from wormsight.worm import Worm

_WORM_CATEGORY = re.compile("worm|elegans|nematod|adult|larva|dauer|^l[1-4]$", re.IGNORECASE)


class _RunLengths(msgspec.Struct):
    size: tuple[int, int]
    counts: list[int] | str


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str | None = None
    segmentation: msgspec.Raw = msgspec.Raw(b"null")  # decoded when its image's turn comes
    keypoints: list[float] | None = None
    worm: int = 0
    head_confidence: float = 1.0
    excluded: str = ""
    note: str = ""


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    height: int
    width: int
    complete: bool = True


class _Category(msgspec.Struct):
    id: int | str
    name: str = ""
    keypoints: list[str] | None = None


class _File(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category] = []


@dataclass(frozen=True, eq=False)
class CocoImage:
    path: Path
    name: str
    shape: Shape
    complete: bool
    annotations: list[tuple[_Annotation, int]]  # each with the index of its head among its keypoints
    notes: tuple[str, ...]

    def worms(self) -> list[Worm]:
        """A worm with a head keypoint is sure of its head. Masks without a pixel are left out."""
        with blaming(f"{self.path}, {self.name}"):
            limits.check_shape(self.shape)
            limits.check_limit("objects", len(self.annotations), limits.MAX_OBJECTS)
            masks = [_mask(annotation, self.shape) for annotation, _ in self.annotations]
            return [
                _worm(mask, *entry) for mask, entry in zip(masks, self.annotations, strict=True) if mask.area
            ]

    def labels(self) -> Labels:
        def read(field: Field) -> Outlines:
            check_same_size(self.shape, field.shape)
            worms = self.worms()
            empty = ("Annotations whose mask has no pixel were left out.",) * (
                len(worms) < len(self.annotations)
            )
            return Outlines(worms, self.complete, self.notes + empty)

        return Labels(self.path, self.name, read, is_exact=True)


def read_coco(path: Path) -> list[CocoImage]:
    """Where some categories are named as worms, the others (eggs, debris) are left out."""
    file = decode_json(path, _File, "COCO file")
    others = {c.id: c.name for c in file.categories if not _WORM_CATEGORY.search(c.name)}
    if len(others) == len(file.categories):
        others = {}
    heads = {
        c.id: index
        for c in file.categories
        for index, name in enumerate(c.keypoints or ())
        if name.lower() == "head"
    }
    by_image = defaultdict(list)
    for annotation in file.annotations:
        by_image[annotation.image_id].append(annotation)
    ids = {image.id for image in file.images}
    if len(ids) < len(file.images) or not ids.issuperset(by_image):
        raise WormsightError(f"{path}: its images' ids are repeated, or an annotation's image is not listed.")
    return [
        CocoImage(
            path,
            image.file_name,
            (image.height, image.width),
            image.complete,
            [(a, heads.get(a.category_id, 0)) for a in by_image[image.id] if a.category_id not in others],
            tuple(
                {
                    f"The category {others[a.category_id]!r} was left out."
                    for a in by_image[image.id]
                    if a.category_id in others
                }
            ),
        )
        for image in file.images
    ]


def _mask(annotation: _Annotation, shape: Shape) -> Mask:
    outline = msgspec.json.decode(annotation.segmentation, type=_RunLengths | list[list[float]] | None)
    if not outline:
        raise WormsightError("an annotation has no mask or polygon; a box is not enough")
    if isinstance(outline, list):
        return polygons.union([polygons.filled([np.reshape(points, (-1, 2))], shape) for points in outline])
    check_same_size(outline.size, shape)
    return rle.decode(outline.counts, shape)


def _worm(mask: Mask, annotation: _Annotation, head: int) -> Worm:
    worm = Worm.from_mask(mask, "imported")
    point = (annotation.keypoints or [])[3 * head : 3 * head + 3]
    if len(point) == 3 and point[2]:
        worm = worm.with_head_near((point[0], point[1]), annotation.head_confidence)
    return replace(worm, number=annotation.worm, excluded=annotation.excluded, note=annotation.note)
