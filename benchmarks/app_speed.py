"""The app's response times in the real window, on real rafts, and a list of 5,000 images against one of 50.

xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/app_speed.py

"done" runs from the event until the edit is on disk and the window knows it. "drawn" adds the repaint,
which under Xvfb is rendered in software.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from common import DATA, yardstick
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from app.user import LEFT, PLAIN, User

from wormsight.editing.masks import waist_of
from wormsight.geometry.tube import tube_outline
from wormsight.results.folder import ResultsFolder

GOALS = {"boundary across": 0.08, "boundary along": 0.08, "seed stroke": 0.08, "next image": 0.3}
OTHER_EDITS = 0.05


class Stopwatch:
    def __init__(self, user: User, state: Callable[[], object]) -> None:
        """An action is timed only if it changes `state`."""
        self.user, self.times, self._state = user, defaultdict(list), state
        self._changes: list[float] = []
        user.app.changed.connect(lambda: self._changes.append(time.perf_counter()))

    def time(self, name: str, action) -> None:
        self.user.wait()
        before, start, processor = self._state(), time.perf_counter(), time.process_time()
        self._changes.clear()
        action()
        QApplication.processEvents()
        if self._state() is not before:
            self.times[name].append(
                (self._changes[0] - start, time.perf_counter() - start, time.process_time() - processor)
            )

    def rows(self) -> list[dict]:
        rows = []
        for name, times in self.times.items():
            done, drawn, processor = map(statistics.median, zip(*times, strict=True))
            goal = GOALS.get(name, OTHER_EDITS)
            rows.append({"name": f"{name}, done", "seconds": done, "goal": goal})
            rows.append({"name": f"{name}, drawn", "seconds": drawn, "goal": goal, "cpu": processor})
        return rows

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
    original = user.current.record
    worm = max(user.worms, key=lambda worm: worm.confidence)
    line = worm.midline

    def begin(*keys: str) -> None:
        while user.current.record.worms is not original.worms:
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
    user.main.open([path])
    user.wait(lambda: user.current is not None)
    seconds = time.perf_counter() - start
    user.app.project.folder.write_tables = lambda: []  # these records were never measured
    user.app.close()
    return seconds


def seconds_to_start() -> float:
    """A whole process, until its window is drawn."""
    code = (
        "from wormsight.app.window import *; a = QApplication([]); w = Window(); w.show(); a.processEvents()"
    )
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", f"{code}; w.close()"], check=True)
    return time.perf_counter() - start


def measured(scratch: Path, rafts: int, images: int) -> list[dict]:
    rows = [{"name": "start the window", "seconds": seconds_to_start(), "goal": None}]
    (scratch / "rafts").mkdir()
    for path in sorted((DATA / "rafts" / "images").iterdir())[:rafts]:
        (scratch / "rafts" / path.name).symlink_to(path)
    watch = Stopwatch(user := User(), lambda: user.current.record)
    user.drop(scratch / "rafts")
    start = time.perf_counter()
    user.press("Return")
    user.wait()
    rows.append({"name": "segment, a raft", "seconds": (time.perf_counter() - start) / rafts, "goal": None})
    folder = user.app.project.folder
    for _ in folder.names():
        edit(watch)
    rows += watch.rows()
    user.app.close()
    for count in (50, images) if images else ():
        path = opening(scratch, folder, count)
        seconds = statistics.median(seconds_to_open(user, path) for _ in range(5))
        rows.append({"name": f"open {count:,} images", "seconds": seconds, "goal": None})
    user.close()
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=5000, help="in the long list; 0 leaves it out")
    parser.add_argument("--rafts", type=int, default=10)
    parser.add_argument("--json", action="store_true", help="print medians in seconds, for speed.py")
    arguments = parser.parse_args()
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as scratch:
        rows = measured(Path(scratch), arguments.rafts, arguments.images)
    if arguments.json:
        print(json.dumps(rows))
        return
    print(f"yardstick {(unit := yardstick()):.3f} s. Medians in yardsticks, and their goals:")
    for row in rows:
        print(f"{row['name']:26}  {row['seconds'] / unit:.3f}  {row['goal'] or ''}")


if __name__ == "__main__":
    main()
