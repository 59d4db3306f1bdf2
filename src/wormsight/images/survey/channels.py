"""Which files are channels of one field: the names propose, and the pixels of a few fields decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wormsight.images.field import ChannelSource
from wormsight.images.listing import sample_of
from wormsight.images.survey.evidence import ChannelVerdict, Evidence, segmented_first
from wormsight.images.survey.files import Files
from wormsight.images.survey.groups import ChannelSet, find_groups
from wormsight.images.survey.parts import RUN, USER, WORD, Name, Part, blanked, channel_name
from wormsight.images.survey.pattern import plainest
from wormsight.images.survey.questions import Question
from wormsight.images.survey.spellings import CHANNELS, INSTRUMENTS, WEAK_CHANNELS

Channels = tuple[ChannelSource, ...]  # of one field; the first is segmented
LONE_CHANNEL = "intensity"  # the name of a channel that has none
_TRUST = [USER, *INSTRUMENTS, *CHANNELS]
_MOST_UNSURE_CHANNELS = 5  # more files than this, in a spelling that proves little, are a series
_MOST_UNKNOWN_PARTS = 4  # to be tried


@dataclass
class Pairing:
    fields: list[Channels] = field(default_factory=list)
    marks: dict[Path, Part] = field(default_factory=dict)  # where each file's name gives its channel
    alone: list[Path] = field(default_factory=list)  # named as channels, but without a partner
    notes: list[str] = field(default_factory=list)
    problems: dict[Path, str] = field(default_factory=dict)
    doubts: dict[Path, Question] = field(default_factory=dict)
    paged: set[Path] = field(default_factory=set)  # files whose pages the user called channels


def find_channels(files: Files, paths: Iterable[Path]) -> Pairing:
    return _Search(files, list(paths)).pairing


def fields_inside(files: Files, paths: Sequence[Path], scene: int = 0) -> list[Channels]:
    """Of multi-channel files that all have the same channels."""
    names = files.channel_names(paths[0], scene)
    order = segmented_first(
        {name: files.darkness(sample_of(paths), i, scene) for i, name in enumerate(names)}
    )
    return [tuple(ChannelSource(name, path, names.index(name)) for name in order) for path in paths]


def ask_about(files: Files, groups: Sequence[ChannelSet], remark: str = "") -> dict[Path, Question]:
    marks = {files.names[path]: mark for group in groups for path, mark in group.marks.items()}
    name = plainest(name for name, mark in marks.items() if mark.value)
    roles = {"they are channels of one field": "channel", "each is an image of its own": "name"}
    if groups[0].is_ambiguous:
        remark = "Their names do not pair them one to one; if they are channels, rename them."
        del roles["they are channels of one field"]
    readings = {meaning: [marks[name]._replace(role=role)] for meaning, role in roles.items()}
    shown = ", ".join(files.images[path] for path in list(groups[0].marks)[:4])
    text = f"It is not clear whether these files are channels of one field: {shown}. {remark}".strip()
    question = Question.of(text, name, readings, [name.path for name in marks], files.written)
    return {path: question for group in groups for path in group.marks}


class _Search:
    def __init__(self, files: Files, paths: list[Path]) -> None:
        self.files, self.pairing = files, Pairing()
        self.free = {path: files.names[path] for path in paths if len(files.channel_names(path)) <= 1}
        marks = {
            path: [*name.having("channel"), *_no_mark(name, "word"), *_no_mark(name, USER)]
            for path, name in self.free.items()
        }
        spelled = find_groups(self.free, marks)
        spelled = [group for group in spelled if group.kind not in WEAK_CHANNELS or _is_few(group)]
        spelled.sort(key=lambda group: _TRUST.index(group.kind))
        self._settle(_schemes(group for group in spelled if not group.is_ambiguous))
        for scheme in _schemes(g for g in self._still_free(spelled) if g.is_ambiguous):
            kind = scheme[0].kind
            if kind not in WEAK_CHANNELS:
                evidence = Evidence.of(files, scheme)
                if kind == USER or 0 < len(evidence.lit) < len(evidence.darkness):
                    self.pairing.doubts = ask_about(files, scheme) | self.pairing.doubts
        self._settle(self._unknown_schemes())
        self._add_whole_files(paths)

    def _still_free(self, groups: Iterable[ChannelSet]) -> list[ChannelSet]:
        return [group for group in groups if self.free.keys() >= group.marks.keys()]

    def _settle(self, schemes: list[list[ChannelSet]]) -> None:
        """A strain or a day may be spelled like a channel, so the clearest evidence has the first pick."""
        judged: list[tuple[list[ChannelSet], Evidence, ChannelVerdict]] = []
        while schemes:
            if not (scheme := self._still_free(schemes.pop(0))):
                continue
            evidence = Evidence.of(self.files, scheme)
            folders = _split(scheme, lambda group: next(iter(group.marks)).parent)
            if evidence.swapped and len(folders) > 1:
                schemes[:0] = folders
            elif (verdict := evidence.verdict) is ChannelVerdict.BRIGHT_AND_DARK:
                self._take(scheme, evidence, schemes)
            else:
                judged.append((scheme, evidence, verdict))
        for scheme, evidence, verdict in sorted(judged, key=lambda entry: entry[2]):
            if verdict is ChannelVerdict.CHANNELS:
                self._take(scheme, evidence, [other for other, _, _ in judged])
            elif verdict is ChannelVerdict.DOUBTFUL and (left := self._still_free(scheme)):
                remark = "Bright-field is not the same channel in every field." * evidence.swapped
                self.pairing.doubts = ask_about(self.files, left, remark) | self.pairing.doubts

    def _take(self, scheme: list[ChannelSet], evidence: Evidence, others: list[list[ChannelSet]]) -> None:
        """With the fields that only lack some of these channels."""
        order = segmented_first(evidence.darkness)
        unmarked = "bright" if "" in evidence.lit and "bright" not in order else LONE_CHANNEL
        fewer = [
            g for s in others if s[0].kind == scheme[0].kind and set(s[0].values) < set(order) for g in s
        ]
        for group in [*scheme, *(group for group in fewer if group.is_loose <= scheme[0].is_loose)]:
            if self._still_free([group]):
                paths = group.paths
                channels = (
                    ChannelSource(value or unmarked, paths[value]) for value in order if value in paths
                )
                self.pairing.fields.append(tuple(channels))
                self.pairing.marks |= group.marks
                for path in group.marks:
                    del self.free[path]

    def _unknown_schemes(self) -> list[list[ChannelSet]]:
        """Any word that takes a few values all through the folder."""
        names = {
            path: name
            for path, name in self.free.items()
            if path not in self.pairing.doubts and not any(p.kind == USER for p in name.having("channel"))
        }
        marks = {path: _any_marks(name) for path, name in names.items()}
        counts = Counter((mark.kind, mark.value) for own in marks.values() for mark in own)
        least = min(len(names) / (2 * _MOST_UNSURE_CHANNELS), 10)
        marks = {path: [m for m in own if counts[m.kind, m.value] >= least] for path, own in marks.items()}
        groups = [group for group in find_groups(names, marks) if _is_few(group) and not group.is_ambiguous]
        schemes = {frozenset(frozenset(g.marks) for g in scheme): scheme for scheme in _schemes(groups)[::-1]}
        sizes = {key: sum(map(len, key)) for key in reversed(schemes)}
        likely = [key for key, size in sizes.items() if len(key) >= 3 or 2 * size >= len(names)]
        likely = [key for key in likely if len(key) > 1 or not schemes[key][0].is_loose]
        likely.sort(key=lambda key: (schemes[key][0].is_loose, -sizes[key]))
        return [schemes[key] for key in likely[:_MOST_UNKNOWN_PARTS]]

    def _add_whole_files(self, paths: list[Path]) -> None:
        files, alike = self.files, defaultdict(list)
        paired = {mark.value for mark in self.pairing.marks.values()} - {""}
        unknown = {mark.kind for mark in self.pairing.marks.values()} - set(_TRUST)
        for path in paths:
            names = files.channel_names(path)
            if len(names) > 1:
                alike[tuple(names)].append(path)
            elif names and path in self.free:
                marks = self.free[path].having("channel")
                marks += (
                    [mark for mark in _any_marks(self.free[path]) if mark.kind in unknown] if unknown else []
                )
                if marks := [mark for mark in marks if mark.value in paired or mark.kind == USER]:
                    self.pairing.marks[path] = marks[-1]
                    self.pairing.alone += [path] if paired else []
                name = marks[-1].value if marks else files.scenes[path][0].channels[0].name.strip()
                self.pairing.fields.append((ChannelSource(name or LONE_CHANNEL, path),))
        for its_paths in alike.values():
            self.pairing.fields += fields_inside(files, its_paths)


def _no_mark(name: Name, kind: str) -> list[Part]:
    """Bright-field is often the file without one: worm1.tif beside worm1_gfp.tif."""
    is_certain = any(part.is_certain for part in name.having("channel"))
    return [] if is_certain else [Part("channel", "", len(name.text), len(name.text), kind)]


def _any_marks(name: Name) -> list[Part]:
    """Every folder and word that has no role. Its kind is its place, counted from either end."""
    known = [p for p in name.parts if p.role != "channel" and (p.role != "well" or p.end - p.start > 2)]
    places = {f"folder {n}": found for n, found in enumerate([*re.finditer("[^/]+(?=/)", name.text)][::-1])}
    for label, word in (("word", WORD), ("run", RUN)):
        words = list(word.finditer(name.text, name.text.rfind("/") + 1))
        places |= {f"{label} {n}": found for n, found in enumerate(words)}
        places |= {f"{label} {n - len(words)}": found for n, found in enumerate(words)}
    free = blanked(name.text, [*known, *(part for part in name.parts if part.kind == USER)])
    marks = [
        Part("channel", channel_name(found[0]), *found.span(), kind)
        for kind, found in places.items()
        if free.startswith(found[0], found.start())
    ]
    return marks + _no_mark(name, "word -1")


def _is_few(group: ChannelSet) -> bool:
    return len(group.marks) <= _MOST_UNSURE_CHANNELS


def _schemes(groups: Iterable[ChannelSet]) -> list[list[ChannelSet]]:
    """Groups that are spelled alike are judged together."""
    return _split(groups, lambda group: (group.kind, group.is_loose, group.values))


def _split(groups: Iterable[ChannelSet], key: Callable[[ChannelSet], Hashable]) -> list[list[ChannelSet]]:
    alike = defaultdict(list)
    for group in groups:
        alike[key(group)].append(group)
    return list(alike.values())
