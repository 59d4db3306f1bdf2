"""Writing tables as CSV and Excel files in which users' text stays text."""

import io
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from wormsight.atomic import remove, when_free, write_atomically
from wormsight.results.cells import encoded, image_cell, text_cell

_WIDEST_COLUMN = 60
_CONTROL_CODES = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def write_together(files: Mapping[Path, bytes | None]) -> None:
    """All of them or none, so that no table is newer than its report. None removes a file."""
    before: dict[Path, bytes | None] = {}
    try:
        for path, content in files.items():
            old = when_free(path, Path.read_bytes) if path.is_file() else None
            if content != old:
                _put(path, content)
                before[path] = old
    except BaseException:
        for changed, old in before.items():
            _put(changed, old)
        raise


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        remove(path)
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
    from xlsxwriter import Workbook

    with Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        # Without the format for text, Excel makes a date of oct-1, once it is typed there.
        text, heading = (book.add_format({"num_format": "@", "bold": bold}) for bold in (False, True))
        for name, content in sheets.items():
            sheet, rows = book.add_worksheet(name), enumerate(content)
            if isinstance(content, pd.DataFrame):
                sheet.freeze_panes(1, 0)
                for x, column in enumerate(content):
                    texts = [
                        column,
                        *(value for value in content[column].head(200) if isinstance(value, str)),
                    ]
                    sheet.set_column(x, x, min(max(10, *map(len, texts)) + 2, _WIDEST_COLUMN))
                    sheet.write_string(0, x, _CONTROL_CODES.sub("", column), heading)
                rows = enumerate(content.itertuples(index=False), start=1)
            for y, row in rows:
                for x, value in enumerate(row):
                    if isinstance(value, str):  # never a formula or an error code, whatever it starts with
                        write = sheet.write_string if value else sheet.write_blank
                        write(y, x, _CONTROL_CODES.sub("", value), text)
                    elif isinstance(value, bool):
                        sheet.write_boolean(y, x, value)
                    elif value is not None and math.isfinite(value):
                        sheet.write_number(y, x, value)
    return stream.getvalue()
