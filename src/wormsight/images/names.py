"""Comparing an image's name here with the name that labels or a layout give it."""

import re
import unicodedata

Parts = tuple[str, ...]  # the folders, and last the file
GUID = re.compile(r"[\[{]?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}[\]}]?", re.IGNORECASE)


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
