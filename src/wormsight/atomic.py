"""Writing a file so that a crash or a full disk leaves the old content or the new, never a part."""

import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wormsight.errors import WormsightError

_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5)  # seconds


class FileInUse(WormsightError):
    """Windows replaces no file that another program has open."""

    @classmethod
    def of(cls, path: Path) -> FileInUse:
        return cls(
            f"{path} cannot be replaced. If it is open in another program, such as Excel, close it and try"
            " again: no result is lost."
        )


@contextmanager
def blaming_other_programs(path: Path) -> Iterator[None]:
    """Around moving, replacing or deleting a file."""
    try:
        yield
    except PermissionError as error:
        raise FileInUse.of(path) from error


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        _replace(path, partial)
    finally:
        partial.unlink(missing_ok=True)


def _replace(path: Path, new: Path) -> None:
    """On Windows a virus scanner, or one of our own readers, may hold either file for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            new.replace(path)
            return
        time.sleep(pause)
    with blaming_other_programs(path):
        new.replace(path)
