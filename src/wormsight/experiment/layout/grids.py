"""A layout drawn as a plate: one grid of conditions, with any grids of doses and replicates below it."""

from collections.abc import Iterator
from dataclasses import dataclass

from wormsight.errors import WormsightError
from wormsight.experiment.layout.lists import Cells, heading
from wormsight.experiment.layout.sheets import Sheet
from wormsight.experiment.layout.wells import COLUMNS, ROWS, well_name

_PLATES = ((8, 12), (16, 24))


@dataclass(frozen=True)
class _Grid:
    titles: list[str]  # its corner cell, the line above it and its sheet's name
    cells: dict[str, str]  # by well

    @property
    def meaning(self) -> tuple[str, str]:
        """The layout column that it holds, and its unit."""
        named = [found for title in self.titles if (found := heading(title))]
        known = [(column, unit) for column, _, unit in named if column in ("condition", "dose", "replicate")]
        return known[0] if known else ("condition", "")

    @property
    def plate(self) -> list[str]:
        return [title for title in self.titles if title and not heading(title)]


def grid_cells(sheets: list[Sheet]) -> tuple[list[Cells], str] | None:
    """One row for each well, and the doses' unit. None if there is no grid."""
    grids = [grid for sheet in sheets for grid in list(_labelled_grids(sheet)) or _bare_grids(sheet)]
    plates = [grid for grid in grids if grid.meaning[0] == "condition"]
    if not plates:
        return None
    names = _plate_names(plates)
    wells = {
        plate: {well: {"condition": text} for well, text in grid.cells.items()}
        for plate, grid in zip(names, plates, strict=True)
    }
    current, dose_unit = names[0], ""
    for grid in grids:
        column, unit = grid.meaning
        if column == "condition":
            current = names[[id(plate) for plate in plates].index(id(grid))]
            continue
        dose_unit = unit or dose_unit
        for well, cells in wells[current].items():
            if column in cells:
                raise WormsightError(f"each plate's grid of {column}s must follow its grid of conditions")
            cells[column] = grid.cells.get(well, "")
    return [
        cells | {"plate": plate, "well": well, "where": f"well {well}"}
        for plate, found in wells.items()
        for well, cells in found.items()
    ], dose_unit


def _plate_names(plates: list[_Grid]) -> list[str]:
    if len(plates) == 1:
        return [""]
    for level in range(3):
        names = [grid.plate[level] if level < len(grid.plate) else "" for grid in plates]
        if all(names) and len(set(names)) == len(names):
            return names
    raise WormsightError("there are several grids; write each one's plate name in its top left corner")


def _labelled_grids(sheet: Sheet) -> Iterator[_Grid]:
    """Grids with column numbers above and row letters to the left."""
    title = ""
    for start, header in enumerate(sheet.rows):
        for left, numbers in _runs_of_numbers(header):
            if cells := _lettered_rows(sheet.rows[start + 1 :], left, numbers):
                yield _Grid([header[left], title, sheet.name], cells)
        texts = set(header) - {""}
        title = texts.pop() if len(texts) == 1 else title if not texts else ""


def _runs_of_numbers(header: list[str]) -> Iterator[tuple[int, list[int]]]:
    """Each run of rising column numbers, with the index of the cell to its left."""
    numbers = [int(text) if text.isdecimal() and len(text) < 3 else -1 for text in header]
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


def _lettered_rows(rows: list[list[str]], left: int, numbers: list[int]) -> dict[str, str]:
    cells: dict[str, str] = {}
    seen = set()
    for row in filter(any, rows):
        letter = row[left].upper() if left < len(row) else ""
        if not _is_letter(letter):
            break
        if letter in seen:
            raise WormsightError(f"a grid has two rows called {letter}")
        seen.add(letter)
        cells |= {f"{letter}{n:02}": text for n, text in zip(numbers, row[left + 1 :], strict=False) if text}
    return cells


def _bare_grids(sheet: Sheet) -> list[_Grid]:
    """With no labels to go by, only a grid of exactly a plate's size can be placed."""
    as_it_is = [row for row in sheet.rows if row]
    without_titles = [row for row in as_it_is if sum(map(bool, row)) > 1]
    for rows in (as_it_is, without_titles):
        stored = max(map(len, rows), default=0)
        used = max((index + 1 for row in rows for index, text in enumerate(row) if text), default=0)
        if {(len(rows), stored), (len(rows), used)} & set(_PLATES) and not _has_labels(rows):
            cells = {well_name(y, x): text for y, row in enumerate(rows) for x, text in enumerate(row)}
            return [_Grid([sheet.name], {well: text for well, text in cells.items() if well and text})]
    return []


def _has_labels(rows: list[list[str]]) -> bool:
    numbered = rows[0][:12] == [str(number) for number in range(1, 13)]
    columns = {found[0] for text in rows[0] if (found := heading(text))}  # "drug" alone may be a condition
    return numbered or "".join(row[0] for row in rows[:8]).upper() == ROWS[:8] or len(columns) > 1
