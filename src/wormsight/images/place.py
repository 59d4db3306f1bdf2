"""Where a field lies in the experiment, and the wells of plates up to 16 x 24."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from string import ascii_uppercase

ROWS = ascii_uppercase[:16]
COLUMNS = 24
_TYPED = re.compile(r"(?:well[ _-]*)?([a-p])[ _:-]*(\d{1,3})", re.IGNORECASE)
_ROW_AND_COLUMN = re.compile(r"(?<![a-z])r(\d\d)c(\d\d)(?!\d)", re.IGNORECASE)  # Opera and Operetta


@dataclass(frozen=True)
class Place:
    """Each is empty where nothing says it. Numbers have no leading zeros."""

    plate: str = ""
    well: str = ""  # as "B02"
    site: str = ""
    z: str = ""
    time: str = ""
    field: str = ""  # the same for all planes and time points of one field, and for nothing else
    copies: tuple[str, ...] = ()  # the files that were left out because they show this image again
    words: tuple[str, ...] = ()  # of its path that have no role, and may say what was done
    series: str = ""  # the first of several images on one background, as the frames of a movie are


def well_name(row: int, column: int) -> str | None:
    """`A01` for (0, 0); None beyond the largest plate."""
    return f"{ROWS[row]}{column + 1:02}" if 0 <= row < len(ROWS) and 0 <= column < COLUMNS else None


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
