"""Where a field lies in the experiment, and the wells of plates up to 16 x 24."""

from dataclasses import dataclass
from string import ascii_uppercase

ROWS = ascii_uppercase[:16]
COLUMNS = 24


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
