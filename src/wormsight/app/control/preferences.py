"""The choices that the app remembers in a results folder. No result depends on this file."""

from pathlib import Path
from typing import Self

import msgspec

from wormsight.app.control.display import Adjustment
from wormsight.geometry.taper import ADULT_TAPER
from wormsight.images.options import ReadOptions
from wormsight.results import encoding

_FILE = "app.json"


class Preferences(msgspec.Struct, frozen=True):
    inputs: tuple[Path, ...] = ()
    images: int = 0  # how many were found in them
    options: ReadOptions = ReadOptions()  # as release 0.1.0 kept them, until the manifest has them
    blind: bool = False
    choices: dict[str, str] = {}  # the text of the window's fields
    taper: tuple[float, ...] = ADULT_TAPER
    contrasts: dict[str, Adjustment] = {}  # by channel
    previous_model: str | None = None  # its digest

    @classmethod
    def read(cls, folder: Path) -> Self:
        return encoding.read(folder / _FILE, cls, folder) if (folder / _FILE).is_file() else cls()

    def write(self, folder: Path) -> None:
        encoding.write(folder / _FILE, self, folder)
