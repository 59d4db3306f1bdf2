"""Turning whatever a damaged file makes a library raise into a message that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wormsight.errors import WormsightError


class FileError(WormsightError):
    """Its message is "path: cause"."""


@contextmanager
def blaming(path: Path | str) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except Exception as error:
        raise FileError(f"{path}: ", _cause(error)) from error


def _cause(error: Exception) -> str:
    if isinstance(error, WormsightError):
        return error.message
    if isinstance(error, FileNotFoundError):
        return "no such file or folder"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return "there is not enough memory to read it"
    if isinstance(error, ImportError):
        return f"reading it needs the Python package {error.name}"
    return f"the file is truncated or damaged ({' '.join(str(error).split())[:200] or type(error).__name__})"
