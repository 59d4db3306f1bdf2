"""The files under the inputs, each with its name relative to its input."""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from wormsight.images.formats import SUFFIXES

RESULTS_MARKER = "wormsight.json"
_MADE_IN_RESULTS = ("overlays", "evaluation", "figures", "records", "measurements")
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


def list_files(
    inputs: Sequence[Path], skip: Sequence[Path] = (), suffixes: Collection[str] = SUFFIXES
) -> tuple[dict[Path, str], list[str]]:
    """Absolute paths with their unique names, in order of name, and a "path: cause" for each bad input.

    Hidden files, results folders and whatever is in `skip` are left out, unless given as an input.
    """
    names: dict[Path, str] = {}
    problems: list[str] = []
    visited = {path.resolve() for path in skip}
    for given in inputs:
        root = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps the name that the user knows)
        if root.is_dir():
            found = list(_walk(root, visited, suffixes, problems))
            names |= {path: path.relative_to(root).as_posix() for path in found if path not in names}
            if not found and not any(root in path.parents for path in names):
                problems.append(
                    f"{given}: the folder holds no files of the kinds {' '.join(sorted(suffixes))}"
                )
        elif not root.exists():
            problems.append(f"{given}: no such file or folder")
        elif not _is_litter(root.name):
            names.setdefault(root, root.name)
    if len(set(names.values())) < len(names):
        common = os.path.commonpath(list(names))
        names = {path: path.relative_to(common).as_posix() for path in names}
    return dict(sorted(names.items(), key=lambda item: item[1])), problems


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("thumbs.db", "desktop.ini") or name in _SYSTEM_FOLDERS


def _walk(folder: Path, visited: set[Path], suffixes: Collection[str], problems: list[str]) -> Iterator[Path]:
    real = folder.resolve()
    visited.add(real)
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        problems.append(f"{folder}: {str(error.strerror).lower()}")
        return
    holds_results = any(entry.name == RESULTS_MARKER for entry in entries)
    for entry in entries:
        path = folder / entry.name
        if _is_litter(entry.name) or (holds_results and entry.name in _MADE_IN_RESULTS):
            continue
        if not entry.is_dir():
            if path.suffix.lower() in suffixes and real / entry.name not in visited:
                yield path
        elif path.resolve() not in visited and not os.path.exists(path / RESULTS_MARKER):  # noqa: PTH110
            yield from _walk(path, visited, suffixes, problems)
