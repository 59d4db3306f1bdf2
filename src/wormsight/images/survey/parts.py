"""A path, and the stretches of it whose role is known or likely."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from wormsight.images.names import GUID
from wormsight.images.place import ROWS, well_name
from wormsight.images.survey.spellings import CHANNELS, INSTRUMENTS, SPELLINGS, WELL

USER = "user"  # the kind of a part that a pattern or a channel's name gave
WORD, RUN = re.compile(r"[^\W_]+|\+"), re.compile(r"[^\W\d_]+|\d+|\+")
_SUFFIX = re.compile(r"(\.ome)?\.\w+$", re.IGNORECASE)


class Part(NamedTuple):
    role: str
    value: str
    start: int
    end: int
    kind: str = ""  # USER, an instrument, or a way of spelling a channel

    @property
    def is_certain(self) -> bool:
        return self.kind == USER or self.kind in INSTRUMENTS

    def overlaps(self, other: Part) -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Name:
    """Several parts may claim one stretch, as C01 is a well or a channel, until the survey settles it."""

    path: str  # below the inputs, as it is written
    text: str  # the same without its suffix, and with spaces for what means nothing
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, path: str, given: Iterable[Part] = (), is_file: bool = True) -> Name:
        """`given` are the parts that the user's pattern names."""
        text = GUID.sub(lambda found: " " * len(found[0]), stem_of(path) if is_file else path)
        certain = [p._replace(value=value_of(p.role, text[p.start : p.end]) or p.value) for p in given]
        for instrument, row in INSTRUMENTS.items():
            if found := row.search(text, text.rfind("/") + 1):
                certain += _beside(certain, _parts(found, instrument))
                break
        text = blanked(text, (part for part in certain if part.role == "skip"))
        spelled = [
            part for pattern in SPELLINGS for found in pattern.finditer(text) for part in _parts(found)
        ]
        spelled += [
            Part("channel", found[1].lower(), *found.span(), kind)
            for kind, pattern in CHANNELS.items()
            for found in pattern.finditer(text)
        ]
        spelled += filter(None, map(_well, WELL.finditer(text)))
        parts = [part for part in certain + _beside(certain, spelled) if part.role != "any"]
        return cls(path, text, tuple(sorted(_with_wells_joined(parts), key=lambda part: part.start)))

    @property
    def suffix(self) -> str:
        return self.path[len(self.text) :]

    def having(self, *roles: str) -> list[Part]:
        return [part for part in self.parts if part.role in roles]

    def value(self, role: str) -> str:
        return "-".join(dict.fromkeys(part.value for part in self.having(role)))

    def settled(self, role: str, chosen: Part | None) -> Name:
        """With this part in that role, and no other claim to the role or to its stretch."""
        others = [p for p in self.parts if p.role != role and not (chosen and p.overlaps(chosen))]
        return replace(self, parts=tuple(sorted([*others, *filter(None, [chosen])], key=lambda p: p.start)))

    def followed_by(self, other: Name) -> Name:
        """A file's name, and that of a position inside it."""
        shift = len(self.path) + 1
        parts = (part._replace(start=part.start + shift, end=part.end + shift) for part in other.parts)
        text = f"{self.text:<{len(self.path)}}#{other.text}"
        return Name(f"{self.path}#{other.path}", text, (*self.parts, *parts))


def stem_of(path: str) -> str:
    return _SUFFIX.sub("", path)


def channel_name(text: str) -> str:
    return ("ch" * text.isdecimal() + text).lower()


def blanked(text: str, parts: Iterable[Part], filler: str = " ") -> str:
    """Every position stays as it was."""
    for part in parts:
        text = text[: part.start] + filler * len(text[part.start : part.end]) + text[part.end :]
    return text


def _parts(found: re.Match[str], kind: str = "") -> list[Part]:
    groups = found.groupdict().items()
    return [Part(role, value_of(role, text), *found.span(role), kind) for role, text in groups if text]


def _beside(certain: list[Part], others: list[Part]) -> list[Part]:
    """Those that contradict nothing certain. An instrument's time point may be in a folder's name too."""
    roles = {part.role for part in certain if part.kind == USER or part.role in ("well", "row", "column")}
    roles |= {"well", "row", "column"} if roles & {"well", "row"} else set()

    def hides(sure: Part, part: Part) -> bool:
        is_added = (sure.role, part.role) == ("channel", "copy") and sure.start < part.start  # w1_Thumb
        return sure.overlaps(part) and not is_added

    return [part for part in others if part.role not in roles and not any(hides(s, part) for s in certain)]


def value_of(role: str, text: str) -> str:
    text = text.strip()
    if role == "well":
        well = (found := WELL.search(text.replace("_", "").replace("-", "").replace(" ", ""))) and _well(
            found
        )
        return well.value if well else text
    if text.isdecimal() and role in ("site", "z", "time"):
        return str(int(text))
    return channel_name(text) if role in ("channel", "copy") else text


def _well(found: re.Match[str]) -> Part | None:
    if found["number"]:
        well, kind = well_name(int(found["number"]) - 1, int(found["of"]) - 1), "word"
    else:
        well = well_name(ROWS.find(found["row"].upper()), int(found["column"]) - 1)
        kind = "word" if found["word"] else ""
    start = found.start("row") if found["row"] else found.start()
    return Part("well", well, start, found.end(), kind) if well else None


def _with_wells_joined(parts: list[Part]) -> list[Part]:
    """A row and a column become their well, in the place of both."""
    roles = {part.role: part for part in parts}
    if not (row := roles.get("row")) or not (column := roles.get("column")):
        return parts
    number = int(row.value) - 1 if row.value.isdecimal() else ROWS.find(row.value.upper())
    well = well_name(number, int(column.value) - 1) or f"{row.value}-{column.value}"
    return [*parts, row._replace(role="well", value=well)]
