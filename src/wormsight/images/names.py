"""Comparing an image's name here with the name that labels or a layout give it."""

import re
import unicodedata
from functools import cache

from wormsight.errors import WormsightError

Parts = tuple[str, ...]  # the folders, and last the file
GUID = re.compile(r"[\[{]?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}[\]}]?", re.IGNORECASE)
_PLATE_NUMBER = re.compile(r"(?:(?:plate|plt|p)[ _#-]*)?0*(\d{1,3})(?:[.,]0+)?")


def file_of(image: str) -> str:
    """Its name without the position or plane inside the file."""
    return re.sub(r"(?is)(\.(?:tiff?|btf|tf8|stk|lsm|czi|nd2|lif|png))#.*", r"\1", image)


def without_suffix(name: str) -> str:
    """`a#2` for `a.ome.tif#2`. A number after a dot, as in `dose 0.25`, is no suffix."""
    return re.sub(r"(?i)(?:\.ome)?\.[a-z][a-z\d]{1,3}(?=#|$)", "", name)


def parts_of(name: str) -> Parts:
    """Equal for one path as Windows, macOS and Linux write it."""
    return tuple(unicodedata.normalize("NFC", name).replace("\\", "/").split("/"))


def folder_agreement(first: Parts, second: Parts) -> int:
    """Higher for more folders in common, and highest for the very same ones."""
    own, theirs = first[:-1], second[:-1]
    return 2 * len(set(own) & set(theirs)) + (own == theirs)


def named_in(name: str, labels: set[str], loosely: bool = True) -> str:
    """The one plate, replicate or level that an image's path names. `1` is also `Plate01` and `P1`."""
    path = " ".join("/".join(parts_of(name)).split()).casefold()
    folders = [
        label for label in labels if not label.isdecimal() and label.casefold() in path.split("/")[:-1]
    ]
    if len(folders) == 1:
        return folders[0]
    for strict in (True, False) if loosely else (True,):
        named = [label for label in labels if _spelled(label, strict).search(path)]
        named = [label for label in named if not any(label != other and label in other for other in named)]
        if len(named) > 1 and strict:
            raise WormsightError(f"{name}: its path names both {named[0]!r} and {named[1]!r} of the layout.")
        if len(named) == 1:
            return named[0]
    return ""


@cache
def _spelled(label: str, strict: bool) -> re.Pattern[str]:
    label = label.casefold()
    words = "[ _-]*".join(map(re.escape, re.findall(r"\d+|[^\d _-]+", label)))
    if number := _PLATE_NUMBER.fullmatch(label):
        folder = rf"(?:^|/)0*{number[1]}/"
        worded = "plate|plt" if strict else "p|day|rep|replicate|exp"
        return re.compile(rf"{folder}|(?<![a-z])(?:{worded})[ _#-]*0*{number[1]}(?!\d)")
    if len(label) == 1:
        return re.compile(rf"(?:^|/|plate[ _-]*){words}(?![a-z\d])")
    return re.compile(rf"(?<![^\W_]){words}(?![^\W_])" if strict else rf"{words}(?!\d)")
