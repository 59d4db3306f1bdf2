"""The gallery and the later steps in the real window, on 20,000 worms: copies of real rafts' results.

xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/gallery_speed.py
"""

import argparse
import json
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from app_speed import Stopwatch
from common import DATA, yardstick
from msgspec import structs
from qtpy.QtWidgets import QApplication

from wormsight.app.view.contrast_bar import ContrastBar
from wormsight.images.place import Place

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from app.user import User

from wormsight.results.batch import segment
from wormsight.results.derived import derive
from wormsight.results.folder import ResultsFolder

OPENING = 2  # the goal, in yardsticks


def experiment(scratch: Path, worms: int) -> Path:
    """The confidences are shuffled, so that each picture on a page comes from another image."""
    found = segment(sorted((DATA / "rafts" / "images").iterdir())[:3], scratch / "rafts").folder
    bins, probability = found.manifest.profile_bins, random.Random(0)
    rafts = cycle([(r, replace(derive(r, r.read_field(), bins), overlay=b"")) for r in found.records()])
    folder = ResultsFolder.create(scratch / str(worms))
    with folder.writing():
        folder.set_manifest(found.manifest)
        while worms > 0:
            record, derived = next(rafts)
            own = tuple(replace(worm, confidence=probability.betavariate(8, 1)) for worm in record.worms)
            old, name = record.source.name, f"group {worms % 5}/{worms:06}.tif"
            source = replace(record.source, name=name, place=Place(field=name))
            text = {table: lines.replace(old, name) for table, lines in derived.rows.text.items()}
            derived = replace(derived, rows=structs.replace(derived.rows, text=text))
            folder.commit(replace(record, source=source, worms=own), derived, "", None)
            worms -= sum(worm.included for worm in own)
        folder.write_tables()
    return folder.path


def measured(path: Path) -> list[dict]:
    user, rows = User((1920, 1080)), []

    def timed(name: str, action: Callable[[], object], goal: float | None = None, times: int = 1) -> None:
        costs = []
        for _ in range(times):
            start, processor = time.perf_counter(), time.process_time()
            action()
            QApplication.processEvents()
            costs.append((time.perf_counter() - start, time.process_time() - processor))
        seconds, cpu = map(statistics.median, zip(*costs, strict=True))
        rows.append({"name": name, "seconds": seconds, "cpu": cpu, "goal": goal})

    def until_pictured() -> None:
        keys, page = user.step.gallery.selection.items, user.step.page
        user.wait(lambda: all(page.pictures.of(keys[place]) for place in page.grid.in_view()))

    def scroll(pixels: int) -> None:
        bar = user.step.page.grid.verticalScrollBar()
        bar.setValue(bar.value() + pixels)

    def settled(action: Callable[..., object], *arguments: object) -> Callable[[], object]:
        return lambda: (action(*arguments), user.wait())

    def brighten(bar: ContrastBar) -> None:
        bar.sliders["gamma"].setValue(bar.sliders["gamma"].value() + 1)

    timed("open the results", lambda: user.drop(path))
    timed("image: a step of contrast", lambda: brighten(user.main.contrast), times=10)
    timed(
        "gallery: open",
        lambda: (user.press("V"), user.wait(lambda: user.step.gallery.selection.items)),
        OPENING,
    )
    timed("gallery: then a page of pictures", until_pictured)
    timed("gallery: then the next pages, and all measures", user.wait)
    timed("gallery: a step of scrolling", lambda: scroll(40), times=30)
    timed("gallery: the same, far ahead of the pictures", lambda: scroll(9000), times=30)
    user.wait()
    user.press("Home")
    user.wait()
    watch = Stopwatch(user, lambda: user.current.editor.saved)
    for name, key in [("exclude or restore", "X")] * 10 + [("undo", "Ctrl+Z")] * 10:
        watch.key(f"gallery: {name}", key)
    rows += watch.rows()
    user.wait()
    page = user.step.page
    timed("gallery: a step of contrast", lambda: brighten(page.contrast), times=10)
    timed(
        "gallery: sort by length",
        lambda: (page.order.setCurrentText("Length (px)"), page.order.activated.emit(0)),
    )
    timed("gallery: show the table", lambda: user.press("T"))
    timed("gallery: the table's next row", lambda: user.press("Down"), times=10)
    user.press("T")
    for _ in range(12):  # more pictures than are kept
        user.press("Space")
        until_pictured()
    rows[0]["megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (
        20 if sys.platform == "darwin" else 10
    )
    timed("conditions: open", settled(user.click, "Conditions"))
    timed("results: open", settled(user.click, "Results"))
    step = user.step
    user.choose(step.comparison.unit, "Each image")
    timed("results: the first plot", lambda: user.choose(step.comparison.control, "group 0"))
    timed("results: another measure", lambda: user.choose(step.measure, "Greatest width"))
    timed("results: a dot's worm", lambda: user.click(user.dot(step.plot, 0)))
    timed("results: the gate", settled(user.click, "Gate"))
    timed("scribble: open", settled(user.click, "Scribble"))
    user.drag(user.worms[0].midline[20:80:5])
    user.press("B")
    timed("scribble: the first preview", settled(user.drag, [(20, 20), (900, 60)]))
    timed("scribble: a further stroke", settled(user.drag, [(20, 900), (900, 950)]))
    user.close()
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worms", type=int, default=20_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the experiment is kept for the next run")
    parser.add_argument("--json", action="store_true", help="print seconds, for speed.py")
    arguments = parser.parse_args()
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as scratch:
        place = arguments.keep or Path(scratch)
        made = place / str(arguments.worms)
        rows = measured(made if made.exists() else experiment(place, arguments.worms))
    if arguments.json:
        print(json.dumps(rows))
        return
    print(f"yardstick {(unit := yardstick()):.3f} s; peak memory {rows[0]['megabytes']:.0f} MB")
    print(f"{'':48} {'ms':>6} {'CPU ms':>6} yardsticks goal")
    for row in rows:
        seconds, goal = row["seconds"], row["goal"] or ""
        cpu = f"{1000 * row['cpu']:.0f}" if "cpu" in row else ""
        print(f"{row['name']:48} {1000 * seconds:6.0f} {cpu:>6} {seconds / unit:10.3f} {goal}")


if __name__ == "__main__":
    main()
