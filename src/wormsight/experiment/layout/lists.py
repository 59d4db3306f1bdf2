"""A layout written as a list: a header, then one row for each image or well."""

import re

from wormsight.errors import WormsightError
from wormsight.experiment.layout.sheets import Sheet, is_spoilt

Cells = dict[str, str]  # by column of a layout, and "where" for messages

# A column under an earlier name is preferred, should a file have several.
_NAMES = {
    "image": ("image", "imagename", "imagefile", "filename", "file", "path"),
    "well": ("well", "wellid", "wellname", "wellposition"),
    "plate": ("plate", "plateid", "platename", "platenumber", "barcode"),
    "condition": (
        "condition", "treatment", "group", "compound", "drug", "genotype", "strain", "rnai",
        "diet", "food", "temperature", "temp", "sex", "stage", "age", "timepoint", "time",
    ),
    "dose": ("dose", "concentration", "conc"),
    "unit": ("unit", "doseunit", "concentrationunit", "concunit"),
    "replicate": ("replicate", "biologicalreplicate", "biorep", "rep", "repeat", "experiment", "trial"),
    "day": ("day",),  # a replicate, or the worms' age
    "batch": ("date", "batch"),  # a replicate, unless another column gives those
    "row": ("row",),
    "column": ("column", "col"),
}  # fmt: skip
_LAST_HEADER_ROW = 100
_TIME_OF_DAY = re.compile(r"\d:[0-5]\d")
_WITH_UNIT = re.compile(r"(dose|concentration|conc)\.?(?:[ _,]+(?:in )?|(?=[(\[]))[(\[]?(.+?)[)\]]?", re.I)


def heading(text: str) -> tuple[str, int, str] | None:
    """The layout column that a heading names, how far down its names it is, and its unit."""
    unit = _WITH_UNIT.fullmatch(text)
    unit = None if unit and unit[2].casefold().startswith("unit") else unit
    word = re.sub(r"[\W_]+", "", (unit[1] if unit else text).casefold().removeprefix("metadata"))
    for column, names in _NAMES.items():
        for form in (word, word.removesuffix("s"), re.sub("(id|no|number|name)$", "", word)):
            if form in names:
                return column, names.index(form), unit[2] if unit else ""
    plain = heading(text.partition("(")[0].strip()) if "(" in text else None  # as in "age (days)"
    return plain if plain and plain[0] == "condition" else None


def list_cells(sheet: Sheet) -> tuple[list[Cells], str] | None:
    """The rows below the header, and the doses' unit. None if the sheet has no such header."""
    start = next((index for index, row in enumerate(sheet.rows[:_LAST_HEADER_ROW]) if _is_header(row)), None)
    if start is None:
        return None
    header = sheet.rows[start]
    columns, dose_unit = _columns(header)
    _check_one_meaning(header, columns)
    rows, width = {}, max(index for index, text in enumerate(header) if text) + 1
    for number, row in enumerate(sheet.rows[start + 1 :], start=start + 2):
        filled = row + [""] * (len(header) - len(row))
        if not any(filled[index] for index in columns.values()) or row[:width] == header[:width]:
            continue
        if any(row[len(header) :]):
            raise WormsightError(
                f"row {number} has more cells than the header. Put quotes around text with the delimiter"
            )
        rows[number] = filled
    factors = _factors(header, columns, list(rows.values()))
    found = []
    for number, row in rows.items():
        cells = {column: row[index] for column, index in columns.items()}
        cells["condition"] = cells["condition"] and _joined([row[index] for index in factors])
        if cells.get("dose", "")[-1:].isdigit():
            cells["dose"] = _joined([cells["dose"], cells.get("unit", "")])
        cells.setdefault("well", "" if "image" in cells else cells.get("row", "") + cells.get("column", ""))
        found.append(cells | {"where": f"row {number}"})
    return found, dose_unit


def _joined(texts: list[str]) -> str:
    """A cell that a spreadsheet has spoilt stays as it is, to be refused."""
    return next(filter(is_spoilt, texts), " ".join(filter(None, texts)))


def _factors(header: list[str], columns: dict[str, int], rows: list[list[str]]) -> list[int]:
    """The columns that make up a condition: `strain` beside `treatment`, if it would otherwise be pooled."""
    named = sorted((found, index) for index, text in enumerate(header) if (found := heading(text)))
    kinds = {index: column for (column, _, _), index in named}
    chosen, dose = [columns["condition"]], [columns[name] for name in ("dose", "unit") if name in columns]
    rows = [row for row in rows if row[chosen[0]]]

    def splits(index: int, groups: list[int]) -> bool:
        values = {(*(row[n] for n in groups), row[index].casefold()) for row in rows if row[index]}
        return len(values) > len({value[:-1] for value in values})

    for index in (index for index, kind in kinds.items() if kind == "condition"):
        stamps = [row[index] for row in rows if _TIME_OF_DAY.search(row[index])]
        is_log = 2 * len(set(stamps)) > len(stamps) > 0  # of when each image was taken
        chosen += [index] if not is_log and splits(index, [*chosen, *dose]) else []
    replicate = [columns["replicate"]] if "replicate" in columns else []
    doubtful = ("day",) if any(row[n] for n in replicate for row in rows) else ("day", "batch")
    for index in (index for index, kind in kinds.items() if kind in doubtful):
        if splits(index, [*chosen, *dose, *replicate]):
            raise WormsightError(
                f"the column {header[index]!r} varies within a condition. Call it 'replicate' if it tells "
                "independent repeats apart, 'age' if it is to be compared, or 'note' to pool over it"
            )
    return sorted(chosen)


def _is_header(row: list[str]) -> bool:
    named = set(_columns(row)[0])
    return "condition" in named and bool(named & {"image", "well"} or {"row", "column"} <= named)


def _columns(header: list[str]) -> tuple[dict[str, int], str]:
    named = sorted(((found, index) for index, text in enumerate(header) if (found := heading(text))))[::-1]
    units = {column: unit for (column, _, unit), _ in named}
    return {column: index for (column, _, _), index in named}, units.get("dose", "")


def _check_one_meaning(header: list[str], columns: dict[str, int]) -> None:
    for column in sorted(columns.keys() - {"condition", "day", "batch"}):
        ranks = [found[1] for text in header if (found := heading(text)) and found[0] == column]
        if ranks.count(min(ranks)) > 1:
            raise WormsightError(f"several columns could each be the {column}. Give only one that name")
