"""Reading COCO files: run-length masks and polygons, with head and tail keypoints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from wormsight.errors import WormsightError
from wormsight.exchange import polygons, rle
from wormsight.exchange.attributes import WormAttributes, worm_of
from wormsight.exchange.labels import Labels, Outlines, check_same_size, decode_json
from wormsight.geometry.mask import Mask, Shape, union
from wormsight.images import limits
from wormsight.images.faults import blaming
from wormsight.images.field import Field
from wormsight.worm import Point, Worm

Ends = tuple[Point | None, Point | None]  # head and tail
_WORM_CATEGORY = re.compile("worm|elegans|nematod|adult|larva|dauer|^l[1-4]$", re.IGNORECASE)
_NO_WHOLE_WORM = re.compile(
    r"(?<![a-z])(egg|embryo|head|tail|pharynx|debris|cluster|clump)s?$", re.IGNORECASE
)


class _RunLengths(msgspec.Struct):
    size: tuple[int, int]
    counts: list[int] | str


class _Annotation(WormAttributes):
    image_id: int | str
    category_id: int | str = ""
    segmentation: msgspec.Raw = msgspec.Raw(b"null")  # decoded when its image's turn comes
    bbox: list[float] | None = None
    keypoints: list[float] | None = None
    iscrowd: bool = False


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    height: int
    width: int
    complete: bool = True
    ignore: list[tuple[float, float, float, float]] = []  # first and last column and row: x0, y0, x1, y1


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
    annotations: list[_Annotation]
    categories: dict[int | str, _Category]
    left_out: set[str]  # the categories here that are no worms
    ignored_boxes: list[tuple[float, float, float, float]]
    crowds: list[_Annotation]

    def ignored(self) -> tuple[Mask, ...]:
        """The regions that are neither worm nor background."""
        with blaming(f"{self.path}, {self.name}"):
            limits.check_shape(self.shape)
            limits.check_limit(
                "ignored regions", len(self.ignored_boxes) + len(self.crowds), limits.MAX_OBJECTS
            )
            regions = [_box(box, self.shape) for box in self.ignored_boxes]
            regions += [_crowd(crowd, self.shape) for crowd in self.crowds]
        return tuple(region for region in regions if region.area)

    def worms(self) -> list[Worm]:
        """A worm with a head keypoint is sure of its head. Masks without a pixel are left out."""
        return [worm_of(mask, annotation, head) for mask, annotation, (head, _) in self._outlines()]

    def worms_to_score(self) -> list[Worm]:
        """Quick. The only midline is from the file's head to its tail, which a rough mask may not reach."""
        worms = []
        for mask, annotation, (head, tail) in self._outlines():
            if head and tail:
                worms.append(Worm(mask, np.array([head, tail]), head_confidence=1.0))
            else:
                worms.append(worm_of(mask, annotation, head) if head else Worm(mask))
        return worms

    def _outlines(self) -> list[tuple[Mask, _Annotation, Ends]]:
        with blaming(f"{self.path}, {self.name}"):
            limits.check_shape(self.shape)
            limits.check_limit("objects", len(self.annotations), limits.MAX_OBJECTS)
            found = []
            for annotation in self.annotations:
                if (mask := _mask(annotation, self.shape)).area:
                    category = self.categories.get(annotation.category_id, _Category(""))
                    found.append((mask, annotation, _ends(annotation, category)))
            return found

    def labels(self) -> Labels:
        def read(field: Field) -> Outlines:
            check_same_size(self.shape, field.shape)
            worms = self.worms()
            notes = [f"The category {name!r} was left out." for name in self.left_out]
            if len(worms) < len(self.annotations):
                notes.append("Annotations whose mask has no pixel were left out.")
            return Outlines(worms, self.complete, tuple(notes), self.ignored())

        is_own = all(annotation.worm for annotation in self.annotations)
        return Labels(self.path, self.name, read, is_exact=True, may_be_turned=not is_own)


def read_coco(path: Path) -> list[CocoImage]:
    """Where some categories are named as worms, the others (eggs, debris) are left out."""
    file = decode_json(path, _File, "COCO file")
    others = {c.id: c.name for c in file.categories if not _names_worms(c.name)}
    if len(others) == len(file.categories):
        others = {}
    ids = {image.id for image in file.images}
    if len(ids) < len(file.images) or any(annotation.image_id not in ids for annotation in file.annotations):
        raise WormsightError(f"{path}: its images' ids are repeated, or an annotation's image is not listed.")
    categories = {category.id: category for category in file.categories}
    images = {
        i.id: CocoImage(
            path, i.file_name, (i.height, i.width), i.complete, [], categories, set(), i.ignore, []
        )
        for i in file.images
    }
    for annotation in file.annotations:
        if annotation.category_id in others:
            images[annotation.image_id].left_out.add(others[annotation.category_id])
        elif annotation.iscrowd:
            images[annotation.image_id].crowds.append(annotation)
        else:
            images[annotation.image_id].annotations.append(annotation)
    return list(images.values())


def _names_worms(category: str) -> bool:
    return bool(_WORM_CATEGORY.search(category)) and not _NO_WHOLE_WORM.search(category)


def _box(box: Sequence[float], shape: Shape) -> Mask:
    if not (np.isfinite(box).all() and box[0] <= box[2] and box[1] <= box[3]):
        raise WormsightError(
            f"a box to ignore is [x0, y0, x1, y1], from its top left corner, not {list(box)}"
        )
    left, top = np.clip(np.ceil(box[:2]), 0, shape[::-1]).astype(int)
    right, bottom = np.clip(np.floor(box[2:]) + 1, 0, shape[::-1]).astype(int)
    return Mask.of(np.ones((bottom - top, right - left), bool), top, left)


def _crowd(annotation: _Annotation, shape: Shape) -> Mask:
    """Unlike a worm, it may be a mere box."""
    if annotation.bbox and len(annotation.bbox) == 4 and not msgspec.json.decode(annotation.segmentation):
        x, y, width, height = annotation.bbox
        return _box((x, y, x + max(width - 1, 0), y + max(height - 1, 0)), shape)
    return _mask(annotation, shape)


def _mask(annotation: _Annotation, shape: Shape) -> Mask:
    outline = msgspec.json.decode(
        annotation.segmentation, type=_RunLengths | list[list[float]] | None, strict=False
    )
    if not outline:
        raise WormsightError("an annotation has no mask or polygon; a box is not enough")
    if isinstance(outline, list):
        return union(polygons.filled([np.reshape(points, (-1, 2))], shape) for points in outline)
    check_same_size(outline.size, shape)
    return rle.decode(outline.counts, shape)


def _ends(annotation: _Annotation, category: _Category) -> Ends:
    """The keypoints called head and tail, or else the first and the last, where they are labelled."""
    points = [
        (x, y) if visible else None
        for x, y, visible in np.reshape(annotation.keypoints or [], (-1, 3)).tolist()
    ]
    named = dict(zip(map(str.lower, category.keypoints or ()), points, strict=False))
    first, last = (points[0] if points else None), (points[-1] if points[1:] else None)
    return named.get("head", first), named.get("tail", last)
