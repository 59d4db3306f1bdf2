"""The three tables, put together from each image's stored rows without reading a pixel."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wormsight.atomic import write_atomically
from wormsight.results.cells import csv_text, header_text, rows_text
from wormsight.results.derived import Layout, Rows, table_columns, union
from wormsight.results.summary import Summary

FILES = ("worms.csv", "profiles.csv", "images.csv")


class Image(NamedTuple):
    name: str
    summary: Summary | None
    layout: Layout | None  # None if its worms are in no table
    status: str


def write_tables(folder: Path, images: Sequence[Image], rows_of: Callable[[Summary], Rows | None]) -> None:
    layouts = [image.layout for image in images if image.layout]
    channels = union(layout.channels for layout in layouts)
    calibrated = any(layout.pixel_size is not None for layout in layouts)

    def lines(table: str, columns: list[str]) -> Iterator[bytes]:
        yield header_text(columns).encode()
        for image in images:
            if image.summary and image.layout and (rows := rows_of(image.summary)):
                yield _widened(rows.text[table], rows.columns[table], columns).encode()

    parts = union(layout.parts for layout in layouts)
    for table, columns in table_columns(channels, calibrated, parts).items():
        write_atomically(folder / f"{table}.csv", lines(table, columns))
    write_atomically(folder / "images.csv", _images_table(images, layouts).encode())


def _widened(text: str, own: list[str], columns: list[str]) -> str:
    """One image's rows under the columns of all images."""
    if own == columns:
        return text
    rows = csv.DictReader(io.StringIO(text, newline=""), ["image", *own])
    return csv_text([row.get(column, "") for column in ("image", *columns)] for row in rows)


def _images_table(images: Sequence[Image], layouts: Sequence[Layout]) -> str:
    exposures = [f"{channel}_exposure_ms" for channel in union(layout.exposures for layout in layouts)]
    columns = ["worms", "included", "pixel_size_um", *exposures, "reviewed", "edited", "model", "status"]
    lines = [header_text(columns)]
    for name, summary, layout, status in images:
        row: dict[str, object] = {"status": status, "reviewed": False, "edited": False}
        if summary:
            row |= {"reviewed": summary.reviewed, "edited": summary.edited, "model": summary.model}
        if summary and layout:
            row |= {"worms": summary.worms, "included": summary.included, "pixel_size_um": layout.pixel_size}
            row |= {f"{channel}_exposure_ms": time for channel, time in layout.exposures.items()}
        lines.append(rows_text(name, columns, [row]))
    return "".join(lines)
