"""A layout drawn as plates, either way round, unrolled into a list with a row for each well."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from wormsight.errors import WormsightError
from wormsight.experiment.layout.columns import LayoutTable, Row
from wormsight.experiment.layout.headings import heading, spelling
from wormsight.experiment.layout.sheets import LayoutSheet
from wormsight.images.place import COLUMNS, ROWS, well_name

_PLATES = ((8, 12), (16, 24))
_NUMBER = re.compile(r"(\d\d?)(?:[.,]0+)?")
_MARGIN = 2  # lines around a grid in which values may stand for its whole columns or rows
_COLUMN_KINDS = ("condition", "dose", "replicate", "exclude", "day", "batch", "note")
Cell = tuple[int, int]  # row and column in a sheet


@dataclass
class _Grid:
    titles: list[str]  # its corner cell, the line above it and its sheet's name
    wells: dict[str, Cell]
    corner: Cell = (0, 0)
    texts: dict[str, str] = field(default_factory=dict)  # by well
    margins: dict[str, dict[str, str]] = field(default_factory=dict)  # by heading and well

    @property
    def span(self) -> tuple[range, range]:
        """Its rows and columns, with their labels."""
        bottom, right = map(max, zip(*self.wells.values(), strict=True))
        return range(self.corner[0], bottom + 1), range(self.corner[1], right + 1)


def grid_table(sheets: list[LayoutSheet], named: Collection[str] = ()) -> LayoutTable | None:
    """A grid is a plate of conditions, unless its title is a heading, or is among `named`."""
    spellings = set(map(spelling, named))

    def is_column(title: str) -> bool:
        return bool(title) and (heading(title).kind in _COLUMN_KINDS or spelling(title) in spellings)

    plates: list[tuple[list[str], dict[str, dict[str, str]]]] = []
    for grid in (grid for sheet in sheets for grid in _labelled_grids(sheet) or _bare_grids(sheet)):
        column = next(filter(is_column, grid.titles), "condition")
        if not plates or spelling(column) in map(spelling, plates[-1][1]):
            if plates and spelling(column) != spelling(next(iter(plates[0][1]))):
                raise WormsightError(f"each plate's grid of {column!r} must follow its grid of conditions")
            plates.append(([title for title in grid.titles if title and not is_column(title)], {}))
        plates[-1][1].update({column: grid.texts} | grid.margins)
    header = {spelling(name): name for _, columns in plates for name in columns}
    if not any(heading(name).kind == "condition" for name in header.values()) and not named:
        return None
    rows, places = [], []
    for plate, (_, columns) in zip(_plate_names([titles for titles, _ in plates]), plates, strict=True):
        texts = defaultdict(dict, {spelling(name): cells for name, cells in columns.items()})
        for well in sorted({well for cells in columns.values() for well, text in cells.items() if text}):
            rows.append([plate, well, *(texts[key].get(well, "") for key in header)])
            places.append(f"well {well}")
    return LayoutTable(["plate", "well", *header.values()], rows, places) if plates else None


def _plate_names(titles: list[list[str]]) -> list[str]:
    if len(titles) <= 1:
        return [""] * len(titles)
    for names in zip_longest(*titles, fillvalue=""):
        if all(names) and len(set(names)) == len(names):
            return list(names)
    raise WormsightError("there are several grids; write each one's plate name in its top left corner")


def _labelled_grids(sheet: LayoutSheet) -> list[_Grid]:
    """Grids with numbers along one side and letters along the other."""
    turned = [list(column) for column in zip_longest(*sheet.rows, fillvalue="")]
    found = list(_lettered(sheet.rows)) or [
        (corner[::-1], {well: cell[::-1] for well, cell in wells.items()})
        for corner, wells in _lettered(turned)
    ]
    texts = {(y, x): text for y, row in enumerate(sheet.rows) for x, text in enumerate(row) if text and found}
    grids = [
        _Grid([texts.get(corner, "")], wells, corner) for corner, wells in sorted(found, key=lambda f: f[0])
    ]
    for grid in grids:
        grid.texts = {well: texts[cell] for well, cell in grid.wells.items() if cell in texts}
        top, left = grid.corner
        for y, x in grid.wells.values():
            for cell in ((y, x), (top, x), (y, left), (top, left)):
                texts.pop(cell, None)
    for grid in grids:
        above = next((set(row) - {""} for row in sheet.rows[: grid.corner[0]][::-1] if any(row)), set())
        grid.titles += [above.pop() if len(above) == 1 else "", sheet.name]
        grid.margins = _margins(grid, texts)
    return grids


def _margins(grid: _Grid, loose: dict[Cell, str]) -> dict[str, dict[str, str]]:
    """Lines beside the grid that give a value to each of its columns, or of its rows."""
    margins = {}
    for axis, sides in enumerate([("above", "below"), ("left of", "right of")]):
        own, across = grid.span[axis], grid.span[1 - axis]
        for line in range(own.start - _MARGIN, own.stop + _MARGIN):

            def at(position: int, line: int = line, axis: int = axis) -> str:
                return loose.get((position, line) if axis else (line, position), "")

            values = {well: at(grid.wells[well][1 - axis]) for well in grid.texts}
            if sum(bool(at(position)) for position in across[1:]) > 1 and len(set(values.values())) > 1:
                name = at(across.start) or at(across.stop) or f"{sides[line > own.start]} the grid"
                margins[name + " (2)" * (name in margins)] = values
    return margins


def _lettered(rows: list[Row]) -> Iterator[tuple[Cell, dict[str, Cell]]]:
    """The corner and the wells of each grid whose numbers run along a row."""
    taken: set[Cell] = set()  # a line of doses such as 1, 2, 3 may stand next to the numbers
    for top, header in enumerate(rows):
        for left, numbers in _runs_of_numbers(header):
            letters: dict[str, int] = {}
            for y in range(top + 1, len(rows)):
                letter = "".join(rows[y][left : left + 1]).upper()
                if letter in letters:
                    raise WormsightError(f"a grid has two lines called {letter}")
                if _is_letter(letter):
                    letters[letter] = y
                elif any(rows[y]) and (letters or y > top + _MARGIN):
                    break
            if letters and (min(letters.values()), left) in taken:
                raise WormsightError("two lines of numbers could each be a grid's. Put the doses below it")
            if letters:
                taken.add((min(letters.values()), left))
                places = list(enumerate(numbers, start=left + 1))
                yield (top, left), {f"{a}{n:02}": (y, x) for a, y in letters.items() for x, n in places}


def _runs_of_numbers(header: Row) -> Iterator[tuple[int, list[int]]]:
    """Each run of rising column numbers, with the index of the cell to its left."""
    numbers = [int(match[1]) if (match := _NUMBER.fullmatch(text)) else -1 for text in header]
    end = 0
    for start in range(1, len(numbers)):
        if start >= end and numbers[start] > 0:
            end = start + 1
            while end < len(numbers) and numbers[end] == numbers[end - 1] + 1:
                end += 1
            if end - start > 1 and numbers[end - 1] <= COLUMNS and not _is_letter(header[start - 1]):
                yield start - 1, numbers[start:end]


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.upper() in ROWS


def _bare_grids(sheet: LayoutSheet) -> list[_Grid]:
    """With no labels to go by, only a grid of exactly a plate's size can be placed."""
    as_it_is = [row for row in sheet.rows if row]
    without_titles = [row for row in as_it_is if sum(map(bool, row)) > 1]
    for rows in (as_it_is, without_titles):
        stored = max(map(len, rows), default=0)
        used = max((index + 1 for row in rows for index, text in enumerate(row) if text), default=0)
        if {(len(rows), stored), (len(rows), used)} & set(_PLATES) and not _has_labels(rows):
            cells = {well_name(y, x): text for y, row in enumerate(rows) for x, text in enumerate(row)}
            return [
                _Grid([sheet.name], {}, texts={well: text for well, text in cells.items() if well and text})
            ]
        if (used, len(rows)) in _PLATES and not _has_labels(rows):
            raise WormsightError(
                "this grid stands on its side, so A1 could be in either top corner. "
                "Write the letters above it and the numbers to its left"
            )
    return []


def _has_labels(rows: list[Row]) -> bool:
    numbered = rows[0][:12] == [str(number) for number in range(1, 13)]
    kinds = {heading(text).kind for text in rows[0]} - {""}  # "drug" alone may be a condition
    is_list = len(kinds - {"dose"}) > 1 or bool(kinds & {"well", "image"})
    return numbered or "".join(row[0] for row in rows[:8]).upper() == ROWS[:8] or is_list
