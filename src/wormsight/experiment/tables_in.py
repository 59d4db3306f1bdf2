"""A results folder's tables, read so that names stay text."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.results.cells import cell_text, image_name
from wormsight.results.folder import ResultsFolder

_TEXT = ("image", "flags", "exclusion", "origin", "note", "model", "segmented_channel", "status")
_BOOLEAN = ("head_sure", "reviewed", "edited", "complete")
_A_CHANNEL = "_median_corrected"


@dataclass(frozen=True, eq=False)
class Tables:
    worms: pd.DataFrame
    images: pd.DataFrame

    @classmethod
    def of(cls, folder: ResultsFolder) -> "Tables":
        if not folder.tables_are_current():
            folder.write_tables()  # what cannot be measured gets a `status`, which the report shows
        worms = read_table(folder.path / "worms.csv", booleans=["included"])
        return cls(worms.astype({"worm": int}), read_table(folder.path / "images.csv"))

    @cached_property
    def channels(self) -> list[str]:
        return [column.removesuffix(_A_CHANNEL) for column in self.worms if column.endswith(_A_CHANNEL)]

    @cached_property
    def other_files(self) -> dict[str, str]:
        """The image to which each file of a further channel belongs."""
        columns = [column for column in self.images if column.endswith("_file")]
        pairs = (zip(self.images[column], self.images["image"], strict=True) for column in columns)
        return {file: image for pair in pairs for file, image in pair if file}


def read_table(path: Path, booleans: Collection[str] = (), columns: Collection[str] = ()) -> pd.DataFrame:
    """All columns, or those named. A blank is NaN among numbers and empty among texts."""
    try:
        files = [column for column in pd.read_csv(path, nrows=0) if column.endswith("_file")]
        types = dict.fromkeys([*_TEXT, *files], "category") | dict.fromkeys([*_BOOLEAN, *booleans], "bool")
        table = pd.read_csv(
            path,
            dtype=defaultdict(lambda: "float64", types),
            usecols=(lambda column: cell_text(column) in columns) if columns else None,
            keep_default_na=False,
            na_values=[""],
        ).rename(columns=cell_text)
    except ValueError as error:
        raise WormsightError(f"{path} has been changed ({error}). Delete it, and it is rebuilt.") from error
    for column in table.select_dtypes("category"):
        texts = [*map(image_name if column == "image" else cell_text, table[column].cat.categories), ""]
        table[column] = pd.Series(texts, dtype=object).to_numpy()[table[column].cat.codes]
    return table


def worm_table(folder: ResultsFolder | Path | str) -> pd.DataFrame:
    """A results folder's worms.csv, brought up to date if need be."""
    return Tables.of(ResultsFolder.open(folder)).worms
