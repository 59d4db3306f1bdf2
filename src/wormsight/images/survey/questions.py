"""What the survey asks where names can be read in several ways, with the pattern for each reading."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wormsight.errors import Message, Option
from wormsight.images.names import file_of
from wormsight.images.place import Place
from wormsight.images.survey.parts import RUN, Name, Part, stem_of
from wormsight.images.survey.pattern import Draft, Pattern, plainest
from wormsight.wording import listed


class Reading(NamedTuple):
    meaning: str  # as "they are channels of one field"
    pattern: str


@dataclass(frozen=True, eq=False)
class Question:
    text: str
    readings: tuple[Reading, ...]

    @classmethod
    def of(
        cls,
        text: str,
        name: Name,
        readings: Mapping[str, Sequence[Part]],
        alike: Collection[str],
        paths: Collection[str],
    ) -> Question:
        """Each reading gives roles to parts of one name. Its pattern must fit the paths that are `alike`."""
        patterns = (Draft.of(name, parts, alike, paths).pattern for parts in readings.values())
        return cls(text, tuple(map(Reading, readings, patterns, strict=True)))

    @property
    def message(self) -> Message:
        return self.worded("give")

    def worded(self, verb: str) -> Message:
        lines = (Message(f"If {r.meaning}, {verb} ", Option("pattern", r.pattern)) for r in self.readings)
        return Message.joined("\n", [self.text, *lines])


def about_wells(wells: Mapping[Name, Sequence[Part]], paths: Collection[str]) -> Question:
    name = plainest(wells)
    parts, channel = wells[name], [part for part in name.having("channel") if part.value]
    readings = {
        f"the well is {name.text[well.start : well.end]}": [
            p._replace(role="well" if p is well else "plate" if p.start < well.start else "site")
            for p in parts
        ]
        for well in parts
    } | {"there is no well": [part._replace(role="name") for part in parts]}
    readings = {meaning: roles + channel for meaning, roles in readings.items()}
    text = f"It is not clear which part of {name.path} is the well."
    return Question.of(text, name, readings, [name.path for name in wells], paths)


class DividingWord(NamedTuple):
    word: str
    sets: list[list[str]]  # the images that have it, from each set in which others lack it
    lacking: str  # one of those others, from the first set


def dividing_words(places: Mapping[str, Place], sets: Iterable[Sequence[str]]) -> list[DividingWord]:
    found: dict[str, DividingWord] = {}
    for images in sets:
        having = defaultdict(list)
        for image in images:
            for word in places[image].words:
                having[word].append(image)
        for word, own in having.items():
            if lacking := next((image for image in images if word not in places[image].words), None):
                found.setdefault(word, DividingWord(word, [], lacking)).sets.append(own)
    return sorted(found.values())


@dataclass(frozen=True)
class Naming:
    """The questions that concern only the statistics. A run shows them, and `analyze` insists."""

    places: Mapping[str, Place]  # by image
    files: Collection[str]  # of all channels
    pattern: str | None

    def questions(self) -> list[Question]:
        """Those that arise whatever the layout: on a word that divides several wells, and on a series."""
        wells, series = defaultdict(list), defaultdict[str, dict[str, str]](dict)
        has_plates = "{plate}" in (self.pattern or "").lower()
        for image, place in self.places.items():
            if place.well:
                wells[place.plate * has_plates, place.well].append(image)
            elif place.series:
                series[place.series][place.field] = image
        words = [word for word in dividing_words(self.places, wells.values()) if len(word.sets) > 1]
        movies = [list(fields.values()) for fields in series.values() if len(fields) > 1]
        return [self.about_word(word) for word in words[:1]] + [
            self.about_frames(movie[0], movie[1], "have the same background") for movie in movies[:1]
        ]

    def about_word(self, dividing: DividingWord) -> Question:
        word, image, other = dividing.word, dividing.sets[0][0], dividing.lacking
        text = f"It is not clear what {listed([word])} means, in which {listed([image, other])} differ."
        chunk = rf"[^\W_]*{re.escape(word)}[^\W_]*(-\d+(?![^\W_]))?"
        readings = {"it names a plate": "plate"}
        if self.places[image].well == self.places[other].well:
            readings |= {"these are the same worms again": "time", "it names a site of the well": "site"}
        else:
            readings |= {"it means nothing": "name"}
        return self._about(text, image, re.search(chunk, stem_of(image), re.IGNORECASE), readings)

    def about_frames(self, image: str, other: str, sign: str) -> Question:
        runs = zip(*(RUN.finditer(stem_of(name)) for name in (image, other)), strict=False)
        differing = [own for own, theirs in runs if own[0] != theirs[0]] or [None]
        text = f"Images such as {listed([image, other])} {sign}, like the frames of a movie."
        readings = {"they are frames": "time", "they show other worms": "name"}
        return self._about(text, image, differing[-1], readings)

    def _about(self, text: str, image: str, found: re.Match[str] | None, roles: dict[str, str]) -> Question:
        """No pattern reaches the positions inside a file."""
        path = file_of(image)
        if not found or found.end() > len(stem_of(path)):
            return Question(text, ())
        name = (self.pattern and Pattern(self.pattern).name(path, path)) or Name.of(path)
        part = Part("", found[0], *found.span())
        well = [p for p in name.having("well") if p.value == self.places[image].well and not p.is_certain][
            -1:
        ]
        well = [p for p in well if not p.overlaps(part)]
        readings = {meaning: [part._replace(role=role), *well] for meaning, role in roles.items()}
        return Question.of(text, name, readings, self.files, self.files)
