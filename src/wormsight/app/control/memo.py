"""The choices that the app remembers in a results folder. No result depends on this file."""

from pathlib import Path

import msgspec

from wormsight.atomic import write_atomically
from wormsight.geometry.taper import ADULT_TAPER
from wormsight.images.options import ReadOptions
from wormsight.results import encoding

_FILE = "app.json"


class Memo(msgspec.Struct, frozen=True):
    inputs: tuple[str, ...] = ()  # absolute paths
    options: ReadOptions = ReadOptions()
    blind: bool = False
    control: str = ""  # a group's label
    taper: tuple[float, ...] = ADULT_TAPER
    previous_model: str | None = None  # its digest

    @classmethod
    def read(cls, folder: Path) -> "Memo":
        return encoding.read(folder / _FILE, cls, folder) if (folder / _FILE).is_file() else cls()

    def write(self, folder: Path) -> None:
        write_atomically(folder / _FILE, msgspec.json.format(msgspec.json.encode(self)))
