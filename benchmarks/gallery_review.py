"""A scripted review that follows only the gallery's order, on other labs' images taken as one experiment.

python benchmarks/gallery_review.py [--model MODEL] [SET...]

What is wrong is decided by ../shared/tools/labs.py. The model must not have learnt from the sets.
"""

import argparse
import math
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA, SHARED

sys.path.insert(0, str(SHARED / "tools"))
from labs import count_image
from score import read

from wormsight.app.control.gallery import Category, Gallery, WormId
from wormsight.app.control.gallery_edits import GalleryEdits
from wormsight.app.control.project import Project
from wormsight.editing.editor import Editor
from wormsight.exchange.rle import encode
from wormsight.results.batch import segment
from wormsight.results.folder import ResultsFolder

SHARE, GOAL = 0.15, 0.9
COLUMNS, PER_PAGE = 5, 25  # in a window of 1366 x 768


def results_of(sets: list[Path], model: Path | None, scratch: Path) -> ResultsFolder:
    """Each set is segmented by itself, as its lab would, and then all go into one folder."""
    whole = ResultsFolder.create(scratch / "all")
    for folder in sets:
        for record in segment(folder / "images", scratch / folder.name, model=model).folder.records():
            whole.save(
                replace(record, source=replace(record.source, name=f"{folder.name}/{record.source.name}"))
            )
    return whole


def judged(folder: ResultsFolder, sets: list[Path]) -> tuple[set[WormId], set[WormId]]:
    """The included worms that are wrong, and the others that would be found worms if they were accepted."""
    truths, wrong, missed = {s.name: read(s / "truth.json") for s in sets}, set(), set()
    for record in folder.records():
        name = record.source.name
        if not (truth := truths[name.partition("/")[0]].get(Path(name).name)):
            continue
        outlines, counts = [], count_image(*truth, [])
        # One at a time, the surest first: of two outlines of one worm, the less sure is the wrong one.
        for worm in sorted(record.worms, key=lambda worm: (not worm.included, -worm.confidence)):
            outline = {"segmentation": {"size": record.shape, "counts": encode(worm.mask, record.shape)}}
            after = count_image(*truth, [*outlines, outline])
            if worm.included and after["wrong"] > counts["wrong"]:
                wrong.add((name, worm.number))
            if not worm.included and after["found"] > counts["found"]:
                missed.add((name, worm.number))
            if worm.included or after["found"] > counts["found"]:
                outlines, counts = [*outlines, outline], after
    return wrong, missed


def review(gallery: Gallery, wrong: set[WormId], looked_at: int) -> int:
    """Exclude the wrong worms among the first, by arrows, Space and X. Returns the keys pressed."""
    selection, keys = gallery.selection, 0
    edits = GalleryEdits(gallery, Editor(gallery.project.folder, selection.items[0][0]))

    def go_to(place: int) -> int:
        pressed = 0
        while gap := place - selection.cursor:
            steps = (1, -1, COLUMNS, -COLUMNS, PER_PAGE)
            selection.move(min(steps, key=lambda step: abs(gap - step)))
            pressed += 1
        return pressed

    for place in [place for place, key in enumerate(selection.items[:looked_at]) if key in wrong]:
        keys += go_to(place) + 1
        edits.toggle()
    return keys + (looked_at - 1) // PER_PAGE - selection.cursor // PER_PAGE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sets", type=Path, nargs="*", default=sorted((DATA / "labs" / "validation").iterdir())
    )
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = results_of(arguments.sets, arguments.model, Path(scratch))
        wrong, missed = judged(folder, arguments.sets)
        gallery = Gallery(Project(folder))
        gallery.take(gallery.read())
        order = list(gallery.selection.items)
        first = math.ceil(SHARE * len(order))
        keys = review(gallery, wrong, first)
        reached = len(order) - gallery.counts[Category.INCLUDED]
        print(f"{len(order)} included worms in {len(gallery.images)} images; {len(wrong)} are wrong.")
        print(f"The first {first} ({SHARE:.0%}) hold {reached} of them ({reached / max(len(wrong), 1):.0%}).")
        print(f"Excluding those takes {keys} keys, on {math.ceil(first / PER_PAGE)} pages of {PER_PAGE}.")
        if places := [place for place, key in enumerate(order, start=1) if key in wrong]:
            needed = places[math.ceil(GOAL * len(places)) - 1]
            print(
                f"{GOAL:.0%} are reached after {needed} worms ({needed / len(order):.0%}). Places: {places}"
            )
        gallery.arrange(Category.MISSED)
        offered = np.array([key in missed for key in gallery.selection.items], bool)
        print(
            f"Likely missed: {offered.sum()} whole worms among {len(offered)} offered,"
            f" {offered[:PER_PAGE].sum()} of them on the first page."
        )
        gallery.project.close()


if __name__ == "__main__":
    main()
