"""Fields that show the same worms in the same places, whatever they are called."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, combinations, pairwise

import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.listing import sample_of
from wormsight.images.survey.files import Files
from wormsight.images.survey.looks import (
    Imitation,
    Look,
    Signature,
    correlation,
    is_only_background,
    pixels_of,
    signature,
)
from wormsight.images.survey.parts import WORD, Name

_ROLES = ("plate", "well", "site", "z", "time", "name")
_SORTINGS, _BITS = 12, 20
_LEAST_SIMILARITY = 0.6  # of two signatures, for their pictures to be compared
_NEARLY_ALIKE, _SAME_PICTURE = 0.97, 0.9995
# Beyond other pairs. Frames of public movies have over 0.5, and other fields of one lab under 0.2.
_SAME_AGAR = 0.35
_THREADS, _MOST_PIXELS = 4, 30_000_000  # larger pictures are read one at a time
_DEPTHS = {"uint16": 0, "float32": 1, "uint8": 2}


@dataclass
class Repeats:
    """Each by the image's name."""

    copies: dict[str, str] = field(default_factory=dict)  # the image that it was made from
    twins: dict[str, str] = field(default_factory=dict)  # the first plane or time point of its field
    series: dict[str, str] = field(default_factory=dict)  # the first image on its background


def find_repeats(files: Files, sources: Sequence[FieldSource], names: Mapping[str, Name]) -> Repeats:
    """Only images that the names do not tell apart are read, and each is compared with its likest few."""
    places = {source.name: _known_place(names[source.name]) for source in sources}
    known = [n for n in range(len(_ROLES)) if all(place[n] for place in places.values())]
    buckets = defaultdict(list)
    for source in sources:
        buckets[tuple(places[source.name][n] for n in known)].append(source)
    search = _Search(files, [b for b in buckets.values() if len({source.path for source in b}) > 1])
    for pair in search.likest_pairs():
        first, second = (search.original(source) for source in pair)
        differ = any(a and b and a != b for a, b in zip(places[first.name], places[second.name], strict=True))
        if not differ and not first.paths & second.paths:
            search.compare(first, second)
    changes = search.neighbours(names)
    series, frames = search.series(chain(*changes)), defaultdict(list)
    for name, first_frame in series.items():
        frames[first_frame].append(name)
    for own in frames.values():  # within one well, they can only be one field
        if len(wells := {places[name][_ROLES.index("well")] for name in own}) == 1 and all(wells):
            for pair_of_names in pairwise(own):
                search.join(*pair_of_names)
    # A word that marks planes in most fields does so in all, even where worms moved or are absent.
    for pairs in changes:
        linked = sum(_last(search.twins, a) == _last(search.twins, b) for a, b in pairs)
        for neighbours in pairs if linked >= max(len(pairs) / 2, 2) else ():
            search.join(*neighbours)
    twins = {name: _last(search.twins, name) for name in search.twins}
    return Repeats({name: _last(search.copies, name) for name in search.copies}, twins, series)


def _known_place(name: Name) -> list[str]:
    """A well in small letters is too often something else."""
    is_unsure = any(not part.kind and name.text[part.start].islower() for part in name.having("well"))
    return ["" if role == "well" and is_unsure else name.value(role) for role in _ROLES]


def _last(links: Mapping[str, str], name: str) -> str:
    while name in links:
        name = links[name]
    return name


def _link(links: dict[str, str], *names: str) -> None:
    first, second = sorted(_last(links, name) for name in names)
    if first != second:
        links[second] = first


@lru_cache(maxsize=50_000)  # the app surveys again after each change
def _signature(source: FieldSource, shape: Shape, state: tuple[int, int]) -> Signature | None:
    return signature(source, shape)


class _Search:
    def __init__(self, files: Files, buckets: list[list[FieldSource]]) -> None:
        self.sources = {source.name: source for bucket in buckets for source in bucket}
        self.copies: dict[str, str] = {}
        self.twins: dict[str, str] = {}
        self._joined: set[str] = set()
        self._matched: set[str] = set()
        self._ranks: dict[str, tuple[int, ...]] = {}
        self._unlike: set[str] = set()  # images whose likest other showed other worms
        self._look = lru_cache(maxsize=64)(_look)
        # A lone fluorescence file may be a copy of another field's second channel.
        leads = {source.channels[0].name for source in self.sources.values()}
        rows = [
            (number, source, channel)
            for number, bucket in enumerate(buckets)
            for source in bucket
            for channel in source.channels
            if channel.name in leads
        ]
        largest = max((np.prod(files.scenes[s.path][s.scene].shape) for _, s, _ in rows), default=0)
        with ThreadPoolExecutor(_THREADS if largest < _MOST_PIXELS else 1) as pool:
            found = list(
                pool.map(lambda row: _signature_now(files, *row[1:]), rows, buffersize=16 * _THREADS)
            )
        self._rows = [row[:2] for row, own in zip(rows, found, strict=True) if own]
        self._vectors = np.array([own.objects for own in found if own])
        self._grains = [own.grain for own in found if own]
        self._first_rows = {source.name: n for n, (_, source) in reversed(list(enumerate(self._rows)))}
        self._sample = sample_of(range(len(self._rows)), 200)

    def likest_pairs(self) -> Iterator[tuple[FieldSource, FieldSource]]:
        """Neighbours when the signatures are sorted in a few random ways, which takes linear time."""
        if (count := len(self._rows)) < 2:
            return
        # Less most of what all have in common, such as the rim of a well.
        vectors = self._vectors - min(count / (count + 4), 0.9) * self._vectors.mean(axis=0)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)
        buckets, rng = np.array([row[0] for row in self._rows]), np.random.default_rng(0)
        pairs: dict[tuple[int, int], float] = {}
        for _ in range(_SORTINGS):
            sides = vectors @ rng.standard_normal((vectors.shape[1], _BITS), np.float32)
            order = np.lexsort((sides[:, 0], *(sides > 0).T, buckets))
            a, b = np.sort([order[:-1], order[1:]], axis=0)
            similarity = np.einsum("ij,ij->i", vectors[a], vectors[b]) * (buckets[a] == buckets[b])
            pairs |= {(a[n], b[n]): similarity[n] for n in np.flatnonzero(similarity > _LEAST_SIMILARITY)}
        for a, b in sorted(pairs, key=pairs.__getitem__, reverse=True):
            yield self._rows[a][1], self._rows[b][1]

    def original(self, source: FieldSource) -> FieldSource:
        return self.sources[_last(self.copies, source.name)]

    def compare(self, *pair: FieldSource) -> None:
        names = {source.name for source in pair}
        are_twins = len({_last(self.twins, name) for name in names}) == 1
        if names <= self._unlike or (are_twins and len({self._ranks.get(name) for name in names}) == 1):
            return
        self._unlike |= names
        looks = {source.name: [self._look(source, channel) for channel in source.channels] for source in pair}
        seen = {name: [look for look in own if look] for name, own in looks.items() if all(own)}
        if len(seen) < 2:
            return
        self._ranks |= {name: _rawness(own) for name, own in seen.items()}
        raw, other = sorted(seen, key=lambda name: (self._ranks[name], len(name), name))
        is_copy = all(_is_made_from(look, seen[raw]) for look in seen[other])
        is_twin = not is_copy and Imitation(seen[other][0], seen[raw][:1]).is_one_scene
        if (is_copy or is_twin) and (names & self._matched or not self._is_empty(raw, seen[raw])):
            self._matched |= names
            self._unlike -= names
            if is_copy:
                self.copies[other] = raw
            if is_twin or other in self._joined:
                self.join(raw, other)

    def join(self, *names: str) -> None:
        self._joined |= set(names)
        _link(self.twins, *names)

    def _is_empty(self, name: str, looks: list[Look]) -> bool:
        """Two empty fields agree in everything. Fields that are nearly alike show what is background."""
        similarity = self._vectors[self._sample] @ self._vectors[self._first_rows[name]]
        order = [n for n in np.argsort(similarity) if similarity[n] < _SAME_PICTURE]
        middle = sum(similarity[n] < _NEARLY_ALIKE for n in order)
        sources = (self._rows[self._sample[n]][1] for n in order[max(middle - 5, 0) : middle + 2])
        others = list(filter(None, (self._look(source, source.channels[0]) for source in sources)))
        return not any(look.darkness for look in looks) or is_only_background(looks[0], others)

    def neighbours(self, names: Mapping[str, Name]) -> list[list[tuple[str, str]]]:
        """Pairs of images whose names differ in one word, in a list for each such change of a word."""
        variants, changes = defaultdict(list), defaultdict(list)
        for name in self.sources.keys() - self.copies.keys():
            own = tuple(WORD.findall(names[name].text))
            for at in range(len(own)):
                variants[at - len(own), own[:at], own[at + 1 :]].append((own[at], name))
        for (at, _, _), found in variants.items():
            for (a, first), (b, second) in pairwise(sorted(found)):
                changes[at, a, b].append((first, second))
        return [sorted(pairs) for _, pairs in sorted(changes.items())]

    def series(self, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        """Images on one patch of agar, among these pairs. What the optics give to all is no evidence."""
        rows = {name: n for name, n in self._first_rows.items() if name not in self.copies}
        some = [self._grains[rows[name]] for name in sample_of(sorted(rows), 12)]
        least = np.percentile([correlation(*two) for two in combinations(some, 2)] or [1], 10) + _SAME_AGAR
        links: dict[str, str] = {}
        for pair in {*pairs, *pairwise(sorted(rows))}:
            if rows.keys() >= set(pair):
                a, b = map(rows.__getitem__, pair)
                if (
                    self._rows[a][0] == self._rows[b][0]
                    and correlation(self._grains[a], self._grains[b]) > least
                ):
                    _link(links, *pair)
        return {name: _last(links, name) for name in (*links, *links.values())}


def _signature_now(files: Files, source: FieldSource, channel: ChannelSource) -> Signature | None:
    plain = replace(
        source, name="", channels=(ChannelSource("", channel.path, channel.index),), pixel_size=None
    )
    with suppress(OSError):  # reading the field will report it
        state = channel.path.stat()
        return _signature(
            plain, files.scenes[channel.path][source.scene].shape, (state.st_size, state.st_mtime_ns)
        )
    return None


def _look(source: FieldSource, channel: ChannelSource) -> Look | None:
    pixels = pixels_of(source, channel)
    return None if pixels is None else Look(channel.path, pixels)


def _rawness(looks: list[Look]) -> tuple[int, ...]:
    """Lower is rawer."""
    look = looks[0]
    pixels, depth = look.shape[0] * look.shape[1], _DEPTHS[look.type.name]
    return -len(looks), depth, look.is_for_display, -pixels, look.is_lossy, len(look.shape)


def _is_made_from(copy: Look, originals: list[Look]) -> bool:
    """From one channel, by another size, depth, contrast or format, or from all of them as a merge."""
    rescaled = [one for one in originals if copy.is_a_rescaling_of(one)]
    if copy.has_grain and any(one.has_grain for one in rescaled):
        return True
    ways = [[one] for one in originals if one in rescaled or not copy.is_stored_like(one)]
    if len(originals) > 1 and not any(map(copy.is_stored_like, originals)):
        ways.append(originals)
    return any(Imitation(copy, way, exported).is_one_scene for way in ways for exported in (False, True))
