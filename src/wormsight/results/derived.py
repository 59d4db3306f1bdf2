"""What follows from a record and its pixels: its rows of the tables, and its overlay."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from wormsight.images.field import Field
from wormsight.measure.assays import Assays
from wormsight.measure.declaration import Setup
from wormsight.measure.field import measure_field, profile_columns, worm_columns
from wormsight.measure.spots import spot_columns
from wormsight.results.cells import rows_text
from wormsight.results.overlay import SpotMarks, overlay_jpeg
from wormsight.results.record import Record


class RowsInfo(msgspec.Struct, kw_only=True):
    """The part of an image's stored rows that is quick to decode."""

    revision: str = ""  # of the record that was measured
    channels: tuple[str, ...]
    pixel_size: float | None
    acquisition: dict[str, dict[str, float]] = {}
    exposures: dict[str, float] = {}  # where release 0.1.0 kept them
    parts: tuple[str, ...]
    profile_bins: int
    assays: Assays = Assays()
    blanks: dict[str, int] = {}  # how many included worms lack a value, by cause
    complete: bool
    partners: dict[str, str]  # by channel, the names of the files other than the segmented one

    def __post_init__(self) -> None:
        self.acquisition = self.acquisition or {c: {"exposure_ms": ms} for c, ms in self.exposures.items()}

    @property
    def setup(self) -> Setup:
        return Setup(self.channels, self.pixel_size is not None, self.parts, self.assays)


class Rows(RowsInfo, kw_only=True):
    columns: dict[str, list[str]]  # by table
    text: dict[str, str]  # CSV by table, so that a table of 100,000 worms is mostly copied together

    def cells(self, table: str) -> list[dict[str, str]]:
        lines = io.StringIO(self.text.get(table, ""), newline="")
        return list(csv.DictReader(lines, ["image", *self.columns.get(table, ())]))


@dataclass(frozen=True)
class Derived:
    rows: Rows
    overlay: bytes


def derive(record: Record, field: Field, profile_bins: int, assays: Assays = Assays()) -> Derived:
    measured = measure_field(field, record.worms, profile_bins, record.complete, record.ignored, assays)
    tables = {"worms": measured.worms, "profiles": measured.profiles, "spots": measured.spots}
    columns = table_columns(measured.setup)
    rows = Rows(
        channels=tuple(field.channels),
        pixel_size=field.pixel_size and float(field.pixel_size),
        acquisition=field.acquisition,
        parts=measured.setup.parts,
        profile_bins=profile_bins,
        assays=assays,
        blanks=dict(measured.blanks),
        complete=record.countable,
        partners=record.source.partner_names(),
        columns=columns,
        text={table: rows_text(record.source.name, columns[table], tables[table]) for table in columns},
    )
    marks = [SpotMarks(field.channels[name], spot_circles(measured.spots, name)) for name in assays.spots]
    return Derived(rows, overlay_jpeg(field.image, record.worms, marks))


def spot_circles(rows: Iterable[Mapping[str, Any]], channel: str) -> np.ndarray:
    """Rows of x, y and radius, from rows of spots.csv."""
    cells = [(row["x_px"], row["y_px"], row["area_px"]) for row in rows if row["channel"] == channel]
    x, y, area = np.array(cells, float).reshape(-1, 3).T
    return np.column_stack([x, y, np.sqrt(area / np.pi)])


def table_columns(setup: Setup) -> dict[str, list[str]]:
    columns = {"worms": worm_columns(setup), "profiles": profile_columns(setup)}
    return columns | ({"spots": spot_columns(setup)} if setup.assays.spots else {})


def common_setup(infos: Sequence[RowsInfo]) -> Setup:
    """With the measures of all these images."""
    return Setup(
        union(info.channels for info in infos),
        any(info.pixel_size is not None for info in infos),
        union(info.parts for info in infos),
        infos[0].assays if infos else Assays(),
    )


def union(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """In the order first seen."""
    return tuple(dict.fromkeys(name for names in lists for name in names))
