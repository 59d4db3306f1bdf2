"""Pairing without --channels: the names propose, and the pixels of a few fields decide."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

from wormsight.images.field import ChannelSource
from wormsight.images.pairing import spellings
from wormsight.images.pairing.groups import Group, Match, find_groups, without_mark
from wormsight.images.pairing.survey import LONE_CHANNEL, Channels, Pairing, Survey
from wormsight.images.pairing.verdict import Evidence, Verdict, question, segmented_first
from wormsight.sampling import sample_of
from wormsight.wording import listed

_MOST_UNSURE_CHANNELS = 5  # more files than this, in a spelling that proves little, are a series


def guess_pairing(survey: Survey) -> Pairing:
    return _Guess(survey).pairing


def fields_inside(survey: Survey, paths: Sequence[Path], scene: int = 0) -> list[Channels]:
    """Of multi-channel files that all have the same channels."""
    names = survey.channel_names(paths[0], scene)
    order = segmented_first(
        {name: survey.darkness(sample_of(paths), i, scene) for i, name in enumerate(names)}
    )
    return [tuple(ChannelSource(name, path, names.index(name)) for name in order) for path in paths]


class _Guess:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.pairing = survey, Pairing()
        self.free = {
            path: text for path, text in survey.texts.items() if len(survey.channel_names(path)) <= 1
        }
        self.marks = spellings.usual_marks(self.free)
        self.paired_values: set[str] = set()
        self.paired_texts: set[str] = set()

        groups = [
            group
            for group in find_groups(self.free, self.marks, Match.UP_TO_THE_MARK_BUT_A_FOLDER)
            if group.family not in spellings.WEAK_FAMILIES
            or (group.match <= Match.BUT_A_FOLDER and _is_few(group))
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
        if not (groups := self._still_free(scheme)):
            return
        evidence = Evidence.of(self.survey, groups)
        if evidence.swapped and len(folders := _split(groups, lambda group: group.paths[0].parent)) > 1:
            for in_one_folder in folders:
                self._settle(in_one_folder, wanted)
        elif evidence.verdict is wanted is Verdict.DOUBTFUL:
            self._doubt(groups, evidence)
        elif evidence.verdict is wanted:
            order = segmented_first(evidence.darkness)
            unmarked = "bright" if "" in evidence.lit and "bright" not in order else LONE_CHANNEL
            for group in groups:
                if self._still_free([group]):
                    paths = dict(group.members)
                    self.pairing.fields.append(tuple(ChannelSource(v or unmarked, paths[v]) for v in order))
                    self._take(group)

    def _take(self, group: Group) -> None:
        for value, path in group.members:
            text = self.free.pop(path)
            self.paired_values.add(value)
            self.paired_texts |= {without_mark(text, m) for m in self.marks[path] if m.value in (value, "")}

    def _doubt(self, groups: list[Group], evidence: Evidence) -> None:
        paths = [path for group in groups for path in group.paths if path not in self.pairing.doubts]
        self.pairing.doubts |= dict.fromkeys(paths, question(self.survey, evidence))

    def _drop_copies(self) -> None:
        copies = {
            path
            for path, text in self.survey.texts.items()
            for mark in spellings.copy_marks(text)
            if (path in self.free or mark.value == "thumb") and without_mark(text, mark) in self.paired_texts
        }
        self.pairing.fields = [channels for channels in self.pairing.fields if channels[0].path not in copies]
        self.free = {path: text for path, text in self.free.items() if path not in copies}
        if copies:
            names = sorted(self.survey.names[path] for path in copies)
            self.pairing.notes.append(f"Left out as merged pictures or thumbnails: {listed(names)}")

    def _question_ambiguous(self, groups: list[Group]) -> None:
        """Bright-field and fluorescence files that are clearly channels, but do not pair one to one."""
        for scheme in _schemes(
            group
            for group in self._still_free(groups)
            if group.is_ambiguous and group.family not in spellings.WEAK_FAMILIES
            if group.match not in (Match.BUT_A_FOLDER, Match.UP_TO_THE_MARK_BUT_A_FOLDER)
        ):
            evidence = Evidence.of(self.survey, scheme)
            if 0 < len(evidence.lit) < len(evidence.darkness):
                self._doubt(scheme, evidence)

    def _try_unusual_spellings(self) -> None:
        marks = {path: spellings.any_marks(text) for path, text in self.free.items()}
        groups = find_groups(self.free, marks, Match.ALL)
        schemes = _schemes(group for group in groups if _is_few(group) and not group.is_ambiguous)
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
            self.pairing.notes.append(f"Without a partner, and so segmented alone: {listed(orphans)}")


def _is_few(group: Group) -> bool:
    return len(group.members) <= _MOST_UNSURE_CHANNELS


def _schemes(groups: Iterable[Group]) -> list[list[Group]]:
    """Groups that are spelled alike are judged together."""
    return _split(groups, lambda group: (group.family, group.match, group.values))


def _split(groups: Iterable[Group], key: Callable[[Group], Hashable]) -> list[list[Group]]:
    alike = defaultdict(list)
    for group in groups:
        alike[key(group)].append(group)
    return list(alike.values())
