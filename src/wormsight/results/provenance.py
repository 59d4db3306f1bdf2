"""The one way to tell whether a derived file is current: a note of the inputs from which it was made.

A file's note goes before the file is replaced and comes back after, so a crash can only outdate it.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from wormsight.atomic import remove, when_free, write_atomically
from wormsight.results.naming import flat_name


class _Note(msgspec.Struct):
    inputs: str = ""  # their fingerprint
    # Of a file that a person may type into, as it was written.
    size: int | None = None
    modified: int = 0
    digest: str = ""


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Provenance:
    """Of the files in and below one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def inputs_of(self, path: Path) -> str:
        """Empty if they are unknown."""
        return self._read(path).inputs

    def is_current(self, path: Path, inputs: str) -> bool:
        return self.inputs_of(path) == inputs and path.is_file() and not self.is_edited(path)

    def is_edited(self, path: Path) -> bool:
        """Whether its content is no longer what `note_content` saw. A copy has only a new date."""
        note = self._read(path)
        if note.size is None or not path.is_file():
            return False
        state = path.stat()
        if state.st_size != note.size:
            return True
        return state.st_mtime_ns != note.modified and note.digest not in ("", digest_of(path))

    def write(self, path: Path, content: bytes, inputs: str) -> None:
        self.forget(path)
        write_atomically(path, content)
        self.note(path, inputs)

    def note(self, path: Path, inputs: str, size: int | None = None) -> None:
        """Not flushed to the disk, since a note that is lost costs only the work of making the file again."""
        self._note_path(path).parent.mkdir(exist_ok=True)
        self._note_path(path).write_bytes(msgspec.json.encode(_Note(inputs, size)))

    def note_content(self, path: Path, inputs: str) -> None:
        note = _Note(inputs, path.stat().st_size, path.stat().st_mtime_ns, digest_of(path))
        write_atomically(self._note_path(path), msgspec.json.encode(note))

    def forget(self, path: Path) -> None:
        remove(self._note_path(path))

    def _read(self, path: Path) -> _Note:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(when_free(self._note_path(path), Path.read_bytes), type=_Note)
        return _Note()

    def _note_path(self, path: Path) -> Path:
        return self.folder / ".provenance" / flat_name(path.relative_to(self.folder).as_posix())
