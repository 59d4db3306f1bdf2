"""A results folder's tables, read so that names stay text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import pandas as pd

from wormsight.errors import Option, WormsightError
from wormsight.images.names import file_of
from wormsight.images.place import Place
from wormsight.images.survey.questions import Naming
from wormsight.measure.declaration import Measure
from wormsight.results.cells import cell_text, image_name, text_cell
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.results.tables import setup_of
from wormsight.wording import listed

_TEXT = ("image", "flags", "exclusion", "origin", "note", "model", "segmented_channel", "status")
_PLACE = ("plate", "well", "site", "z", "time", "field", "channel", "copies", "words", "series")
_BOOLEAN = ("head_sure", "reviewed", "edited", "complete")


@dataclass(frozen=True, eq=False)
class Tables:
    worms: pd.DataFrame
    images: pd.DataFrame
    measures: Mapping[str, Measure]
    channels: tuple[str, ...]
    folders: Mapping[str, ResultsFolder] = field(default_factory=dict)  # by what precedes their images' names

    @classmethod
    def of(cls, *folders: ResultsFolder) -> Tables:
        """Of several folders, each image's name starts with its folder's, as in `day 1/A01.tif`."""
        parts = [cls._of_one(folder, prefix) for prefix, folder in prefixes_of(folders).items()]
        if len(parts) == 1:
            return parts[0]
        setups = [setup_of(folder.path) for folder in folders]
        named = [set(setup.channels) for setup in setups if setup.channels]
        if named and not set.intersection(*named):
            names = "; ".join(listed(setup.channels) for setup in setups)
            raise WormsightError(
                f"These folders have no channel's name in common ({names}). Name them alike with ",
                Option("channels"), ".",
            )  # fmt: skip
        regions = {region for folder in folders for region in folder.manifest.assays.regions}
        if len({region.name for region in regions}) < len(regions):
            bounds = listed(sorted(map(str, regions)), 10)
            raise WormsightError(
                f"These folders give one region different bounds ({bounds}). Use one ",
                Option("region"), " for all.",
            )  # fmt: skip
        parts.sort(key=lambda part: -len(part.measures))  # so that `length` is in micrometres if any is
        return cls(
            _stacked([part.worms for part in parts]),
            _stacked([part.images for part in parts]),
            {name: measure for part in parts for name, measure in part.measures.items()}
            | dict(parts[0].measures),
            tuple(dict.fromkeys(channel for part in parts for channel in part.channels)),
            prefixes_of(folders),
        )

    @classmethod
    def _of_one(cls, folder: ResultsFolder, prefix: str) -> Tables:
        measures = folder.measures()  # what cannot be measured gets a `status`, which the report shows
        worms = read_table(folder.path / "worms.csv", ["included"], prefix=prefix, numbers=measures)
        images = read_table(folder.path / "images.csv", prefix=prefix).assign(folder=prefix.rstrip("/"))
        return cls(worms, images, measures, setup_of(folder.path).channels, {prefix: folder})

    @cached_property
    def places(self) -> dict[str, Place]:
        rows = self.images[["image", "plate", "well", "time", "field", "words"]].itertuples(index=False)
        return {
            image: Place(plate, well, time=time, field=field, words=tuple(filter(None, words.split(";"))))
            for image, plate, well, time, field, words in rows
        }

    def naming(self, image: str) -> Naming:
        """What words the survey's questions about an image."""
        options = self.source_of(image)[0].manifest.options if self.folders else None
        files = {file_of(name) for name in (*self.places, *self.other_files)}
        return Naming(self.places, sorted(files), options.pattern if options else None)

    def source_of(self, image: str) -> tuple[ResultsFolder, str]:
        """Its folder, and its name there."""
        prefix = max(filter(image.startswith, self.folders), key=len)
        return self.folders[prefix], image.removeprefix(prefix)

    def record(self, image: str) -> Record:
        folder, name = self.source_of(image)
        return folder.read(name)

    def profiles(self, columns: Collection[str]) -> pd.DataFrame:
        paths = {prefix: folder.path / "profiles.csv" for prefix, folder in self.folders.items()}
        return _stacked([read_table(path, (), columns, prefix) for prefix, path in paths.items()])

    @cached_property
    def other_files(self) -> dict[str, str]:
        """The image to which each file of a further channel belongs."""
        columns = [column for column in self.images if column.endswith("_file")]
        pairs = (zip(self.images[column], self.images["image"], strict=True) for column in columns)
        return {file: image for pair in pairs for file, image in pair if file}


def prefixes_of(folders: Sequence[ResultsFolder]) -> dict[str, ResultsFolder]:
    """The parts of their paths that tell them apart."""
    paths = [folder.path.parts for folder in folders]
    if len(set(paths)) < len(paths):
        raise WormsightError("A results folder is given twice, so its worms would count twice.")
    if len(paths) == 1:
        return {"": folders[0]}

    def shared(lists: Sequence[Sequence[str]]) -> int:
        return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*lists, strict=False))))

    start = min(shared(paths), min(map(len, paths)) - 1)
    end = shared([path[:start:-1] for path in paths])
    return {"/".join(path[start : len(path) - end]) + "/": f for path, f in zip(paths, folders, strict=True)}


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    return table.fillna(dict.fromkeys(table.select_dtypes(exclude=["number", "bool"]), ""))


def read_table(
    path: Path,
    booleans: Collection[str] = (),
    columns: Collection[str] = (),
    prefix: str = "",
    numbers: Collection[str] = (),
) -> pd.DataFrame:
    """All columns, or those named. A blank is NaN among numbers and empty among texts."""
    try:
        files = [column for column in pd.read_csv(path, nrows=0) if column.endswith("_file")]
        types = dict.fromkeys([*_TEXT, *_PLACE, *files], "object") | dict.fromkeys(
            [*_BOOLEAN, *booleans], "bool"
        )
        table = pd.read_csv(
            path,
            dtype=dict.fromkeys(map(text_cell, numbers), "float64") | types,
            usecols=(lambda column: cell_text(column) in columns) if columns else None,
            keep_default_na=False,
            na_values=[""],
        ).rename(columns=cell_text)
    except ValueError as error:
        raise WormsightError(f"{path} has been changed ({error}). Delete it, and it is rebuilt.") from error
    for column in (column for column in table if types.get(column) == "object"):
        codes, distinct = pd.factorize(table[column])
        is_image = column in ("image", "field")
        texts = list(map(image_name if is_image else cell_text, distinct))
        texts = [*(prefix * (is_image or column in files) + text for text in texts), ""]
        table[column] = pd.Series(texts, dtype=object).to_numpy()[codes]
    return table.copy()  # in one piece, or pandas warns of each column that is added to a wide table


def worm_table(folder: ResultsFolder | Path | str) -> pd.DataFrame:
    """A results folder's worms.csv, brought up to date if need be."""
    return Tables.of(ResultsFolder.open(folder)).worms
