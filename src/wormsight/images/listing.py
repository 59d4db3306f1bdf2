"""The files under the inputs, each with its name relative to its input."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wormsight.images.formats import SUFFIXES

RESULTS_MARKER = "wormsight.json"
_MADE_IN_RESULTS = (
    "overlays", "evaluation", "figures", "lipids-figures", "outdated", "records", "measurements", "models",
)  # fmt: skip
_OTHER_FORMATS = (".oib", ".oif", ".oir", ".vsi", ".zvi", ".ims", ".dv", ".jp2", ".heic", ".gif", ".webp")
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


@dataclass
class Listing:
    names: dict[Path, str] = field(default_factory=dict)  # absolute paths with unique names, in their order
    problems: list[str] = field(default_factory=list)  # a "path: cause" for each bad input
    passed_over: list[Path] = field(default_factory=list)  # results folders, and images in other formats


def list_files(
    inputs: Sequence[Path], skip: Sequence[Path] = (), suffixes: Collection[str] = SUFFIXES
) -> Listing:
    """Hidden files, results folders and whatever is in `skip` are left out, unless given as an input."""
    listing, names = Listing(), dict[Path, str]()
    visited = {path.resolve() for path in skip}
    for given in inputs:
        root = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps the name that the user knows)
        if root.is_dir():
            found = list(_walk(root, visited, suffixes, listing))
            names |= {path: path.relative_to(root).as_posix() for path in found if path not in names}
            if not found and not any(root in path.parents for path in names):
                listing.problems.append(
                    f"{given}: the folder has no file ending in {' '.join(sorted(suffixes))}"
                )
        elif not root.exists():
            listing.problems.append(f"{given}: no such file or folder")
        elif not _is_litter(root.name):
            names.setdefault(root, root.name)
    if len(set(names.values())) < len(names):
        common = os.path.commonpath(list(names))
        names = {path: path.relative_to(common).as_posix() for path in names}
    listing.names = dict(sorted(names.items(), key=lambda item: item[1]))
    return listing


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("thumbs.db", "desktop.ini") or name in _SYSTEM_FOLDERS


def _walk(folder: Path, visited: set[Path], suffixes: Collection[str], listing: Listing) -> Iterator[Path]:
    real = folder.resolve()
    visited.add(real)
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        listing.problems.append(f"{folder}: {str(error.strerror).lower()}")
        return
    holds_results = any(entry.name == RESULTS_MARKER for entry in entries)
    for entry in entries:
        path = folder / entry.name
        if _is_litter(entry.name) or (holds_results and entry.name in _MADE_IN_RESULTS):
            continue
        if not entry.is_dir():
            if path.suffix.lower() in suffixes and real / entry.name not in visited:
                yield path
            elif path.suffix.lower() in _OTHER_FORMATS:
                listing.passed_over.append(path)
        elif path.resolve() in visited:
            continue
        elif os.path.exists(path / RESULTS_MARKER):  # noqa: PTH110 (false, too, for a locked folder)
            listing.passed_over.append(path)
        else:
            yield from _walk(path, visited, suffixes, listing)


def sample_of[T](items: Sequence[T], most: int = 5) -> list[T]:
    """For decisions that need not look at them all: evenly spread from the first to the last."""
    count = min(len(items), most)
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]
