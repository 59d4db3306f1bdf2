"""Images that were moved or renamed are recognised by their pixels, so that their records follow them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from operator import ne
from pathlib import Path

import msgspec

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.progress import Progress, unwatched
from wormsight.results import encoding
from wormsight.results.folder import ResultsFolder
from wormsight.results.manifest import Notice
from wormsight.results.record import Record, checksums_of


@dataclass
class Relocation:
    moves: list[tuple[Path, Path]] = field(default_factory=list)  # of each image's segmented file
    lost: list[str] = field(default_factory=list)

    def follow(self, old: Path) -> Path:
        """Where a file or a folder that held some of the images is now."""
        for before, after in self.moves:
            if before == old:
                return after
            if old in before.parents and before.parents.index(old) < len(after.parents):
                return after.parents[before.parents.index(old)]
        return old


def relocate(folder: ResultsFolder, root: Path, progress: Progress = unwatched) -> Relocation:
    """Look in `root` and below it for the images that are not where they were. No result changes."""
    files, outcome = defaultdict(list), Relocation()
    for parent, _, names in os.walk(root.resolve()):
        for name in names:
            files[name].append(parent)
    with folder.writing():
        index = {name: summary for name, summary in folder.index().items() if not summary.damaged}
        for done, (name, summary) in enumerate(index.items()):
            progress(done, len(index))
            record = folder.read(name)
            if all(path.exists() for path in record.source.paths):
                continue
            if (moved := _found(record, [Path(p) for p in files[record.source.path.name]])) is None:
                outcome.lost.append(name)
                continue
            # Under the same revision, so that its measurements and the reports stand.
            stored = encoding.Stored(summary, moved, names_who_set_heads=True)
            write_atomically(folder.record_path(name), encoding.encode(stored, folder.path))
            _end_notice(folder, summary.revision)
            outcome.moves.append((record.source.path, moved.source.path))
    return outcome


def follow_renames(folder: ResultsFolder, lost: Sequence[str]) -> dict[str, Notice]:
    """Hand each lost image's record to the image with its pixels. Returns new notices, by revision."""
    index, gone, notices = folder.index(), set(lost), {}
    found: dict[str, list[str]] = {}
    for name in sorted(index.keys() - gone, key=lambda name: (index[name].protected, name)):
        found.setdefault(index[name].checksum, []).append(name)
    for name in sorted(lost, key=lambda name: not index[name].protected):
        if not index[name].checksum or not found.get(index[name].checksum):
            continue
        twin = folder.read(found[index[name].checksum].pop(0))
        if index[name].protected and twin.protected:
            notices[index[name].revision] = Notice(f"renamed to {twin.source.name}")
            continue
        if index[name].protected:
            folder.save(replace(folder.read(name), source=twin.source, checksums=twin.checksums))
        folder.remove(name)
    return notices


def _found(record: Record, parents: Sequence[Path]) -> Record | None:
    """Among files of one name, those in folders of the old names are tried first."""
    old = record.source.path.parent
    for parent in sorted(parents, key=lambda p: list(map(ne, p.parts[::-1], old.parts[::-1], strict=False))):
        channels = tuple(
            replace(channel, path=Path(os.path.normpath(parent / os.path.relpath(channel.path, old))))
            for channel in record.source.channels
        )
        moved = replace(record, source=replace(record.source, channels=channels))
        with suppress(WormsightError):
            if record.checksums in (checksums_of(moved.read_field()), ()):
                return moved
    return None


def _end_notice(folder: ResultsFolder, revision: str) -> None:
    """An image that a run left out for being lost may have missed that run's method, so it waits for one."""
    notices = dict(folder.manifest.notices)
    if notice := notices.pop(revision, None):
        notices |= {} if notice.in_tables else {revision: Notice("outdated")}
        folder.set_manifest(msgspec.structs.replace(folder.manifest, notices=notices))
