"""A layout written as a list: a header, then one row for each image or well."""

from wormsight.errors import WormsightError
from wormsight.experiment.layout.columns import LayoutTable, Row
from wormsight.experiment.layout.headings import heading, spelling
from wormsight.experiment.layout.sheets import LayoutSheet

_LAST_HEADER_ROW = 100


def list_table(sheets: list[LayoutSheet], needs_condition: bool = True) -> LayoutTable | None:
    """The lists of all sheets as one. Without a plate column, each sheet of wells is a plate."""
    tables = {sheet.name: table for sheet in sheets if (table := _table(sheet, needs_condition))}
    if len(tables) <= 1:
        return next(iter(tables.values()), None)
    header: dict[str, str] = {}
    rows, places, units = [], [], set()
    for name, table in tables.items():
        keys = _keys(table.header)
        header |= dict(zip(keys, table.header, strict=True)) | header
        units |= {heading(text).unit for key, text in zip(keys, table.header, strict=True) if key == "dose"}
        plate = {} if "image" in keys else {"plate": name}
        header |= {key: key for key in plate}
        rows += [plate | dict(zip(keys, row, strict=True)) for row in table.rows]
        places += [f"sheet {name!r}, {place}" for place in table.places]
    if len(units) > 1:
        raise WormsightError("the sheets' dose columns name different units. Write the unit after each dose")
    return LayoutTable(list(header.values()), [[row.get(key, "") for key in header] for row in rows], places)


def _keys(header: Row) -> list[str]:
    """Equal for the columns of two sheets that hold the same thing."""
    keys = [f"{spelling(text)} " for text in header]
    for column, index in sorted((heading(text), index) for index, text in enumerate(header)):
        if column.kind and column.kind not in keys:
            keys[index] = column.kind
    return keys


def _table(sheet: LayoutSheet, needs_condition: bool) -> LayoutTable | None:
    top = sheet.rows[:_LAST_HEADER_ROW]
    start = next((index for index, row in enumerate(top) if _is_header(row, needs_condition)), None)
    if start is None:
        return None
    header = sheet.rows[start]
    width = max(index for index, text in enumerate(header) if text) + 1
    rows, places = [], []
    for number, row in enumerate(sheet.rows[start + 1 :], start=start + 2):
        if not any(row[:width]) or row[:width] == header[:width]:
            continue
        if any(row[len(header) :]):
            raise WormsightError(
                f"row {number} has more cells than the header. Put quotes around text with the delimiter"
            )
        rows.append(row + [""] * (len(header) - len(row)))
        places.append(f"row {number}")
    return LayoutTable([text or f"unnamed {n}" for n, text in enumerate(header, start=1)], rows, places)


def _is_header(row: Row, needs_condition: bool) -> bool:
    kinds = {heading(text).kind for text in row if text}
    has_place = bool(kinds & {"image", "well"} or {"row", "column"} <= kinds)
    return has_place and ("condition" in kinds if needs_condition else bool(kinds & {"", "dose"}))
