"""Sets of files whose paths agree, but for the text that marks each one's channel."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

_SUFFIX = re.compile(r"(\.ome)?\.\w+$", re.IGNORECASE)
_SEPARATORS = re.compile(r"(?:[^\w/]|_)+")


class Mark(NamedTuple):
    family: str  # only marks of one family can stand for channels of one field
    value: str
    start: int
    end: int


class Match(IntEnum):
    """How much of the paths agrees, from most to least."""

    ALL = 0
    BUT_SUFFIX = 1
    BUT_A_FOLDER = 2
    UP_TO_THE_MARK = 3
    UP_TO_THE_MARK_BUT_A_FOLDER = 4


@dataclass(frozen=True, eq=False)
class Group:
    family: str
    match: Match
    members: list[tuple[str, Path]]  # each file, after the value of its mark

    @property
    def paths(self) -> list[Path]:
        return [path for _, path in self.members]

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for value, _ in self.members))

    @property
    def is_ambiguous(self) -> bool:
        """Several files claim one channel."""
        return len(self.values) < len(self.members)


def find_groups(texts: dict[Path, str], marks: dict[Path, list[Mark]], loosest: Match) -> list[Group]:
    """Every group with two or more values, the largest and closest first. A file may be in several."""
    members: dict[tuple[str, Match, str], dict[Path, str]] = defaultdict(dict)
    for path, its_marks in marks.items():
        for mark in its_marks:
            for match, key in _keys(texts[path], mark, loosest):
                members[mark.family, match, key][path] = mark.value
    groups: dict[tuple, Group] = {}
    for (family, match, _), values in sorted(members.items(), key=lambda item: item[0][1]):
        if len(set(values.values())) > 1:
            ordered = sorted(((value, path) for path, value in values.items()), key=lambda member: member[0])
            groups.setdefault((family, *ordered), Group(family, match, ordered))
    return sorted(groups.values(), key=lambda group: (-len(group.members), group.match))


def without_mark(text: str, mark: Mark) -> str:
    """The path less its mark and suffix, with separators of any kind made alike."""
    stem = _SUFFIX.sub("", text)
    parts = _SEPARATORS.sub(" ", f"{stem[: mark.start]} {stem[mark.end :]}").split("/")
    return "/".join(part.strip() for part in parts)


def _keys(text: str, mark: Mark, loosest: Match) -> Iterator[tuple[Match, str]]:
    rest = without_mark(text, mark)
    yield Match.ALL, f"{rest}.{text.rpartition('.')[2]}"
    if loosest == Match.ALL:
        return
    yield Match.BUT_SUFFIX, rest
    if mark.value:
        yield Match.UP_TO_THE_MARK, text[: mark.start]
    if mark.start > text.rfind("/"):
        yield from ((Match.BUT_A_FOLDER, key) for key in _with_any_folder(rest))
        for key in _with_any_folder(text[: mark.start]) if mark.value else ():
            yield Match.UP_TO_THE_MARK_BUT_A_FOLDER, key


def _with_any_folder(text: str) -> Iterator[str]:
    parts = text.split("/")
    for index in range(len(parts) - 1):
        yield "/".join([*parts[:index], "*", *parts[index + 1 :]])
