"""A report whose worms have changed is moved aside, so that nobody takes its numbers for current."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.wording import listed

OUTDATED = "outdated"
LIST_OF_FIGURES = ".written"  # a folder of figures may hold the user's own too


class Report(NamedTuple):
    command: str
    page: str
    figures: str
    tables: tuple[str, ...]

    def basis_path(self, folder: Path) -> Path:
        return folder / f".{self.command}-basis"


ANALYSIS = Report(
    "analyze",
    "report.html",
    "figures",
    (
        "comparisons.csv", "tables.xlsx", "worms-by-condition.csv", "profile-means.csv", "interactions.csv",
        "dose-response.csv", "screen-hits.csv", "screen-plates.csv", "screen-wells.csv",
    ),
)  # fmt: skip
LIPIDS = Report(
    "lipids",
    "lipids.html",
    "lipids-figures",
    ("lipids.csv", "lipids.xlsx", "lipids-worms.csv", "lipids-thresholds.csv"),
)
REPORTS = ANALYSIS, LIPIDS


def note_basis(folder: Path, report: Report, profile_bins: int) -> None:
    """Tie a report that is about to be made to the folder's tables as they are now."""
    write_atomically(report.basis_path(folder), _basis(folder, profile_bins))


def retire_overtaken(folder: Path, profile_bins: int) -> None:
    """The tables' content decides, since a rerun may store the same worms anew."""
    for report in REPORTS:
        is_there = any((folder / name).exists() for name in (report.page, *report.tables))
        with suppress(FileNotFoundError):
            if is_there and report.basis_path(folder).read_bytes() != _basis(folder, profile_bins):
                retire(folder, report)


def retire(folder: Path, report: Report) -> None:
    """Its files take the place of those that were retired before."""
    if (folder / report.page).exists():  # or else this finishes a move that was cut short
        for figure in figure_files(folder / OUTDATED / report.figures):
            figure.unlink(missing_ok=True)
    figures = figure_files(folder / report.figures)
    for path in (folder / report.page, *figures, *(folder / name for name in report.tables)):
        if path.exists():
            _move(path, folder / OUTDATED / path.relative_to(folder))
    with suppress(OSError):  # it stays if it holds other files
        (folder / report.figures).rmdir()


def figure_files(figures: Path) -> list[Path]:
    """Those that a report wrote into this folder, and last their list."""
    with suppress(FileNotFoundError):
        names = (figures / LIST_OF_FIGURES).read_text(encoding="utf-8").split()
        return [figures / Path(name).name for name in (*names, LIST_OF_FIGURES)]
    return []


def standing(folder: Path) -> list[Report]:
    return [report for report in REPORTS if (folder / report.page).exists()]


def retirement_notes(folder: Path, stood: list[Report]) -> list[str]:
    """A sentence on each of the reports that has gone since `standing` gave them."""
    return [
        f"The results have changed, so {report.page} has moved into {listed([OUTDATED])} with its tables and"
        f" figures. `{report.command}` makes it again."
        for report in stood
        if report not in standing(folder)
    ]


def _basis(folder: Path, profile_bins: int) -> bytes:
    """The profiles, a far larger table, follow from the worms and the number of bins."""
    parts = [str(profile_bins)]
    for name in ("worms.csv", "images.csv"):
        with (folder / name).open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return " ".join(parts).encode()


def _move(path: Path, place: Path) -> None:
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        path.replace(place)
    except PermissionError as error:
        raise WormsightError(
            f"{path} is out of date, but cannot be moved to {place}. If either is open in another program,"
            " close it and try again: no result is lost."
        ) from error
