"""Rows as CSV text that a spreadsheet shows as it is and never runs as a formula."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from wormsight.atomic import write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def image_cell(name: str) -> str:
    """`./` disarms a formula and leaves the same path."""
    return f"./{name}" if name.startswith(_FORMULA_STARTS) else name


def image_name(cell: str) -> str:
    """The name in the results folder, from a table's `image` cell."""
    return cell.removeprefix("./")


def text_cell(text: str) -> str:
    return f"'{text}" if text.lstrip("'").startswith(_FORMULA_STARTS) else text


def cell_text(cell: str) -> str:
    """The text as it was typed, from a table's cell or heading."""
    return cell.removeprefix("'") if cell.lstrip("'").startswith(_FORMULA_STARTS) else cell


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def encoded[T](texts: Callable[[], Iterable[str]], take: Callable[[Iterable[bytes]], T]) -> T:
    """Excel reads UTF-8 only after a byte-order mark. Other programs may trip over one, so ASCII has none."""
    try:
        return take(text.encode("ascii") for text in texts())
    except UnicodeEncodeError:
        return take(chain([codecs.BOM_UTF8], (text.encode() for text in texts())))


def write_csv_text(path: Path, texts: Callable[[], Iterable[str]]) -> None:
    encoded(texts, lambda pieces: write_atomically(path, pieces))


def header_text(columns: Sequence[str], first: str = "image") -> str:
    return csv_text([map(text_cell, [first, *columns])])


def rows_text(name: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """The rows of one image, each led by its `image` cell."""
    image = image_cell(name)
    # Most cells are floats, which the writer takes as they are.
    return csv_text(
        [image, *[cell if type(cell) is float else _cell(cell) for cell in map(row.get, columns)]]
        for row in rows
    )


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    return text_cell(value) if isinstance(value, str) else value
