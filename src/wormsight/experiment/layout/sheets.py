"""A CSV or Excel file as rows of the text that its cells show."""

import csv
import datetime
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wormsight.errors import WormsightError
from wormsight.experiment.layout.layout import tidy
from wormsight.results.cells import cell_text

MAX_BYTES = 50 * 2**20  # of text, or of a workbook once unpacked
_MAX_ROWS, _MAX_COLUMNS = 200_000, 100
# Not #N/A, which is how a look-up marks an empty well.
FAILED_FORMULAS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!")


class DateText(str):
    """A cell that Excel holds as a date, which it makes of gene names such as oct-1 unasked."""


@dataclass(frozen=True)
class LayoutSheet:
    name: str
    rows: list[list[str]]
    decimal_mark: str | None  # what the kind of file suggests


def readings_of(path: Path) -> list[list[LayoutSheet]]:
    """The ways to read the file: a workbook's sheets, or a text split at each usual delimiter."""
    if not path.is_file():
        raise WormsightError(f"{path}: no such layout file.")
    _check_size(path, path.stat().st_size)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return [_workbook_sheets(path)]
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".xlsb"):
        raise WormsightError(f"{path}: save this layout as .xlsx or as CSV.")
    from bs4 import UnicodeDammit

    # Excel's plain "CSV" is in the Windows code page, and its "Unicode text" in UTF-16 with a mark.
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    try:
        return [[_text_sheet(text, delimiter)] for delimiter in ",;\t|"]
    except csv.Error as error:
        raise WormsightError(f"{path}: not a readable table ({error}).") from error


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise WormsightError(f"{path}: a layout may hold at most {MAX_BYTES // 2**20} MB.")


def _text_sheet(text: str, delimiter: str) -> LayoutSheet:
    rows = csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=delimiter != "\t"
    )
    cells = [[cell_text(tidy(cell)) for cell in row] for row in rows]
    return LayoutSheet("", cells, "." if delimiter == "," else None)


def _workbook_sheets(path: Path) -> list[LayoutSheet]:
    from xml.etree.ElementTree import ParseError

    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        shown, typed = (openpyxl.load_workbook(path, data_only=values) for values in (True, False))
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, ParseError, SyntaxError) as error:
        raise WormsightError(f"{path}: not an Excel workbook, or a damaged or locked one.") from error
    visible = [sheet for sheet in shown.worksheets if sheet.sheet_state == "visible"]
    return [LayoutSheet(tidy(sheet.title), _cells(sheet, typed[sheet.title]), ".") for sheet in visible]


def _cells(shown: Any, typed: Any) -> list[list[str]]:
    """A formula that was never calculated stays its text. Merged cells all take their one value."""
    # Only the stored cells are visited: one formatted cell can lie a million rows down.
    filled = [address for address, cell in typed._cells.items() if cell.value is not None]
    height = max((row for row, _ in filled), default=0)
    width = min(max((column for _, column in filled), default=0), _MAX_COLUMNS)
    if height > _MAX_ROWS:
        raise WormsightError(f"Sheet {shown.title!r}: a layout may have at most {_MAX_ROWS:,} rows.")
    rows = [[""] * width for _ in range(height)]
    for row, column in filled:
        if column <= width:
            cell = shown.cell(row, column)
            uncalculated = cell.value is None and cell.data_type == "n"
            rows[row - 1][column - 1] = _shown_text(typed.cell(row, column) if uncalculated else cell)
    for merged in shown.merged_cells.ranges:
        left, top, right, bottom = merged.bounds
        if top <= height and left <= width:
            for cells in rows[top - 1 : bottom]:
                cells[left - 1 : right] = [rows[top - 1][left - 1]] * (min(right, width) - left + 1)
    return rows


def _shown_text(cell: Any) -> str:
    value, style = cell.value, cell.number_format
    if isinstance(value, datetime.date):
        return DateText(value.isoformat().removesuffix("T00:00:00"))
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return tidy("" if value is None else str(value))
    if "%" in style:
        return f"{value * 100:.12g}%"
    if match := re.fullmatch(r"(0+)(?:\.(0+))?", style):
        decimals = len(match[2] or "")
        if round(value, decimals) == value:
            return f"{value:0{len(style)}.{decimals}f}"
    return f"{value:.15g}"
