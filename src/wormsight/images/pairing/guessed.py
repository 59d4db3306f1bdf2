"""Pairing without --channels: the names propose, and the pixels of a few fields decide."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from os.path import commonprefix
from pathlib import Path

import numpy as np

from wormsight.images.appearance import likeness
from wormsight.images.field import ChannelSource
from wormsight.images.pairing import spellings
from wormsight.images.pairing.groups import Group, Match, find_groups, without_mark
from wormsight.images.pairing.survey import GUID, Channels, Pairing, Survey, sample_of

LONE_CHANNEL = "intensity"
_SAME_SCENE = 0.3  # likeness; unrelated pictures stay near 0
_MOST_UNUSUAL_CHANNELS = 4


class Verdict(Enum):
    BRIGHT_AND_DARK = auto()
    CHANNELS = auto()
    SEPARATE = auto()
    DOUBTFUL = auto()


def guess_pairing(survey: Survey) -> Pairing:
    return _Guess(survey).pairing


class _Guess:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.pairing = survey, Pairing()
        self.free = {
            path: text for path, text in survey.texts.items() if len(survey.channel_names(path)) <= 1
        }
        self.marks = {path: spellings.usual_marks(text) for path, text in self.free.items()}
        self.paired_values: set[str] = set()
        self.paired_texts: set[str] = set()

        groups = find_groups(self.free, self.marks, Match.UP_TO_THE_MARK_BUT_A_FOLDER)
        groups = [
            g for g in groups if g.family not in spellings.WEAK_FAMILIES or g.match <= Match.BUT_A_FOLDER
        ]
        groups.sort(key=lambda group: list(spellings.FAMILIES).index(group.family))
        schemes = _schemes(group for group in groups if not group.is_ambiguous)
        # A strain or a day may be spelled like a channel, so the clearest evidence has the first pick.
        for wanted in (Verdict.BRIGHT_AND_DARK, Verdict.CHANNELS, Verdict.DOUBTFUL):
            for scheme in schemes:
                self._settle(scheme, wanted)
        self._drop_copies()
        self._question_ambiguous(groups)
        self._try_unusual_spellings()
        self._add_whole_files()

    def _still_free(self, groups: Iterable[Group]) -> list[Group]:
        return [group for group in groups if all(path in self.free for path in group.paths)]

    def _settle(self, scheme: list[Group], wanted: Verdict) -> None:
        groups = self._still_free(scheme)
        if not groups:
            return
        sample = sample_of(groups)
        darkness = _darkness(self.survey, sample)
        if _verdict(self.survey, sample, darkness) is not wanted:
            return
        order = _segmented_first(darkness)
        for group in groups:
            if wanted is Verdict.DOUBTFUL:
                self.pairing.doubts |= dict.fromkeys(group.paths, _question(self.survey, groups[0], order))
            elif self._still_free([group]):
                paths = dict(group.members)
                self.pairing.fields.append(tuple(ChannelSource(_name(v, darkness), paths[v]) for v in order))
                for value, path in group.members:
                    text = self.free.pop(path)
                    self.paired_values.add(value)
                    self.paired_texts |= {
                        without_mark(text, m) for m in self.marks[path] if m.value in (value, "")
                    }

    def _drop_copies(self) -> None:
        is_copy = [
            path
            for path, text in self.free.items()
            if any(without_mark(text, mark) in self.paired_texts for mark in spellings.copy_marks(text))
        ]
        is_thumbnail = [f for f in self.pairing.fields if self._is_thumbnail(self.survey.texts[f[0].path])]
        self.pairing.fields = [f for f in self.pairing.fields if f not in is_thumbnail]
        for path in is_copy:
            del self.free[path]
        if copies := is_copy + [channel.path for field in is_thumbnail for channel in field]:
            example = self.survey.names[copies[0]]
            self.pairing.notes.append(
                f"Left out {len(copies)} merged pictures or thumbnails, such as {example}"
            )

    def _is_thumbnail(self, text: str) -> bool:
        marks = spellings.copy_marks(text)
        return any(m.value == "thumb" and without_mark(text, m) in self.paired_texts for m in marks)

    def _question_ambiguous(self, groups: list[Group]) -> None:
        """Bright-field and fluorescence files that are clearly channels, but do not pair one to one."""
        ambiguous = [
            g for g in self._still_free(groups) if g.is_ambiguous and g.family not in spellings.WEAK_FAMILIES
        ]
        for scheme in _schemes(
            group for group in ambiguous if group.match != Match.UP_TO_THE_MARK_BUT_A_FOLDER
        ):
            darkness = _darkness(self.survey, sample_of(scheme))
            if max(darkness.values()) > 0 >= min(darkness.values()):
                question = _question(self.survey, scheme[0], _segmented_first(darkness))
                self.pairing.doubts |= {path: question for group in scheme for path in group.paths}

    def _try_unusual_spellings(self) -> None:
        marks = {path: spellings.any_marks(text) for path, text in self.free.items()}
        groups = find_groups(self.free, marks, Match.ALL)
        schemes = _schemes(
            g for g in groups if len(g.members) <= _MOST_UNUSUAL_CHANNELS and not g.is_ambiguous
        )
        for scheme in sorted(schemes, key=len, reverse=True)[:3]:
            if 2 * len(scheme) * len(scheme[0].members) >= len(self.free):
                self._settle(scheme, Verdict.BRIGHT_AND_DARK)
                self._settle(scheme, Verdict.DOUBTFUL)

    def _add_whole_files(self) -> None:
        survey, alike, orphans = self.survey, defaultdict(list), []
        for path in survey.scenes:
            names = survey.channel_names(path)
            if len(names) > 1:
                alike[tuple(names)].append(path)
            elif names and path in self.free:
                spelled = [mark.value for mark in self.marks[path] if mark.value in self.paired_values - {""}]
                orphans += [survey.names[path]] if spelled else []
                name = spelled[-1] if spelled else survey.scenes[path][0].channels[0].name.strip()
                self.pairing.fields.append((ChannelSource(name or LONE_CHANNEL, path),))
        for paths in alike.values():
            self.pairing.fields += fields_inside(survey, paths)
        if orphans:
            self.pairing.notes.append(
                f"No partner, so segmented alone: {', '.join(orphans[:10])} ({len(orphans)} in all)"
            )


def fields_inside(survey: Survey, paths: Sequence[Path], scene: int = 0) -> list[Channels]:
    """Of multi-channel files that all have the same channels."""
    names = survey.channel_names(paths[0], scene)
    darkness = {name: survey.darkness(sample_of(paths), i, scene) for i, name in enumerate(names)}
    order = _segmented_first(darkness)
    return [tuple(ChannelSource(name, path, names.index(name)) for name in order) for path in paths]


def _schemes(groups: Iterable[Group]) -> list[list[Group]]:
    """Groups that are spelled alike are judged together."""
    schemes = defaultdict(list)
    for group in groups:
        schemes[group.family, group.match, group.values].append(group)
    return list(schemes.values())


def _darkness(survey: Survey, sample: list[Group]) -> dict[str, float]:
    return {value: survey.darkness([dict(g.members)[value] for g in sample]) for value in sample[0].values}


def _segmented_first(darkness: dict[str, float]) -> list[str]:
    """Bright-field, or else the first channel that shows anything."""

    def merit(name: str) -> tuple[bool, bool, float]:
        value = darkness[name]
        return value > 0, value >= 0 and spellings.says_bright_field(name), value if value > 0 else value < 0

    first = max(darkness, key=merit)
    return [first, *(name for name in darkness if name != first)]


def _name(value: str, darkness: dict[str, float]) -> str:
    return value or ("bright" if darkness[value] > 0 and "bright" not in darkness else LONE_CHANNEL)


def _verdict(survey: Survey, sample: list[Group], darkness: dict[str, float]) -> Verdict:
    family, match = sample[0].family, sample[0].match
    bright = sum(value > 0 for value in darkness.values())
    mixed = 0 < bright < len(darkness)
    looks = [[look for path in group.paths if (look := survey.look(path))] for group in sample]
    shown = [[look.thumbnail for look in group if look.darkness] for group in looks]
    scores = [
        max(likeness(first, other) for other in others) for first, *others in filter(None, shown) if others
    ]
    same_scene = bool(scores) and np.median(scores) > _SAME_SCENE
    sizes_differ = all(
        len({survey.scenes[p][0].shape for p in g.paths if survey.scenes.get(p)}) > 1 for g in sample
    )

    if family in (spellings.ANY_FOLDER, spellings.ANY_TEXT):
        if bright != 1 or not same_scene:
            return Verdict.SEPARATE
        return Verdict.BRIGHT_AND_DARK if family == spellings.ANY_FOLDER else Verdict.DOUBTFUL
    if family in spellings.WEAK_FAMILIES:
        if sizes_differ or bright == len(darkness):
            return Verdict.SEPARATE
        if bright == 1 and (family == "d" or same_scene):
            return Verdict.BRIGHT_AND_DARK
        return Verdict.DOUBTFUL if same_scene or bright == 1 else Verdict.SEPARATE

    # What follows the mark may be a time stamp, but also the number of another field.
    is_loose = match >= Match.UP_TO_THE_MARK and family != "wavelength"
    has_ids = all(GUID.search(path.name) for path in sample[0].paths)
    if sizes_differ or (is_loose and not same_scene):
        return Verdict.DOUBTFUL if mixed else Verdict.SEPARATE
    if mixed:
        return Verdict.BRIGHT_AND_DARK
    if not bright:
        is_sure = same_scene or has_ids or family == "channel" or not scores
        return Verdict.CHANNELS if is_sure else Verdict.DOUBTFUL
    return Verdict.DOUBTFUL if same_scene or has_ids or family == "channel" else Verdict.SEPARATE


def _question(survey: Survey, group: Group, order: list[str]) -> str:
    paths = dict(group.members)
    texts = [_distinct_text(value, paths[value], group) for value in order]
    names = ["bright", *(f"signal{number if number > 1 else ''}" for number in range(1, len(order)))]
    together = ",".join(f"{name}={text}" for name, text in zip(names, texts, strict=True))
    files = ", ".join(survey.names[path] for path in group.paths[:4])
    return (
        f"It is not clear whether these files are channels of one field: {files}.\n"
        + (
            "Several of them claim the same channel, so rename or move the extra ones first.\n"
            * group.is_ambiguous
        )
        + f"If they are, give --channels {shlex.quote(together)} (the first is segmented).\n"
        f"If each is an image of its own, give --channels {LONE_CHANNEL}={group.paths[0].suffix}"
    )


def _distinct_text(value: str, path: Path, group: Group) -> str:
    """A short value, such as "a", needs its neighbours to tell its file from the others."""
    if group.family != spellings.ANY_TEXT:
        return value or path.suffix
    start = path.name.rfind(value, 0, len(commonprefix([other.name for other in group.paths])) + len(value))
    return path.name[max(start - 1, 0) : start + len(value) + 1]
