"""The file that makes a folder a results folder: its format, and what its last batch run used and found."""

from pathlib import Path

import msgspec

from wormsight.errors import WormsightError
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.options import ReadOptions
from wormsight.measure.assays import Assays
from wormsight.measure.profile import DEFAULT_BINS
from wormsight.results import encoding
from wormsight.segment.settings import SegmentSettings

FORMAT_VERSION = 1


class Notice(msgspec.Struct, frozen=True):
    """Something amiss with one revision of a record, shown in images.csv."""

    text: str
    in_tables: bool = False


class _Version(msgspec.Struct):
    format_version: int


class Manifest(_Version):
    software: str | None = None  # the version of wormsight
    model: str | None = None  # its digest
    options: ReadOptions | None = None  # release 0.1.0 kept none
    settings: SegmentSettings = SegmentSettings()
    profile_bins: int = DEFAULT_BINS
    assays: Assays = Assays()
    waiting: dict[str, str] = {}  # the status of each image that it was given and has no record of
    notices: dict[str, Notice] = {}  # by revision, so that saving a record ends its notice

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        if not (folder / RESULTS_MARKER).is_file():
            cause = (
                "not a results folder; `segment` or `import` makes one"
                if folder.exists()
                else "no such folder"
            )
            raise WormsightError(f"{folder}: {cause}.")
        if encoding.read(folder / RESULTS_MARKER, _Version, folder).format_version > FORMAT_VERSION:
            raise WormsightError(f"{folder}: these results need a newer version of wormsight.")
        return encoding.read(folder / RESULTS_MARKER, cls, folder)

    def write(self, folder: Path) -> None:
        encoding.write(folder / RESULTS_MARKER, self, folder)
