"""Pairing each image's predicted worms with its true ones."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.exchange.coco import CocoImage, read_coco
from wormsight.geometry.mask import Mask, Shape
from wormsight.images.names import folder_agreement, parts_of
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.worm import Worm


@dataclass(frozen=True)
class Case:
    name: str
    shape: Shape
    truth: tuple[Worm, ...]
    complete: bool
    predicted: tuple[Worm, ...] = ()
    record: Record | None = None  # None if the results lack this image
    ignored: tuple[Mask, ...] = ()  # regions in which nothing counts


Cases = tuple[int, Iterator[Case]]  # how many, and each when it is needed
Note = Callable[[str], None]


def reviewed_cases(folder: ResultsFolder, note: Note) -> Cases:
    """The model's original worms against what a person made of them."""
    segmented = [summary for summary in folder.index().values() if summary.model]
    names = [summary.name for summary in segmented if summary.reviewed]
    if not names:
        raise WormsightError(
            f"{folder.path} has no image that was both segmented and reviewed."
            " Review some in the app, or give a truth file."
        )
    if unreviewed := len(segmented) - len(names):
        note(f"Not reviewed, and so not scored: {unreviewed} of {len(segmented)} images.")

    def case(record: Record) -> Case:
        original = record.worms if record.model_worms is None else record.model_worms
        return Case(
            record.source.name, record.shape, record.worms, record.complete, original, record, record.ignored
        )

    return len(names), (case(folder.read(name)) for name in names)


def truth_cases(folder: ResultsFolder, truth: Path, note: Note) -> Cases:
    """The folder's worms as they are now against a COCO file, or the reviewed images of another folder."""
    labelled = _folder_truth(ResultsFolder.open(truth)) if truth.is_dir() else _coco_truth(truth)
    index, left_out = folder.index(), folder.left_out()
    names = _matched_names(labelled, [name for name in index if name not in left_out])
    if not names:
        raise WormsightError(f"None of the {len(labelled)} labelled images in {truth} is in {folder.path}.")
    if absent := [name for name in labelled if name not in names]:
        note(
            f"Absent from the results, and scored as nothing found: {len(absent)} of {len(labelled)}"
            f" labelled images, such as {absent[0]}."
        )
    if unlabelled := len(index) - len(names):
        note(f"Not in the truth, and so not scored: {unlabelled} of {len(index)} images.")
    if touched := sum(index[name].protected for name in names.values()):
        note(f"Reviewed or edited, so no test of the model alone: {touched} of {len(names)} images.")

    def case(name: str) -> Case:
        true = labelled[name]()
        if name not in names:
            return true
        record = folder.read(names[name])
        if record.shape != true.shape:
            sizes = [f"{width} x {height}" for height, width in (true.shape, record.shape)]
            raise WormsightError(f"{name} is {sizes[0]} pixels in {truth}, but {sizes[1]} in the results.")
        return replace(true, name=record.source.name, predicted=record.worms, record=record)

    return len(labelled), map(case, labelled)


def _matched_names(labelled: Collection[str], names: Collection[str]) -> dict[str, str]:
    """By file name and, where that is not enough, by as many of the folders above it as agree."""
    by_file: dict[str, list[str]] = {}
    for name in names:
        by_file.setdefault(parts_of(name)[-1], []).append(name)
    matched: dict[str, str] = {}
    claims = sorted(
        (-folder_agreement(parts_of(label), parts_of(name)), label, name)
        for label in labelled
        for name in by_file.get(parts_of(label)[-1], ())
    )
    best: dict[tuple[str, str], int] = {}
    for rank, label, name in claims:
        ranks = [best.get(side) for side in (("truth", label), ("results", name))]
        if ranks == [None, None]:
            matched[label] = name
            best["truth", label] = best["results", name] = rank
        elif max(taken for taken in ranks if taken is not None) == rank:
            raise WormsightError(
                f"Several images are called {parts_of(name)[-1]}, and the truth's {label} cannot be"
                " matched with one. Give the same subfolders in both."
            )
    return matched


def _coco_truth(path: Path) -> dict[str, Callable[[], Case]]:
    def case(image: CocoImage) -> Case:
        return Case(
            image.name, image.shape, tuple(image.worms_to_score()), image.complete, ignored=image.ignored()
        )

    images = read_coco(path)
    cases: dict[str, Callable[[], Case]] = {image.name: partial(case, image) for image in images}
    if len(cases) < len(images):
        raise WormsightError(f"{path} lists an image twice.")
    return cases


def _folder_truth(folder: ResultsFolder) -> dict[str, Callable[[], Case]]:
    def case(name: str) -> Case:
        record = folder.read(name)
        return Case(name, record.shape, record.worms, record.complete, ignored=record.ignored)

    return {name: partial(case, name) for name, summary in folder.index().items() if summary.reviewed}
