"""A layout written as a list: a header, then one row for each image or well."""

import re

from wormsight.errors import WormsightError
from wormsight.experiment.layout.sheets import Sheet

Cells = dict[str, str]  # by column of a layout, and "where" for messages

# A column under an earlier name is preferred, should a file have several.
_NAMES = {
    "image": ("image", "imagename", "imagefile", "filename", "file", "path"),
    "well": ("well", "wellid", "wellname", "wellposition"),
    "plate": ("plate", "plateid", "platename", "platenumber", "barcode"),
    "condition": ("condition", "treatment", "group", "compound", "drug", "genotype", "strain", "rnai"),
    "dose": ("dose", "concentration", "conc"),
    "replicate": ("replicate", "biologicalreplicate", "biorep", "rep", "repeat", "experiment", "trial"),
    "row": ("row",),
    "column": ("column", "col"),
}
_LAST_HEADER_ROW = 100
_WITH_UNIT = re.compile(r"(dose|concentration|conc)\.?(?:[ _,]+(?:in )?|(?=[(\[]))[(\[]?(.+?)[)\]]?", re.I)


def heading(text: str) -> tuple[str, int, str] | None:
    """The layout column that a heading names, how far down its names it is, and its unit."""
    unit = _WITH_UNIT.fullmatch(text)
    word = re.sub(r"[\W_]+", "", (unit[1] if unit else text).casefold().removeprefix("metadata"))
    for column, names in _NAMES.items():
        for form in (word, word.removesuffix("s"), re.sub("(id|no|number|name)$", "", word)):
            if form in names and not (unit and unit[2].casefold().startswith("unit")):
                return column, names.index(form), unit[2] if unit else ""
    return None


def list_cells(sheet: Sheet) -> tuple[list[Cells], str] | None:
    """The rows below the header, and the doses' unit. None if the sheet has no such header."""
    start = next((index for index, row in enumerate(sheet.rows[:_LAST_HEADER_ROW]) if _is_header(row)), None)
    if start is None:
        return None
    header = sheet.rows[start]
    columns, dose_unit = _columns(header)
    _check_one_meaning(header, columns)
    found, width = [], max(index for index, text in enumerate(header) if text) + 1
    for number, row in enumerate(sheet.rows[start + 1 :], start=start + 2):
        cells = {column: row[index] if index < len(row) else "" for column, index in columns.items()}
        if not any(cells.values()) or row[:width] == header[:width]:
            continue
        if any(row[len(header) :]):
            raise WormsightError(
                f"row {number} has more cells than the header. Put quotes around text with the delimiter"
            )
        cells.setdefault("well", "" if "image" in cells else cells.get("row", "") + cells.get("column", ""))
        found.append(cells | {"where": f"row {number}"})
    return found, dose_unit


def _is_header(row: list[str]) -> bool:
    named = set(_columns(row)[0])
    return "condition" in named and bool(named & {"image", "well"} or {"row", "column"} <= named)


def _columns(header: list[str]) -> tuple[dict[str, int], str]:
    named = sorted(((found, index) for index, text in enumerate(header) if (found := heading(text))))[::-1]
    units = {column: unit for (column, _, unit), _ in named}
    return {column: index for (column, _, _), index in named}, units.get("dose", "")


def _check_one_meaning(header: list[str], columns: dict[str, int]) -> None:
    """`strain` beside `treatment` is a design with two factors; taking one would pool the other."""
    for column in columns:
        named = [(text, found[1]) for text in header if (found := heading(text)) and found[0] == column]
        ranks = [rank for _, rank in named]
        if len(named) > 1 and ranks.count(0) != 1 and (column == "condition" or ranks.count(min(ranks)) > 1):
            others = ", ".join(repr(text) for text, _ in named)
            raise WormsightError(
                f"the columns {others} could each be the {column}. Name one column {column!r}, and no other"
            )
