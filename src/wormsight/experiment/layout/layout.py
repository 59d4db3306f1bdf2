"""A layout in memory, and saving it as a file."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.headings import FACTOR
from wormsight.experiment.tables_out import as_csv, as_workbook

COLUMNS = ("image", "plate", "well", "condition", "dose", "replicate")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class Entry:
    """The condition of one image or, if `image` is empty, of every image of one well."""

    condition: str
    image: str = ""
    well: str = ""  # A01
    plate: str = ""
    replicate: str = ""
    dose: Dose = Dose()
    levels: tuple[str, ...] = ()  # of the layout's factors, if it has several
    excluded: bool = False


@dataclass(frozen=True)
class Layout:
    entries: tuple[Entry, ...]
    dose_unit: str = ""  # of doses that are bare numbers
    factors: tuple[str, ...] = field(default=("condition",), compare=False)  # what makes up a condition
    ignored: tuple[str, ...] = field(default=(), compare=False)  # columns that vary within a group
    only_time: tuple[str, ...] = field(default=(), compare=False)  # a time column's heading and its one value

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(entry.condition for entry in self.entries if entry.condition))

    def save(self, path: Path) -> None:
        """As a list, in CSV or Excel by the suffix. `read_layout` gives the same layout back."""
        table = pd.DataFrame(
            [[str(getattr(entry, column)) for column in COLUMNS] for entry in self.entries], columns=COLUMNS
        )
        unused = [column for column in ("image", "plate", "well") if len(table) and not table[column].any()]
        table = table.drop(columns=unused)
        if len(self.factors) > 1 and all(entry.levels for entry in self.entries if entry.condition):
            for index, name in enumerate(self.factors):
                table[FACTOR + name] = ["".join(entry.levels[index : index + 1]) for entry in self.entries]
        if any(entry.excluded for entry in self.entries):
            table["exclude"] = ["x" * entry.excluded for entry in self.entries]
        if self.dose_unit:
            table = table.rename(columns={"dose": f"dose ({self.dose_unit})"})
        if path.suffix.lower() == ".xlsx":
            write_atomically(path, as_workbook({"layout": table}))
        elif path.suffix.lower() == ".csv":
            write_atomically(path, as_csv(table))
        else:
            raise WormsightError(f"{path}: a layout is saved as .csv or .xlsx.")


def tidy(text: str) -> str:
    """Without the differences that nobody can see: stray and odd spaces, and how accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
