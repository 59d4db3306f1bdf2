"""What a person has typed into one of our tables is set aside, and never overwritten."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from wormsight.atomic import blaming_other_programs, write_atomically
from wormsight.errors import Message, Option
from wormsight.wording import listed

_LEDGER = ".tables-written"
_KEPT = " (changed by hand"


class _Written(msgspec.Struct, array_like=True):
    size: int
    modified: int = 0
    digest: str = ""  # empty if only the size is known


@contextmanager
def replacing(folder: Path, names: Sequence[str]) -> Iterator[None]:
    """Around writing these files of the folder. If one is open in another program, none is touched."""
    ledger, paths = _ledger(folder), [folder / name for name in names]
    for path in filter(Path.is_file, paths):
        with blaming_other_programs(path):
            path.replace(path)
    for path in paths:
        if (written := ledger.pop(path.name, None)) and path.is_file() and _is_changed(path, written):
            _rename(path, path.stem + _KEPT)
    # Without them for now, so that what a killed run wrote is not taken for typing.
    write_atomically(folder / _LEDGER, msgspec.json.encode(ledger))
    try:
        yield
    finally:
        ledger = _ledger(folder)
        for path in filter(Path.is_file, paths):
            ledger[path.name] = _Written(path.stat().st_size, path.stat().st_mtime_ns, _digest(path))
        write_atomically(folder / _LEDGER, msgspec.json.encode(ledger))


def note_sizes(folder: Path, sizes: dict[str, int]) -> None:
    """For a folder of release 0.1.0, which kept no digests."""
    if not (folder / _LEDGER).exists():
        write_atomically(folder / _LEDGER, msgspec.json.encode({n: _Written(s) for n, s in sizes.items()}))


def typing_notes(folder: Path) -> list[Message]:
    """One for each table that was set aside, for as long as it lies in the folder."""
    notes = []
    for path in sorted(folder.glob(f"*{_KEPT}*")):
        table = path.name.partition(_KEPT)[0] + path.suffix
        verdicts = Message(
            "To bring in `included` and `note`, run `wormsight import` on that file, with this folder as ",
            Option("out"),
            ", or change them in the app. ",
        )
        notes.append(
            Message(
                f"{table} was changed by hand. Your version is kept as {listed([path.name])},",
                " but no result uses it. ",
                verdicts if table == "worms.csv" else "",
                "Columns of your own belong in the layout. Move the file away to end this note.",
            )
        )
    return notes


def mark_imported(folder: Path, content: bytes) -> None:
    """The table with this content stays, since it may hold more of a person's work, but needs no note."""
    for path in folder.glob(f"worms{_KEPT}*"):
        if path.read_bytes() == content:
            with suppress(PermissionError):
                _rename(path, "worms (imported")


def _rename(path: Path, start: str) -> None:
    stems = (f"{start}{f' {n}' * (n > 1)})" for n in count(1))
    path.replace(next(new for new in map(path.with_stem, stems) if not new.exists()))


def _ledger(folder: Path) -> dict[str, _Written]:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((folder / _LEDGER).read_bytes(), type=dict[str, _Written])
    return {}


def _is_changed(path: Path, written: _Written) -> bool:
    state = path.stat()
    if state.st_size != written.size:
        return True
    return state.st_mtime_ns != written.modified and written.digest not in ("", _digest(path))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
