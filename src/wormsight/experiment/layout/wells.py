"""Wells of plates up to 16 x 24, as people type them and as microscopes put them into file names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wormsight.images.names import GUID
from wormsight.images.place import COLUMNS, ROWS, Place, well_name

_TYPED = re.compile(r"(?:well[ _-]*)?([a-p])[ _:-]*(\d{1,3})", re.IGNORECASE)
_ROW_AND_COLUMN = re.compile(r"(?<![a-z])r(\d\d)c(\d\d)(?!\d)", re.IGNORECASE)  # Opera and Operetta
_IN_NAME = re.compile(
    r"(?:(?P<word>well[ _-]*)|(?<![a-z\d]))(?P<row>[a-p])(?: - )?(?P<column>\d{1,2})(?!\d)(?!\.\d)"
    r"(?=[^a-z]|[a-z]\d|$)",
    re.IGNORECASE,
)


def well_position(well: str) -> tuple[int, int]:
    return ROWS.index(well[0]), int(well[1:]) - 1


def plate_shape(wells: Collection[str]) -> tuple[int, int]:
    """Rows and columns of the smaller standard plate that holds these wells."""
    fits = all(row < 8 and column < 12 for row, column in map(well_position, wells))
    return (8, 12) if fits else (len(ROWS), COLUMNS)


def typed_well(text: str) -> str | None:
    if match := _ROW_AND_COLUMN.fullmatch(text):
        return well_name(int(match[1]) - 1, int(match[2]) - 1)
    match = _TYPED.fullmatch(text)
    return well_name(ROWS.find(match[1].upper()), int(match[2]) - 1) if match else None


@dataclass(frozen=True)
class NamedWell:
    wells: tuple[str, ...] = ()  # several if the name is ambiguous
    folder: str = ""  # the folders above the one part of the path that names the well


def places_of(names: Sequence[str]) -> dict[str, Place]:
    named = dict(zip(names, wells_in_names(names), strict=True))
    repeats = len(set(named.values())) > len({found.wells for found in named.values()})
    return {n: Place(plate=f.folder * repeats, well="".join(f.wells[:1])) for n, f in named.items()}


def wells_in_names(names: Sequence[str], known: Collection[str] = ()) -> list[NamedWell]:
    """The well in each image's path. `known` are the layout's wells.

    Strains (N2), stages (L4), plates (P1) and channels (d4) look like wells too. What is written most like
    a well wins; a tie goes to what fits the plate, then to what is not the same in every name.
    """
    found = [_candidates(name) for name in names]
    counts = Counter(well for candidates in found for well in {well for _, well, _ in candidates})
    rows, columns = plate_shape(known) if known else (len(ROWS), COLUMNS)

    def chosen(candidates: list[tuple[int, str, str]]) -> NamedWell:
        def merit(candidate: tuple[int, str, str]) -> tuple[bool, bool, int, bool]:
            form, well, _ = candidate
            row, column = well_position(well)
            fits, varies = row < rows and column < columns, counts[well] < len(names)
            return form >= 3, fits and varies and form < 3, form * 2 + fits, varies

        best = max(map(merit, candidates), default=None)
        tied = [candidate for candidate in candidates if merit(candidate) == best]
        return NamedWell(tuple(dict.fromkeys(well for _, well, _ in tied)), tied[0][2] if tied else "")

    return [chosen(candidates) for candidates in found]


def _candidates(name: str) -> list[tuple[int, str, str]]:
    """How much each stretch of the name looks like a well, that well, and the folders above it."""
    found, parts = [], GUID.sub("", name).split("/")
    for depth, part in enumerate(parts):
        wells = [(4, typed_well(match[0])) for match in _ROW_AND_COLUMN.finditer(part)]
        for match in _IN_NAME.finditer(part):
            form = 4 if match["word"] else 2 * match["row"].isupper() + (len(match["column"]) == 2)
            wells.append((form, typed_well(match["row"] + match["column"])))
        found += [(form, well, "/".join(parts[:depth])) for form, well in wells if well]
    return found
