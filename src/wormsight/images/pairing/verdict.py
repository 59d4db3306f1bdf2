"""Whether files that are named like one field's channels are that, by the pixels of a few of them."""

import shlex
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import numpy as np

from wormsight.images.appearance import likeness
from wormsight.images.names import GUID
from wormsight.images.pairing import spellings
from wormsight.images.pairing.groups import Group, Match
from wormsight.images.pairing.survey import LONE_CHANNEL, Survey
from wormsight.sampling import sample_of

# Least likeness of one scene's pictures. Different wells in bright-field share their rim, and reach 0.45.
_SAME_SCENE, _SAME_BRIGHT_SCENE = 0.2, 0.7


class Verdict(Enum):
    BRIGHT_AND_DARK = auto()
    CHANNELS = auto()
    SEPARATE = auto()
    DOUBTFUL = auto()


@dataclass(frozen=True)
class Evidence:
    sample: list[Group]
    darkness: dict[str, float]  # of each channel's objects
    lit: set[str]  # the channels that are bright-field, counting those that look like empty agar
    same_scene: bool | None  # None where the pictures show too little to tell
    sizes_differ: bool
    swapped: bool  # bright-field is one channel in some fields, and another in others

    @classmethod
    def of(cls, survey: Survey, groups: list[Group]) -> "Evidence":
        sample = sample_of(groups)
        paths = {value: [dict(group.members)[value] for group in sample] for value in sample[0].values}
        darkness = {value: survey.darkness(its_paths) for value, its_paths in paths.items()}
        looks = [{v: look for v, path in g.members if (look := survey.look(path))} for g in sample]
        levels = {value: float(np.median(look.thumbnail)) for value, look in looks[0].items()}
        lit = {value for value in darkness if darkness[value] > 0}
        agar = min((levels[value] for value in lit if value in levels), default=np.inf)
        lit |= {value for value, level in levels.items() if not darkness[value] and level > 0.7 * agar}

        shown = [{value: look for value, look in group.items() if look.darkness} for group in looks]
        scores = [
            max(likeness(first.thumbnail, other.thumbnail) for other in others)
            for first, *others in (group.values() for group in shown if len(group) > 1)
        ]
        least = _SAME_BRIGHT_SCENE if len(lit) == len(darkness) else _SAME_SCENE
        signs = [{value: look.darkness > 0 for value, look in group.items()} for group in shown]
        bright = [{v for v in group if group[v]} for group in signs if len(set(group.values())) > 1]
        shapes = [{survey.scenes[p][0].shape for p in g.paths if survey.scenes.get(p)} for g in sample]
        return cls(
            sample,
            darkness,
            lit,
            bool(np.median(scores) > least) if scores else None,
            all(len(its_shapes) > 1 for its_shapes in shapes),
            bool(bright) and not set.intersection(*bright),
        )

    @property
    def bright(self) -> int:
        return sum(value > 0 for value in self.darkness.values())

    @property
    def verdict(self) -> Verdict:
        family = self.sample[0].family
        if family in (spellings.ANY_FOLDER, spellings.ANY_TEXT):
            return self._of_unusual_spelling(family)
        return self._of_weak_spelling(family) if family in spellings.WEAK_FAMILIES else self._of_usual(family)

    def _of_unusual_spelling(self, family: str) -> Verdict:
        if len(self.lit) != 1 or self.sizes_differ or self.swapped or self.same_scene is None:
            return Verdict.SEPARATE
        if family == spellings.ANY_FOLDER:
            return Verdict.BRIGHT_AND_DARK if self.same_scene else Verdict.DOUBTFUL
        return Verdict.DOUBTFUL if self.same_scene else Verdict.SEPARATE

    def _of_weak_spelling(self, family: str) -> Verdict:
        if self.sizes_differ or len(self.lit) == len(self.darkness):
            return Verdict.SEPARATE
        if len(self.lit) == 1 and not self.swapped and (family == "d" or self.same_scene):
            return Verdict.BRIGHT_AND_DARK
        return Verdict.DOUBTFUL if self.same_scene or self.swapped or len(self.lit) == 1 else Verdict.SEPARATE

    def _of_usual(self, family: str) -> Verdict:
        group, count = self.sample[0], len(self.darkness)
        is_a_microscopes = (
            family == "channel"
            or all(GUID.search(path.name) for path in group.paths)
            or len({spellings.says_bright_field(value) for value in group.values}) > 1
        )
        mixed = 0 < self.bright < count and (is_a_microscopes or family == "word" or len(self.lit) < count)
        # What follows the mark may be a time stamp, but also the number of another field.
        is_loose = group.match >= Match.UP_TO_THE_MARK and family != "wavelength"
        if self.swapped:
            return Verdict.DOUBTFUL
        if self.sizes_differ or (is_loose and not self.same_scene):
            return Verdict.DOUBTFUL if mixed else Verdict.SEPARATE
        if mixed:
            return Verdict.BRIGHT_AND_DARK
        if not self.bright:
            return Verdict.CHANNELS if is_a_microscopes or self.same_scene is not False else Verdict.DOUBTFUL
        return Verdict.DOUBTFUL if is_a_microscopes or self.same_scene else Verdict.SEPARATE


def segmented_first(darkness: dict[str, float]) -> list[str]:
    """Bright-field, or else the first channel that shows anything."""

    def merit(name: str) -> tuple[bool, bool, float]:
        value = darkness[name]
        return value > 0, spellings.says_bright_field(name), value if value > 0 else value < 0

    first = max(darkness, key=merit)
    return [first, *(name for name in darkness if name != first)]


def question(survey: Survey, evidence: Evidence) -> str:
    group = evidence.sample[0]
    paths = dict(group.members)
    texts = [_distinct_text(value, paths[value], group) for value in segmented_first(evidence.darkness)]
    names = [
        "bright" if evidence.bright else "worms",
        "signal",
        *(f"signal{n}" for n in range(2, len(texts))),
    ]
    together = ",".join(f"{name}={text}" for name, text in zip(names, texts, strict=True))
    files = ", ".join(survey.names[path] for path in group.paths[:4])
    lines = [
        f"It is not clear whether these files are channels of one field: {files}.",
        group.is_ambiguous and "Their names do not pair them one to one, which needs mending first.",
        evidence.swapped and "Bright-field is not the same channel in every field.",
        f"If they are, give --channels {shlex.quote(together)} (the first is segmented).",
        f"If each is an image of its own, give --channels {LONE_CHANNEL}={group.paths[0].suffix}",
    ]
    return "\n".join(line for line in lines if isinstance(line, str))


def _distinct_text(value: str, path: Path, group: Group) -> str:
    """A short value, such as "a", needs its neighbours to tell its file from the others."""
    if group.family != spellings.ANY_TEXT:
        return value or path.suffix
    columns = zip(*(other.name for other in group.paths), strict=False)
    agreed = next((index for index, letters in enumerate(columns) if len(set(letters)) > 1), 0)
    start = path.name.rfind(value, 0, agreed + len(value))
    return path.name[max(start - 1, 0) : start + len(value) + 1]
