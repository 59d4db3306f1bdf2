"""Which field each set of labels belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.exchange.labels import Labels
from wormsight.images.discover import Discovery
from wormsight.images.field import FieldSource
from wormsight.images.label_files import without_additions
from wormsight.images.names import Parts, folder_agreement, parts_of, without_suffix

_WORM_NUMBER = re.compile(r"[-_ .]+(worm|object|obj)?[-_ ]?\d+$", re.IGNORECASE)
_WELL = re.compile(r"[a-p]\d\d", re.IGNORECASE)


@dataclass(frozen=True)
class Match:
    source: FieldSource
    lead: Path | None  # the file that the labels name, where they name one channel's
    is_part: bool = False  # the labels are one of the image's worms
    folders: int = 0  # how many of the folders above agree

    @property
    def rank(self) -> tuple[bool, int]:
        """Lower is closer."""
        return self.is_part, -self.folders


@dataclass(frozen=True)
class _Alias:
    parts: Parts
    path: Path
    source: FieldSource | None  # None for a file that cannot be read


def stem_of(source: FieldSource) -> str:
    """The field's name less its file's suffix."""
    return _less_own_suffix(source.name, source.path)


def _less_own_suffix(name: str, path: Path) -> str:
    before, found, after = name.rpartition(path.name)
    return before + re.sub(r"(?i)\.ome$", "", path.stem) + after if found else name


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


class Matcher:
    def __init__(self, discovery: Discovery) -> None:
        self._discovery = discovery
        files: list[tuple[str, Path, FieldSource | None]] = [
            (discovery.names[p], p, None) for p in discovery.refused
        ]
        for source in (*discovery.sources, *discovery.spares):
            position = source.name.removeprefix(discovery.names[source.path])
            files += [(discovery.names[p] + position, p, source) for p in source.paths]
        self._by_name: dict[str, list[_Alias]] = defaultdict(list)
        self._by_stem: dict[str, list[_Alias]] = defaultdict(list)
        self._by_word: dict[str, list[_Alias]] = defaultdict(list)
        for name, path, its_source in files:
            whole, stem = (
                _Alias(parts_of(text), path, its_source) for text in (name, _less_own_suffix(name, path))
            )
            self._by_name[whole.parts[-1]].append(whole)
            self._by_stem[stem.parts[-1].casefold()].append(stem)
            for word in set(_words(stem.parts[-1])):
                self._by_word[word].append(stem)

    def match(self, labels: Labels, is_alone: bool = False) -> Match:
        """Raises where no field or several fit. Labels that are alone fit a lone field of any name."""
        for name, aliases, is_part in self._attempts(labels):
            if aliases:
                return replace(self._closest(parts_of(name), aliases, labels), is_part=is_part)
        sources = self._discovery.sources
        if is_alone and len(sources) == 1 and not labels.is_exact and not self._discovery.refused:
            return Match(sources[0], None, is_part=labels.path.suffix.lower() == ".roi")
        raise WormsightError(
            f"{labels.path}: no image fits the name {without_additions(labels.image) or labels.image!r}"
        )

    def _attempts(self, labels: Labels) -> Iterator[tuple[str, Sequence[_Alias], bool]]:
        """From the name as it stands to ever looser readings of it."""
        name = labels.image
        yield name, self._named(name), False
        if labels.is_exact:  # the images may have been converted since they were labelled
            yield name, self._named(without_suffix(name)), False
            return
        shortened = without_additions(name, only_last=True)  # the image's own name may hold such a word
        yield shortened, self._named(shortened), False
        name = without_additions(name)
        yield name, self._named(name), False
        wholes = [_WORM_NUMBER.sub("", name), name.rpartition("/")[0]] if labels.read_as_part else []
        for whole in wholes:
            yield whole, self._named(whole), True
        if not parts_of(name)[-1].isdecimal():
            yield name, self._containing(name), False
        for whole in wholes:
            if _WELL.fullmatch(parts_of(whole)[-1]):
                yield whole, self._containing(whole), True

    def _named(self, name: str) -> Sequence[_Alias]:
        last = parts_of(name)[-1]
        return self._by_name.get(last) or self._by_stem.get(last.casefold(), ())

    def _containing(self, name: str) -> list[_Alias]:
        words = _words(parts_of(name)[-1])
        rarest = min((self._by_word.get(word, []) for word in words), key=len, default=[])
        return [a for a in rarest if f" {' '.join(words)} " in f" {' '.join(_words(a.parts[-1]))} "]

    def _closest(self, parts: Parts, aliases: Sequence[_Alias], labels: Labels) -> Match:
        best = max(folder_agreement(parts, alias.parts) for alias in aliases)
        closest = [alias for alias in aliases if folder_agreement(parts, alias.parts) == best]
        closest = [alias for alias in closest if alias.path not in self._discovery.copies] or closest
        for alias in closest:
            if alias.path in self._discovery.doubts:
                raise WormsightError(self._discovery.doubts[alias.path].message)
        if len({alias.source for alias in closest}) > 1:
            listed = " and ".join("/".join(alias.parts) for alias in closest[:2])
            raise WormsightError(f"{labels.path}: {labels.image!r} fits several images, such as {listed}")
        if closest[0].source is None:
            raise WormsightError(self._discovery.refused[closest[0].path])
        return Match(closest[0].source, closest[0].path if len(closest) == 1 else None, folders=best)

    def led_by(self, match: Match) -> FieldSource:
        """The field with the labelled file's channel first, since that is the picture that was outlined."""
        source, names = match.source, self._discovery.names
        if match.lead is None:
            return source
        name = names[match.lead] + source.name.removeprefix(names[source.path])
        return replace(
            source, name=name, channels=tuple(sorted(source.channels, key=lambda c: c.path != match.lead))
        )
