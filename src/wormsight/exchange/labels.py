"""What the readers and writers of label formats share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask, Shape
from wormsight.images import limits
from wormsight.images.faults import blaming
from wormsight.images.field import Field, FieldSource
from wormsight.worm import Worm


@dataclass(frozen=True)
class Outlines:
    worms: list[Worm]  # with the source's own numbers, where it has any
    complete: bool = True
    notes: tuple[str, ...] = ()  # what the user should know about how they were read
    ignored: tuple[Mask, ...] = ()  # neither worm nor background


@dataclass(frozen=True, eq=False)
class Labels:
    """One image's labels, which are read once that image is at hand."""

    path: Path
    image: str  # the image's name as far as the source gives it, perhaps without folder or suffix
    read: Callable[[Field], Outlines]
    is_exact: bool = False  # `image` is a file's name, and not a hint at it
    read_as_part: Callable[[Field], Outlines] | None = None  # where an image may have a file for each worm
    own_image: FieldSource | None = None  # where the source holds a copy of the image
    may_be_turned: bool = False  # made by a program that may have applied the image's EXIF rotation


@dataclass
class Outcome:
    """Of an import or an export."""

    images: int = 0
    worms: int = 0
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # a "path: cause" for each image that was left out


def check_same_size(labels: tuple[int, ...], image: Shape) -> None:
    if tuple(labels) != image:
        sizes = [" x ".join(map(str, shape[::-1])) for shape in (labels, image)]
        raise WormsightError(f"the labels are for {sizes[0]} pixels, but the image has {sizes[1]}")


def decode_json[T](path: Path, kind: type[T], description: str) -> T:
    with blaming(path):
        limits.check_file(path, limits.MAX_LABEL_BYTES)
        try:
            return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=kind, strict=False)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise WormsightError(f"not a {description} in UTF-8 JSON ({error})") from error
