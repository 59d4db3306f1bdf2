"""Every worm of an experiment, without pixels. An image is read again only when it has changed."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from wormsight.errors import WormsightError
from wormsight.progress import Progress
from wormsight.results.folder import ResultsFolder
from wormsight.results.skimming import skim
from wormsight.results.summary import Summary
from wormsight.worm import Worm

_NO_MEASURES = {"image", "worm", "flags", "included", "exclusion", "origin", "note", "confidence"}


@dataclass(frozen=True)
class Sheet:
    """One image's worms, by number."""

    summary: Summary
    worms: dict[int, Worm]


@dataclass(frozen=True)
class Measured:
    """One image's numbers in worms.csv, by worm and column."""

    revision: str
    values: dict[int, dict[str, float]]


def sheets_of(folder: ResultsFolder, known: Mapping[str, Sheet]) -> dict[str, Sheet]:
    """Of the images whose worms are in the tables."""
    left_out, sheets = folder.left_out() if folder.manifest.notices else {}, {}
    for name, summary in folder.index().items():
        if name in known and known[name].summary.revision == summary.revision:
            sheets[name] = known[name]
        elif name not in left_out:
            summary, worms = skim(folder, name)
            sheets[name] = Sheet(summary, {worm.number: worm for worm in worms})
    return {name: sheet for name, sheet in sheets.items() if name not in left_out} if left_out else sheets


def measures_of(
    folder: ResultsFolder, sheets: Mapping[str, Sheet], known: Mapping[str, Measured], progress: Progress
) -> dict[str, Measured]:
    measured = {}
    for done, (name, sheet) in enumerate(sheets.items()):
        if name in known and known[name].revision == sheet.summary.revision:
            measured[name] = known[name]
            continue
        progress(done, len(sheets))
        measured[name] = Measured(sheet.summary.revision, {})
        with suppress(WormsightError):  # its pictures say that the image cannot be read
            measured[name].values.update({int(row["worm"]): _numbers(row) for row in folder.worm_rows(name)})
    return measured


def _numbers(row: dict[str, str]) -> dict[str, float]:
    numbers = {}
    for column, text in row.items():
        if column not in _NO_MEASURES and not column.endswith(("_x_px", "_y_px")):
            try:
                numbers[column] = float(text or math.nan)
            except ValueError:
                continue
    return numbers
