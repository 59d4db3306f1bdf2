"""Writing a file so that a crash or a full disk leaves the old content or the new, never a part."""

import os
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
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


def when_free[T](path: Path, action: Callable[[Path], T]) -> T:
    """On Windows a virus scanner, or one of our own readers, may hold a file for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action(path)
        time.sleep(pause)
    try:
        return action(path)
    except PermissionError as error:
        raise FileInUse.of(path) from error


def remove(path: Path) -> None:
    """If it is there."""
    when_free(path, lambda path: path.unlink(missing_ok=True))


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        when_free(path, partial.replace)
    finally:
        partial.unlink(missing_ok=True)
