"""Sets of files whose paths agree, but for the part that marks each one's channel."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from wormsight.images.survey.parts import RUN, WORD, Name, Part, blanked

_PLACE = ("plate", "well", "row", "column", "site", "z", "time", "name")
_Slot = tuple[int, int]  # a word's folder, counted from the file, and its order or its distance from the mark
_SUFFIX: _Slot = (-1, 0)


@dataclass(frozen=True, eq=False)
class ChannelSet:
    marks: dict[Path, Part]  # in the order of their values
    is_loose: bool  # the files' names differ in more than their marks

    @property
    def kind(self) -> str:
        return next(iter(self.marks.values())).kind

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mark.value for mark in self.marks.values()))

    @property
    def paths(self) -> dict[str, Path]:
        return {mark.value: path for path, mark in self.marks.items()}

    @property
    def is_ambiguous(self) -> bool:
        """Several files claim one channel."""
        return len(self.values) < len(self.marks)


def find_groups(names: Mapping[Path, Name], marks: Mapping[Path, Iterable[Part]]) -> list[ChannelSet]:
    """Every group with two or more values, the largest and closest first. A file may be in several."""
    by_kind: dict[str, list[_Marked]] = defaultdict(list)
    for path, its_marks in marks.items():
        for mark in its_marks:
            by_kind[mark.kind].append(_Marked(path, names[path], mark))
    groups: dict[Hashable, ChannelSet] = {}
    for kind, marked in by_kind.items():
        if len({one.mark.value for one in marked}) < 2:
            continue
        for is_loose, keys in _keys(marked):
            members: dict[Hashable, dict[Path, Part]] = defaultdict(dict)
            for one, key in zip(marked, keys, strict=True):
                members[one.place, key][one.path] = one.mark
            for found in members.values():
                if len({mark.value for mark in found.values()}) > 1:
                    ordered = dict(sorted(found.items(), key=lambda member: member[1].value))
                    identity = kind, *((path, mark.value) for path, mark in ordered.items())
                    groups.setdefault(identity, ChannelSet(ordered, is_loose))
    return sorted(groups.values(), key=lambda group: -len(group.marks))


class _Marked:
    def __init__(self, path: Path, name: Name, mark: Part) -> None:
        self.path, self.mark = path, mark
        self.suffix = "" if mark.end > len(name.text) else name.suffix.lower()
        fixed = [part for part in name.having(*_PLACE) if not part.overlaps(mark) and _is_fixed(part, name)]
        self.place = tuple((part.role, part.value) for part in fixed)
        others = [part for part in name.having("channel") if part.is_certain and not part.overlaps(mark)]
        self.rest = blanked(name.text, [mark, *fixed, *others])
        self.exact = name.text[: mark.start] + "\0" + name.text[mark.end :]

    def slots(self, word: re.Pattern[str]) -> dict[_Slot, str]:
        slots, start = {_SUFFIX: self.suffix}, len(self.rest)
        for depth, text in enumerate(reversed(self.rest.split("/"))):
            start -= len(text) + bool(depth)
            found = list(word.finditer(text))
            is_marked = start <= self.mark.start <= start + len(text)
            if depth and not is_marked:
                slots[depth, 0] = " ".join(word[0] for word in found)
            else:
                before = sum(start + word.start() < self.mark.start for word in found) * is_marked
                slots |= {(depth, order - before): word[0] for order, word in enumerate(found)}
        return slots


def _is_fixed(part: Part, name: Name) -> bool:
    """C01 and d1 may spell the channel once more."""
    is_a_channel = any(map(part.overlaps, name.having("channel")))
    return part.role != "well" or part.is_certain or (part.end - part.start > 2 and not is_a_channel)


def _keys(marked: list[_Marked]) -> Iterator[tuple[bool, list[Hashable]]]:
    """From the strictest reading to the loosest, and whether each is loose."""
    yield False, [(one.exact, one.suffix) for one in marked]
    words = [tuple(tuple(RUN.findall(text)) for text in one.rest.split("/")) for one in marked]
    yield False, list(zip(words, (one.suffix for one in marked), strict=True))
    yield False, list(words)
    for word in (WORD, RUN):
        slots = [one.slots(word) for one in marked]
        if idle := _idle_slots([one.mark.value for one in marked], slots):
            keys = [tuple(item for item in own.items() if item[0] not in idle) for own in slots]
            yield any(depth == 0 for depth, _ in idle), list(keys)


def _idle_slots(values: list[str], slots: list[dict[_Slot, str]]) -> set[_Slot]:
    """Those that cannot tell fields apart: they spell the channel again, or are each file's own."""
    seen: dict[_Slot, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for value, own in zip(values, slots, strict=True):
        for slot, text in own.items() if value else ():
            seen[slot][text].append(value)
    idle = set()
    for slot, texts in seen.items():
        shared = sum(len(channels) for channels in texts.values() if len(set(channels)) > 1)
        pairs = {(text, value) for text, channels in texts.items() for value in channels}
        follows_the_channel = len(texts) > 1 and len(pairs) == len({value for _, value in pairs})
        if follows_the_channel or shared < 0.3 * sum(map(len, texts.values())):
            idle.add(slot)
    return idle
