"""File names for what is kept about an image, valid on every system whatever the image is called."""

import hashlib
import re
from pathlib import Path

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_LONGEST_PART = 200  # bytes; file systems allow 255


def flat_name(name: str) -> str:
    """One file name, distinct even for images that differ only in case or folder."""
    readable = _UNSAFE.sub("_", name)[-40:].lstrip(".")
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def picture_path(folder: Path, name: str, suffix: str) -> Path:
    """Mirrors the input's subfolders, so that people find a picture under its image's name."""
    parts = name.split("/")
    plain = all(
        part.strip(".") and not _UNSAFE.search(part) and len(part.encode()) <= _LONGEST_PART for part in parts
    )
    return folder / f"{name if plain else flat_name(name)}{suffix}"
