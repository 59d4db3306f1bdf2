"""The three tables, put together from each image's stored rows without reading a pixel."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wormsight.atomic import write_atomically
from wormsight.results.cells import csv_text, header_text, rows_text
from wormsight.results.derived import Heading, Rows, table_columns, union
from wormsight.results.summary import Summary

FILES = ("worms.csv", "profiles.csv", "images.csv")


class Image(NamedTuple):
    name: str
    summary: Summary | None
    heading: Heading | None  # None if its worms are in no table
    status: str


def write_tables(folder: Path, images: Sequence[Image], rows_of: Callable[[Summary], Rows | None]) -> None:
    headings = [image.heading for image in images if image.heading]
    channels = union(heading.channels for heading in headings)
    calibrated = any(heading.pixel_size is not None for heading in headings)

    def lines(table: str, columns: list[str]) -> Iterator[bytes]:
        yield header_text(columns).encode()
        for image in images:
            if image.summary and image.heading and (rows := rows_of(image.summary)):
                yield _widened(rows.text[table], rows.columns[table], columns).encode()

    parts = union(heading.parts for heading in headings)
    for table, columns in table_columns(channels, calibrated, parts).items():
        write_atomically(folder / f"{table}.csv", lines(table, columns))
    write_atomically(folder / "images.csv", _images_table(images, headings).encode())


def _widened(text: str, own: list[str], columns: list[str]) -> str:
    """One image's rows under the columns of all images."""
    if own == columns:
        return text
    rows = csv.DictReader(io.StringIO(text, newline=""), ["image", *own])
    return csv_text([row.get(column, "") for column in ("image", *columns)] for row in rows)


def _images_table(images: Sequence[Image], headings: Sequence[Heading]) -> str:
    exposures = [f"{channel}_exposure_ms" for channel in union(heading.exposures for heading in headings)]
    partners = [f"{channel}_file" for channel in union(heading.partners for heading in headings)]
    columns = [
        "worms", "included", "pixel_size_um", *exposures,
        "reviewed", "edited", "complete", "model", "segmented_channel", "status", *partners,
    ]  # fmt: skip
    lines = [header_text(columns)]
    for name, summary, heading, status in images:
        row: dict[str, object] = {"status": status, "reviewed": False, "edited": False, "complete": False}
        if summary:
            row |= {"reviewed": summary.reviewed, "edited": summary.edited, "model": summary.model}
        if summary and heading:
            row |= {"worms": summary.worms, "included": summary.included, "pixel_size_um": heading.pixel_size}
            row |= {f"{channel}_exposure_ms": time for channel, time in heading.exposures.items()}
            row |= {f"{channel}_file": file for channel, file in heading.partners.items()}
            row |= {"complete": heading.complete, "segmented_channel": heading.channels[0]}
        lines.append(rows_text(name, columns, [row]))
    return "".join(lines)
