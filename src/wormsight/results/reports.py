"""A report whose worms have changed is moved aside, so that nobody takes its numbers for current."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wormsight.errors import WormsightError
from wormsight.results.provenance import Provenance, digest_of, fingerprint
from wormsight.wording import listed

OUTDATED = "outdated"
LAYOUT_FILE = "painted-layout.csv"  # the app's
LIST_OF_FIGURES = ".written"  # a folder of figures may hold the user's own too


class Report(NamedTuple):
    command: str
    page: str
    figures: str
    tables: tuple[str, ...]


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


def report_inputs(folder: Path, profile_bins: int) -> str:
    """The tables' content decides, since a rerun may store the same worms anew.

    The profiles, a far larger table, follow from the worms and the number of bins.
    """
    paths = [folder / name for name in ("worms.csv", "images.csv", LAYOUT_FILE)]
    return fingerprint(profile_bins, *(path.is_file() and digest_of(path) for path in paths))


def move_outdated(folder: Path, profile_bins: int) -> None:
    for report in REPORTS:
        is_there = any((folder / name).exists() for name in (report.page, *report.tables))
        made_from = Provenance(folder).inputs_of(folder / report.page)
        if is_there and made_from and made_from != report_inputs(folder, profile_bins):
            _move_aside(folder, report)


def _move_aside(folder: Path, report: Report) -> None:
    """Its files take the place of those that were moved before."""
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


def existing_reports(folder: Path) -> set[Report]:
    return {report for report in REPORTS if (folder / report.page).exists()}


def outdated_notes(folder: Path, before: set[Report]) -> list[str]:
    """A sentence on each of the reports that has gone since `existing_reports` gave them."""
    return [
        f"The results have changed, so {report.page} has moved into {listed([OUTDATED])} with its tables and"
        f" figures. `{report.command}` makes it again."
        for report in sorted(before - existing_reports(folder))
    ]


def _move(path: Path, destination: Path) -> None:
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        path.replace(destination)
    except PermissionError as error:
        raise WormsightError(
            f"{path} is out of date, but cannot be moved to {destination}. If either is open in another"
            " program, close it and try again: no result is lost."
        ) from error
