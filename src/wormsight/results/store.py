"""The records on disk, their index, and the lock that allows one writer."""

import errno
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from wormsight.atomic import FileInUse, remove, write_atomically
from wormsight.errors import WormsightError
from wormsight.results import encoding
from wormsight.results.manifest import Manifest
from wormsight.results.naming import flat_name
from wormsight.results.record import Record
from wormsight.results.summary import Summary
from wormsight.worm import Worm

_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL}


class FolderInUse(WormsightError):
    """Another window or run holds the writer's lock."""


class RecordStore:
    """Safe to share among threads. Each instance is one writer, so two of them exclude each other."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._index_path = self.path / "index.json"
        self._mutex = threading.RLock()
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
        with self.writing(), self._mutex:
            manifest.write(self.path)
            self._manifest = Manifest.read(self.path)  # as later runs will see it: 7 becomes 7.0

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
            return encoding.read(self.record_path(name), encoding.StoredSummary, self.path).summary
        except FileNotFoundError:
            return None

    def read(self, name: str) -> Record:
        return self._read(name).record

    def read_without_shapes(self, name: str) -> tuple[Summary, tuple[Worm, ...]]:
        """Ten times as fast as `read`. The worms' masks, midlines and widths are empty."""
        return encoding.read_without_shapes(self.record_path(name))

    def damage(self) -> list[str]:
        """A "path: cause" for each record that cannot be read."""
        return [
            f"{self.record_path(name)}: this record of {name} is damaged. "
            + (
                "It held a person's work. Restore it from a backup, or delete it to start the image anew."
                if summary.protected
                else "Segment the image again."
            )
            for name, summary in self.index().items()
            if summary.damaged
        ]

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
        with self.writing(), self._mutex:
            # The index is a cache, which exists only while it is true.
            remove(self._index_path)
            summaries, self._summaries = self._summaries, None  # an interruption leaves them unknown
            write_atomically(path, content)
            if summaries is not None:
                summaries[path.name] = summary
            self._summaries = summaries
        return summary

    def _load_summaries(self) -> dict[str, Summary]:
        cached: dict[str, tuple[int, Summary]] = {}
        with suppress(OSError, msgspec.DecodeError):
            cached = msgspec.json.decode(self._index_path.read_bytes(), type=dict[str, tuple[int, Summary]])
        summaries = {}
        for name, size in self._record_sizes().items():
            known_size, known = cached.get(name, (None, None))
            is_same = known and size == known_size and not known.damaged
            summaries[name] = known if known and is_same else self._summary_in(name, known)
        return summaries

    def _summary_in(self, file: str, known: Summary | None) -> Summary:
        path = self.path / "records" / file
        try:
            return encoding.read(path, encoding.StoredSummary, self.path).summary
        except WormsightError:
            if start := re.match(rb'{"summary":({.*?}),"record":', path.read_bytes()):
                with suppress(msgspec.DecodeError):
                    known = msgspec.json.decode(start[1], type=Summary)
            if known is None:
                raise
            return msgspec.structs.replace(known, damaged=True)

    def _record_sizes(self) -> dict[str, int]:
        """By file name, since thousands of Path objects would take longer than the listing."""
        with suppress(FileNotFoundError), os.scandir(self.path / "records") as entries:
            return {
                e.name: e.stat().st_size for e in entries if e.name.endswith(".json") and e.name[0] != "."
            }
        return {}

    def _lock(self) -> None:
        import filelock

        # A marker file in place of the system's lock would outlive a crash, and bar the folder.
        self._file_lock = filelock.FileLock(
            self.path / ".lock", blocking=False, thread_local=False, fallback_to_soft=False
        )
        try:
            self._file_lock.acquire()
        except filelock.Timeout as error:
            raise FolderInUse(
                f"{self.path} is being changed by another wormsight window or run. Close that one first."
            ) from error
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            raise WormsightError(
                f"{self.path} is on a drive that cannot lock files, so two runs could overwrite each other."
                " Keep the results on this computer's own disk. The images can stay where they are."
            ) from error
        self._manifest = Manifest.read(self.path)

    def _unlock(self) -> None:
        summaries, self._summaries, self._manifest = self._summaries, None, None
        try:
            if summaries is not None:
                with suppress(OSError, FileInUse):
                    sizes = self._record_sizes()
                    index = {name: (sizes[name], summaries[name]) for name in summaries.keys() & sizes.keys()}
                    write_atomically(self._index_path, msgspec.json.encode(index))
        finally:
            self._file_lock.release()
