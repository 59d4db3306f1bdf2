"""What a run has to do, given the images that it was handed and the records that are already there."""

import filecmp
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from wormsight.errors import Message, Option
from wormsight.images.field import FieldSource
from wormsight.results.encoding import real_path
from wormsight.results.folder import ResultsFolder
from wormsight.results.job import BatchSettings
from wormsight.results.manifest import Notice
from wormsight.results.provenance import fingerprint
from wormsight.results.record import Record
from wormsight.results.summary import Summary

_SAMPLE_BYTES = 2**16


@dataclass
class Plan:
    todo: list[tuple[FieldSource, str]] = field(default_factory=list)  # each with its stamp
    up_to_date: int = 0
    replaced: list[str] = field(default_factory=list)  # records of files that now go by another name
    lost: list[str] = field(default_factory=list)  # records whose image is gone
    notices: dict[str, Notice] = field(default_factory=dict)  # by revision
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def make_plan(folder: ResultsFolder, given: Sequence[FieldSource], batch: BatchSettings) -> Plan:
    """The folder's other images are brought along, so that one table never mixes two models or settings."""
    plan, index, sources = Plan(), folder.index(), {}
    given = [_with_real_paths(source) for source in given]
    files = {path for source in given for path in source.paths}
    originals = {copy: source.path for source in given if source.place for copy in source.place.copies}
    for name in [name for name, summary in index.items() if summary.damaged]:
        if index.pop(name).protected:  # writing the tables names it
            given = [source for source in given if source.name != name]
        else:
            plan.replaced.append(name)
            plan.notes.append(
                f"The record of {name} was damaged, and is replaced: {folder.record_path(name)}"
            )
    for source in given:
        known = index.get(source.name)
        earlier = (
            folder.read(source.name).source if known and known.stamp != stamp_of(source, batch) else None
        )
        if cause := _name_clash(source, earlier, files):
            plan.problems.append(Message(f"{source.path}: ", cause))
        else:
            sources[source.name] = source
    for name in [name for name in index if name not in sources]:
        record = folder.read(name)
        original = originals.get(name.rpartition(record.source.path.name)[0] + record.source.path.name)
        shown = {*record.source.paths, *filter(None, [original])}
        if not all(path.exists() for path in record.source.paths):
            plan.lost.append(name)
            plan.notices[index[name].revision] = Notice("image not found", _outlives_its_image(record, batch))
        elif shown & files and not record.protected:
            plan.replaced.append(name)
        else:
            sources[name] = (
                _for_its_twins(record.source, shown, sources, index, plan) if shown & files else record.source
            )
    for name, source in sorted(sources.items()):
        stamp, known = stamp_of(source, batch), index.get(name)
        if known and known.stamp == stamp and folder.is_derived(known):
            plan.up_to_date += 1
            continue
        plan.todo.append((source, stamp))
        if known and known.stamp != stamp and not known.protected:
            plan.notices[known.revision] = Notice("outdated")
    return plan


def stamp_of(source: FieldSource, batch: BatchSettings) -> str:
    """If it is the same as last time, so are the results. If not, the pixels decide."""
    try:
        states = [_state_of(channel.path) for channel in source.channels]
    except OSError:
        return "unreadable"
    return fingerprint(source, states, batch)


def _state_of(path: Path) -> tuple[int, int, int]:
    """Another image may be copied over a file with the same size and date."""
    state = path.stat()
    if sys.platform != "win32":
        return state.st_size, state.st_mtime_ns, state.st_ctime_ns
    with path.open("rb") as file:  # Windows gives no time of the last change, so some pixels stand in
        file.seek(max(state.st_size - _SAMPLE_BYTES, 0) // 2)
        return state.st_size, state.st_mtime_ns, zlib.crc32(file.read(_SAMPLE_BYTES))


def _name_clash(source: FieldSource, earlier: FieldSource | None, files: set[Path]) -> str:
    if earlier is None or earlier.path in files or not (earlier.path.is_file() and source.path.is_file()):
        return ""
    if filecmp.cmp(earlier.path, source.path, shallow=False):
        return ""
    return Message(
        f"the results already hold another image called {source.name} ({earlier.path}).",
        " Give the folder that holds both, or another ", Option("out"), ".",
    )  # fmt: skip


def _outlives_its_image(record: Record, batch: BatchSettings) -> bool:
    """With its whole input folder gone, an image is on another disk rather than thrown away."""
    input_folders = record.source.path.parents[: record.source.name.count("/") + 1]
    is_current = batch.would_repeat(record) and record.settings == batch.settings
    return record.protected or (is_current and not any(folder.is_dir() for folder in input_folders))


def _for_its_twins(
    kept: FieldSource,
    shown: set[Path],
    sources: dict[str, FieldSource],
    index: dict[str, Summary],
    plan: Plan,
) -> FieldSource:
    """A field that a person worked on keeps its record, and must not be counted again under a new name."""
    for name, source in list(sources.items()):
        if shown & source.paths and _plane(source) == _plane(kept):
            kept = replace(kept, place=source.place and replace(source.place, copies=()))
            if not (name in index and index[name].protected):
                del sources[name]
                plan.replaced += [name] if name in index else []
                plan.notes.append(f"{name} stays as it was reviewed or edited, under the name {kept.name}.")
    return kept


def _with_real_paths(source: FieldSource) -> FieldSource:
    return replace(source, channels=tuple(replace(c, path=real_path(c.path)) for c in source.channels))


def _plane(source: FieldSource) -> tuple[int | str, ...]:
    return source.scene, source.z, source.time, source.page
