"""Which part of the names is the well. Strains (N2), stages (L4), days (D10) and fields (F02) look alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wormsight.images.survey.parts import Name, Part

_NO_WELLS = {"N02", "L01", "L02", "L03", "L04"}  # unless the plate has many others
_MANY = 4


@dataclass(frozen=True)
class _Column:
    """What stands in one place of names that are built alike."""

    spellings: frozenset[str]
    is_called_a_well: bool

    @property
    def row(self) -> str:
        """Its letter, if that never changes."""
        letters = {text[0].upper() for text in self.spellings}
        return letters.pop() if len(letters) == 1 else ""

    @property
    def form(self) -> tuple[bool, ...]:
        is_something_else = self.row in ("L", "N", "P") and not self.is_padded
        return self.is_called_a_well, not is_something_else, all(s[0].isupper() for s in self.spellings)

    @property
    def is_padded(self) -> bool:
        return all(text[-2:].isdecimal() for text in self.spellings)

    def beats(self, other: _Column) -> bool:
        if self.form != other.form:
            return self.form > other.form
        if len(other.spellings) == 1 < len(self.spellings):
            return self.row not in ("D", "F") or other.row in ("D", "F")
        has_zeros = any(text[-2:-1] == "0" for text in self.spellings)  # E14 may be a count like any other
        is_neater = self.is_padded and has_zeros and not other.is_padded and self.row not in ("D", "F")
        return other.row in ("C", "D", "F", "P") and (not self.row or (is_neater and other.row != "C"))


def with_one_well[K](names: Mapping[K, Name]) -> tuple[dict[K, Name], dict[Name, list[Part]]]:
    """A name that could give several wells gets none, and is returned with them too."""
    wells = dict(zip(names, wells_in(list(names.values())), strict=True))
    return (
        {key: names[key].settled("well", own[0] if len(own) == 1 else None) for key, own in wells.items()},
        {names[key]: own for key, own in wells.items() if len(own) > 1},
    )


def wells_in(names: Sequence[Name]) -> list[list[Part]]:
    """For each name, its well: none, one, or the several that it could be."""
    found = [name.having("well") for name in names]
    alike: dict[int, list[int]] = defaultdict(list)
    for index, parts in enumerate(found):
        alike[len(parts)].append(index)
    for count, members in alike.items():
        columns = [
            _Column(
                frozenset(_spelling(names[index], found[index][order]) for index in members),
                all(found[index][order].kind for index in members),
            )
            for order in range(count)
        ]
        best = [n for n, own in enumerate(columns) if not any(other.beats(own) for other in columns)]
        best = best or list(range(count))
        if all(len(columns[n].spellings) == 1 for n in best):
            best = sorted(best, key=lambda n: (columns[n].row not in "DFP", columns[n].is_padded))[-1:]
        for index in members:
            found[index] = list({found[index][n].value: found[index][n] for n in best}.values())

    wells = {part.value for parts in found for part in parts}
    is_a_plate = 2 * sum(map(bool, found)) > len(found)

    def stands(name: Name, part: Part) -> bool:
        text = _spelling(name, part)
        if part.kind or (text[0].isupper() and text[-2:].isdecimal()):
            return True
        if part.value in _NO_WELLS or text[0] in "dfhp":
            return len({well[0] for well in wells - _NO_WELLS}) > 1 and len(wells - _NO_WELLS) >= _MANY
        return is_a_plate

    return [[part for part in parts if stands(name, part)] for name, parts in zip(names, found, strict=True)]


def _spelling(name: Name, part: Part) -> str:
    return name.text[part.start : part.end] or part.value
