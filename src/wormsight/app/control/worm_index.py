"""Every worm of an experiment, without pixels. An image is read again only when it has changed."""

from collections.abc import Mapping
from dataclasses import dataclass

from wormsight.errors import WormsightError
from wormsight.measure import catalogue
from wormsight.measure.declaration import Setup
from wormsight.progress import Progress
from wormsight.results.folder import ResultsFolder
from wormsight.results.summary import Summary
from wormsight.worm import Worm

HEAD = "head_confidence"  # no measure, but worth sorting by


@dataclass(frozen=True)
class ImageWorms:
    """One image's worms, by number."""

    summary: Summary
    worms: dict[int, Worm]


@dataclass(frozen=True)
class ImageMeasures:
    """One image's numbers in worms.csv, by worm and column."""

    revision: str
    setup: Setup | None
    values: dict[int, dict[str, float]]


def read_worms(folder: ResultsFolder, known: Mapping[str, ImageWorms]) -> dict[str, ImageWorms]:
    """Of the images whose worms are in the tables."""
    left_out, images = folder.left_out() if folder.manifest.notices else {}, {}
    for name, summary in folder.index().items():
        if name in left_out or summary.damaged:
            continue
        if name in known and known[name].summary.revision == summary.revision:
            images[name] = known[name]
        else:
            summary, worms = folder.read_without_shapes(name)
            images[name] = ImageWorms(summary, {worm.number: worm for worm in worms})
    return images


def read_measures(
    folder: ResultsFolder,
    images: Mapping[str, ImageWorms],
    known: Mapping[str, ImageMeasures],
    progress: Progress,
) -> dict[str, ImageMeasures]:
    measured = {}
    for done, (name, image) in enumerate(images.items()):
        if name in known and known[name].revision == image.summary.revision:
            measured[name] = known[name]
            continue
        progress(done, len(images))
        try:
            rows = folder.measured(name)
        except WormsightError:  # its pictures say that the image cannot be read
            measured[name] = ImageMeasures(image.summary.revision, None, {})
            continue
        columns = [*catalogue.measures_of(rows.setup), HEAD]
        values = {
            int(cells["worm"]): {column: float(text) for column in columns if (text := cells.get(column))}
            for cells in rows.cells("worms")
        }
        measured[name] = ImageMeasures(image.summary.revision, rows.setup, values)
    return measured
