"""What follows from a record and its pixels: its rows of the tables, and its overlay."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from wormsight.images.field import Field
from wormsight.measure.field import measure_field, profile_columns, worm_columns
from wormsight.results.cells import rows_text
from wormsight.results.overlay import overlay_jpeg
from wormsight.results.record import Record


class Heading(msgspec.Struct, kw_only=True):
    """The part of an image's stored rows that is quick to decode."""

    revision: str = ""  # of the record that was measured
    channels: tuple[str, ...]
    pixel_size: float | None
    exposures: dict[str, float]
    parts: tuple[str, ...]
    profile_bins: int
    complete: bool
    partners: dict[str, str]  # by channel, the names of the files other than the segmented one


class Rows(Heading, kw_only=True):
    columns: dict[str, list[str]]  # by table
    text: dict[str, str]  # CSV by table, so that a table of 100,000 worms is mostly copied together


@dataclass(frozen=True)
class Derived:
    rows: Rows
    overlay: bytes


def derive(record: Record, field: Field, profile_bins: int) -> Derived:
    measured = measure_field(field, record.worms, profile_bins, record.complete, record.ignored)
    tables = {"worms": measured.worms, "profiles": measured.profiles}
    parts = union(worm.parts for worm in record.real_worms)
    columns = table_columns(tuple(field.channels), field.pixel_size is not None, parts)
    rows = Rows(
        channels=tuple(field.channels),
        pixel_size=field.pixel_size and float(field.pixel_size),
        exposures={channel: float(time) for channel, time in field.exposures.items()},
        parts=parts,
        profile_bins=profile_bins,
        complete=record.countable,
        partners=record.source.partner_names(),
        columns=columns,
        text={table: rows_text(record.source.name, columns[table], tables[table]) for table in tables},
    )
    return Derived(rows, overlay_jpeg(field.image, record.worms))


def table_columns(
    channels: tuple[str, ...], calibrated: bool, parts: tuple[str, ...]
) -> dict[str, list[str]]:
    return {
        "worms": worm_columns(channels, calibrated, parts),
        "profiles": profile_columns(channels, calibrated),
    }


def union(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """In the order first seen."""
    return tuple(dict.fromkeys(name for names in lists for name in names))
