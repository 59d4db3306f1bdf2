"""Wells as people type them, and where they lie on a plate."""

import re
from collections.abc import Collection

from wormsight.images.place import COLUMNS, ROWS, well_name

_TYPED = re.compile(r"(?:well[ _-]*)?([a-p])[ _:-]*(\d{1,3})", re.IGNORECASE)
_ROW_AND_COLUMN = re.compile(r"(?<![a-z])r(\d\d)c(\d\d)(?!\d)", re.IGNORECASE)  # Opera and Operetta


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
