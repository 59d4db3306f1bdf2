"""Writing tables as CSV and Excel files in which users' text stays text."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from wormsight.atomic import blaming_other_programs, write_atomically
from wormsight.results.cells import encoded, image_cell, text_cell

_WIDEST_COLUMN = 60


def write_together(files: Mapping[Path, bytes | None]) -> None:
    """All of them or none, so that no table is newer than its report. None removes a file."""
    before: dict[Path, bytes | None] = {}
    try:
        for path, content in files.items():
            with blaming_other_programs(path):
                old = path.read_bytes() if path.is_file() else None
            if content != old:
                _put(path, content)
                before[path] = old
    except BaseException:
        for changed, old in before.items():
            _put(changed, old)
        raise


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        with blaming_other_programs(path):
            path.unlink()
    else:
        write_atomically(path, content)


def as_csv(table: pd.DataFrame, digits: int | None = 7) -> bytes:
    """Without `digits`, numbers are written in full, which is faster."""
    texts = {
        column: table[column].map(image_cell if column == "image" else text_cell, na_action="ignore")
        for column in table.select_dtypes(exclude=["number", "bool"])
    }
    safe = table.assign(**texts).rename(columns=text_cell)
    text = safe.to_csv(index=False, float_format=digits and f"%.{digits}g", lineterminator="\r\n")
    return encoded(lambda: [text], b"".join)


def as_workbook(sheets: Mapping[str, pd.DataFrame | Iterable[list[Any]]]) -> bytes:
    """A sheet is a table, or rows of cells."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(value: Any, bold: bool = False) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value) or None)
        text.data_type = "s"  # not a formula or an error code, whatever it starts with
        text.number_format = "@"  # or Excel makes a date of oct-1, once it is typed there
        if bold:
            text.font = Font(bold=True)
        return text

    book = Workbook(write_only=True)
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        rows = content
        if isinstance(content, pd.DataFrame):
            sheet.freeze_panes = "A2"
            for number, column in enumerate(content, start=1):
                texts = [column, *(value for value in content[column].head(200) if isinstance(value, str))]
                width = min(max(10, *map(len, texts)) + 2, _WIDEST_COLUMN)
                sheet.column_dimensions[get_column_letter(number)].width = width
            sheet.append([cell(column, bold=True) for column in content])
            rows = content.itertuples(index=False)
        for row in rows:
            sheet.append([cell(value) for value in row])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
