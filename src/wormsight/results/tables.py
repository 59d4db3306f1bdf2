"""The tables, put together from each image's stored rows without reading a pixel."""

import csv
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from wormsight.atomic import remove, write_atomically
from wormsight.images.place import Place
from wormsight.measure.acquisition import settings_of
from wormsight.measure.declaration import Setup
from wormsight.results.cells import csv_text, header_text, rows_text, write_csv_text
from wormsight.results.derived import Rows, RowsInfo, common_setup, table_columns, union
from wormsight.results.summary import Summary

FILES = ("worms.csv", "profiles.csv", "images.csv")
_PLACE = ("plate", "well", "site", "channel", "z", "time", "field", "copies", "words", "series")
SPOTS = "spots.csv"  # only where spots are counted
SETUP = ".measures"


class ImageEntry(NamedTuple):
    name: str
    summary: Summary | None
    info: RowsInfo | None  # None if its worms are in no table
    status: str


def write_tables(
    folder: Path,
    images: Sequence[ImageEntry],
    places: Mapping[str, Place],
    rows_of: Callable[[Summary], Rows | None],
) -> None:
    infos = [image.info for image in images if image.info]
    setup = common_setup(infos)

    def lines(table: str, columns: list[str]) -> Iterator[str]:
        yield header_text(columns)
        for image in images:
            if image.summary and image.info and (rows := rows_of(image.summary)):
                yield _widened(rows.text[table], rows.columns[table], columns)

    if has_spots(folder) and not setup.assays.spots:
        remove(folder / SPOTS)
    write_atomically(folder / SETUP, msgspec.json.encode(setup))
    for table, columns in table_columns(setup).items():
        write_csv_text(folder / f"{table}.csv", partial(lines, table, columns))
    write_csv_text(folder / "images.csv", lambda: _images_table(images, infos, places))


def setup_of(folder: Path) -> Setup:
    """Which measures the tables have."""
    return msgspec.json.decode((folder / SETUP).read_bytes(), type=Setup)


def has_spots(folder: Path) -> bool:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return bool(setup_of(folder).assays.spots)
    return False


def _widened(text: str, own: list[str], columns: list[str]) -> str:
    """One image's rows under the columns of all images."""
    if own == columns:
        return text
    rows = csv.DictReader(io.StringIO(text, newline=""), ["image", *own])
    return csv_text([row.get(column, "") for column in ("image", *columns)] for row in rows)


def _images_table(
    images: Sequence[ImageEntry], infos: Sequence[RowsInfo], places: Mapping[str, Place]
) -> list[str]:
    settings = [
        setting
        for setting in settings_of(union(info.acquisition for info in infos))
        if any(setting.key in info.acquisition.get(setting.channel, ()) for info in infos)
    ]
    partners = [f"{channel}_file" for channel in union(info.partners for info in infos)]
    columns = [
        "worms", "included", "pixel_size_um", *(setting.column for setting in settings),
        "reviewed", "edited", "complete", "model", "segmented_channel", "status", *partners,
        "unexplained", *_PLACE,
    ]  # fmt: skip
    lines = [header_text(columns)]
    for name, summary, info, status in images:
        row: dict[str, object] = {"status": status, "reviewed": False, "edited": False, "complete": False}
        row |= vars(places[name]) | {key: ";".join(getattr(places[name], key)) for key in ("copies", "words")}
        if summary:
            row |= {"reviewed": summary.reviewed, "edited": summary.edited, "model": summary.model}
        if summary and info:
            row |= {"worms": summary.worms, "included": summary.included, "pixel_size_um": info.pixel_size}
            row |= {s.column: info.acquisition.get(s.channel, {}).get(s.key) for s in settings}
            row |= {f"{channel}_file": file for channel, file in info.partners.items()}
            row |= {"complete": info.complete, "segmented_channel": info.channels[0]}
            row |= {"channel": info.channels[0], "unexplained": summary.unexplained}
            if summary.unexplained:
                row |= {"worms": None, "complete": False, "status": status or "unexplained matter"}
        lines.append(rows_text(name, columns, [row]))
    return lines
