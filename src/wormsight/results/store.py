"""The records on disk, their index, and the lock that allows one writer."""

import glob
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.results import encoding
from wormsight.results.manifest import Manifest
from wormsight.results.naming import flat_name
from wormsight.results.record import Record
from wormsight.results.summary import Summary


class FolderInUse(WormsightError):
    """Another window or run holds the writer's lock."""


class RecordStore:
    """Safe to share among threads. Each instance is one writer, so two of them exclude each other."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._index_path = self.path / "index.json"
        self._mutex = threading.RLock()
        self._seal_path = self.path / ".tables-current"
        self._changes = 0
        self._writers = 0
        # Remembered only under the writer's lock, when nobody else can change them.
        self._summaries: dict[str, Summary] | None = None  # by file name
        self._manifest: Manifest | None = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the writer's lock, which the system frees if the process dies. It may be nested."""
        with self._mutex:
            if not self._writers:
                self._lock()
            self._writers += 1
        try:
            yield
        finally:
            with self._mutex:
                self._writers -= 1
                if not self._writers:
                    self._unlock()

    @property
    def manifest(self) -> Manifest:
        """The model and settings of the last batch run."""
        return self._manifest or Manifest.read(self.path)

    def set_manifest(self, manifest: Manifest) -> None:
        with self._changing():
            manifest.write(self.path)
            self._manifest = manifest

    def index(self) -> dict[str, Summary]:
        """A summary of every record, by name and in the order of the tables."""
        with self._mutex:
            summaries = self._summaries if self._summaries is not None else self._load_summaries()
            if self._writers:
                self._summaries = summaries
            return {summary.name: summary for summary in sorted(summaries.values(), key=lambda s: s.name)}

    def names(self) -> list[str]:
        return list(self.index())

    def summary(self, name: str) -> Summary | None:
        try:
            return encoding.read(self.record_path(name), encoding.Head, self.path).summary
        except FileNotFoundError:
            return None

    def read(self, name: str) -> Record:
        return self._read(name).record

    def records(self) -> Iterator[Record]:
        return map(self.read, self.names())

    def record_path(self, name: str) -> Path:
        return self.path / "records" / f"{flat_name(name)}.json"

    def _read(self, name: str) -> encoding.Stored:
        try:
            return encoding.read(self.record_path(name), encoding.Stored, self.path)
        except FileNotFoundError as error:
            raise WormsightError(f"{self.path} holds no image called {name!r}.") from error

    def _write(self, record: Record, stamp: str = "") -> Summary:
        summary, path = Summary.of(record, stamp), self.record_path(record.source.name)
        content = encoding.encode(encoding.Stored(summary, record, names_who_set_heads=True), self.path)
        with self._changing():
            # The index is a cache, which exists only while it is true.
            self._index_path.unlink(missing_ok=True)
            summaries, self._summaries = self._summaries, None  # an interruption leaves them unknown
            write_atomically(path, content)
            if summaries is not None:
                summaries[path.name] = summary
            self._summaries = summaries
        return summary

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Around any change that outdates the tables."""
        with self.writing(), self._mutex:
            self._seal_path.unlink(missing_ok=True)
            self._changes += 1
            yield

    def _load_summaries(self) -> dict[str, Summary]:
        cached: dict[str, Summary] = {}
        with suppress(OSError, msgspec.DecodeError):
            cached = msgspec.json.decode(self._index_path.read_bytes(), type=dict[str, Summary])
        return {
            name: cached.get(name)
            or encoding.read(self.path / "records" / name, encoding.Head, self.path).summary
            for name in self._record_files()
        }

    def _record_files(self) -> list[str]:
        """Names, since thousands of Path objects would take longer than the listing."""
        return glob.glob("*.json", root_dir=self.path / "records")  # noqa: PTH207

    def _lock(self) -> None:
        import filelock

        self._file_lock = filelock.FileLock(self.path / ".lock", blocking=False, thread_local=False)
        try:
            self._file_lock.acquire()
        except filelock.Timeout as error:
            raise FolderInUse(
                f"{self.path} is being changed by another wormsight window or run. Close that one first."
            ) from error
        self._manifest = Manifest.read(self.path)

    def _unlock(self) -> None:
        summaries, self._summaries, self._manifest = self._summaries, None, None
        try:
            if summaries is not None:
                with suppress(OSError):
                    write_atomically(self._index_path, msgspec.json.encode(summaries))
        finally:
            self._file_lock.release()
