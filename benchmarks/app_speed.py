"""The app's response times in the real window, on real rafts, and a list of 5,000 images against one of 50.

xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/app_speed.py

"done" runs from the event until the edit is on disk and the window knows it. "drawn" adds the repaint,
which under Xvfb is rendered in software.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from common import DATA, yardstick
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from app.user import LEFT, PLAIN, User

from wormsight.editing.masks import waist_of
from wormsight.geometry.tube import tube_outline
from wormsight.results.batch import segment
from wormsight.results.folder import ResultsFolder

GOALS = {"boundary across": 0.08, "boundary along": 0.08, "seed stroke": 0.08, "next image": 0.3}
OTHER_EDITS = 0.05


class Stopwatch:
    def __init__(self, user: User) -> None:
        self.user, self.times = user, defaultdict(list)
        self._changes: list[float] = []
        user.hub.changed.connect(lambda: self._changes.append(time.perf_counter()))

    def time(self, name: str, action) -> None:
        self.user.wait()
        before, start, processor = self.user.desk.record, time.perf_counter(), time.process_time()
        self._changes.clear()
        action()
        QApplication.processEvents()
        if self.user.desk.record is not before:
            self.times[name].append(
                (self._changes[0] - start, time.perf_counter() - start, time.process_time() - processor)
            )

    def key(self, name: str, key: str) -> None:
        self.time(name, lambda: self.user.press(key))

    def click(self, name: str, point) -> None:
        self.stroke(name, [point])

    def stroke(self, name: str, points) -> None:
        self.user.wait()
        self.user.drag(points, release=False)
        place = self.user.place(points[-1])
        self.time(name, lambda: QTest.mouseRelease(self.user.handle, LEFT, PLAIN, place))


def edit(watch: Stopwatch) -> None:
    user = watch.user
    original = user.desk.record
    worm = max(user.worms, key=lambda worm: worm.confidence)
    line = worm.midline

    def begin(*keys: str) -> None:
        while user.desk.record.worms is not original.worms:
            watch.key("undo", "Ctrl+Z")
        user.press("Esc")
        user.click(line[50])
        user.press(*keys)

    begin("L")
    watch.stroke("boundary across", waist_of(worm))
    begin("L")
    watch.stroke("boundary along", tube_outline(line, worm.widths)[30:70:5])
    begin()
    watch.key("delete", "Del")
    user.press("S")
    watch.stroke("seed stroke", line[35:65:5])
    begin("Del", "A")
    watch.click("add by one click", line[50])
    begin("Del", "D")
    for point in line[::20]:
        watch.click("midline click", point)
    begin("C")
    watch.key("cut", "C")
    user.press("M")
    watch.key("merge", "M")
    begin("B")
    watch.stroke("brush", line[40:60:5] + worm.width / 2)
    begin("P")
    watch.stroke("drag a point", [line[50], line[50] + 9])
    begin()
    for name, key in {"flip": "F", "exclude": "X", "include": "R", "nudge the width": "+"}.items():
        watch.key(name, key)
    begin()
    watch.key("next image", "Right")


def opening(scratch: Path, model: ResultsFolder, count: int) -> Path:
    record, folder = next(model.records()), ResultsFolder.create(scratch / str(count))
    with folder.writing():
        folder.set_manifest(model.manifest)
        for number in range(count):
            folder.save(replace(record, source=replace(record.source, name=f"{number:05}.tif")))
        folder.index()
    return folder.path


def seconds_to_open(user: User, path: Path) -> float:
    start = time.perf_counter()
    user.bench.open([path])
    user.wait(lambda: user.desk is not None)
    seconds = time.perf_counter() - start
    user.hub.project.folder.write_tables = lambda: []  # these records were never measured
    user.hub.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=5000, help="in the long list; 0 leaves it out")
    parser.add_argument("--rafts", type=int, default=10)
    arguments, unit = parser.parse_args(), yardstick()
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as scratch:
        rafts = segment(
            sorted((DATA / "rafts" / "images").iterdir())[: arguments.rafts], Path(scratch) / "rafts"
        ).folder
        watch = Stopwatch(user := User())
        user.drop(rafts.path)
        for _ in rafts.names():
            edit(watch)
        print(f"yardstick {unit:.3f} s. Medians in yardsticks:\n{'':18}  done   drawn  CPU    goal  n")
        for name, times in watch.times.items():
            figures = "  ".join(
                f"{statistics.median(column) / unit:.3f}" for column in zip(*times, strict=True)
            )
            print(f"{name:18}  {figures}  {GOALS.get(name, OTHER_EDITS):<4}  {len(times)}")
        user.hub.close()
        for count in (50, arguments.images) if arguments.images else ():
            path = opening(Path(scratch), rafts, count)
            seconds = statistics.median(seconds_to_open(user, path) for _ in range(5))
            print(f"opening {count} images, until the first is drawn: {seconds:.3f} s")
        user.close()


if __name__ == "__main__":
    main()
