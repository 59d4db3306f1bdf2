"""A picture of each step of the app, on the demo's simulated plate. It needs a screen of at least that size:

xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/app_screens.py pictures --size 1366 768
"""

import argparse
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import tifffile
from qtpy.QtGui import QDesktopServices
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from app.user import User

from wormsight.simulate.field import simulate_field


def write_plate(folder: Path) -> dict[str, list]:
    folder.mkdir()
    truth = {}
    for seed, (row, column) in enumerate((row, column) for row in "BCD" for column in (2, 3, 4)):
        field, truth[f"{row}{column:02}_w1.tif"] = simulate_field(
            seed, signal=50 * column, touching=seed % 3 == 0
        )
        for number, pixels in enumerate(field.channels.values(), start=1):
            tifffile.imwrite(folder / f"{row}{column:02}_w{number}.tif", pixels)
    return truth


def tour(user: User, scratch: Path, out: Path, minutes: float) -> None:
    def shoot(name: str) -> None:
        for _ in range(2):  # what is painted may ask for more work
            user.wait()
            QTest.qWait(200)
        user.window.screen().grabWindow(0).copy(user.window.rect()).save(str(out / f"{name}.png"))
        print(name, user.message)

    truth = write_plate(scratch / "plate")
    shoot("welcome")
    user.drop(scratch / "plate")
    user.type("4.5", user.step.confirm.pixel_size)
    user.press("Return")
    user.step.confirm.out.setText("plate results")  # for the picture, without the scratch folder
    shoot("confirm")
    user.step.confirm.out.setText(str(scratch / "plate results"))
    user.press("Return")
    user.wait()
    user.click(user.cell(user.main.images.table, 0, 0))
    shoot("review")
    user.press("Tab")
    shoot("doubt")
    user.press("V", "Right")
    shoot("gallery")
    user.press("X", "C", "T")
    shoot("table")
    user.press("Ctrl+Z", "T", "Tab")
    shoot("missed")
    user.press("V")

    worm = max(user.worms, key=lambda worm: worm.confidence)
    user.press("Esc", "Z")
    user.click(worm.midline[85])
    user.press("Del", "D")
    for point in worm.midline[:78:11]:
        user.click(point)
    shoot("draw")
    user.press("Return", *["Ctrl+Z"] * 9, "L")
    shoot("boundary")
    user.press("Esc", "Return", "Return", "Return")

    user.click("Conditions")
    plate = user.step.plate
    for column, (condition, dose) in enumerate([("DMSO", ""), ("drug", "1 mM"), ("drug", "10 mM")], start=1):
        user.type(condition, user.step.condition)
        user.type(dose, user.step.dose)
        user.drag([user.cell(plate, 1, column), user.cell(plate, 3, column)])
    user.type("", user.step.condition)
    for row in (1, 2, 3):
        user.type(f"day {row}", user.step.replicate)
        user.drag([user.cell(plate, row, 1), user.cell(plate, row, 3)])
    shoot("conditions")
    user.click("See the results")
    shoot("no-control")
    user.choose(user.step.comparison.control, "DMSO")
    user.click(user.dot(user.step.plot, 20))
    shoot("results")
    user.click("Lipids")
    user.click("Count")
    shoot("lipids")
    user.click("Export")
    shoot("export")
    user.click("Score it")
    shoot("scores")
    user.click("Settings")
    shoot("settings")

    user.click("Scribble")
    user.press("Z")
    worms = truth[user.current.editor.name]
    for worm in worms[:3]:
        user.drag(worm.midline[15:85:4])
    user.press("B")
    for line in ([(15, 15), (15, 500), (680, 500)], [(60, 15), (680, 15), (680, 450)]):
        user.drag(line)
    shoot("scribble")
    user.click("Teach")
    shoot("teach")
    if minutes:
        user.type(str(minutes), user.step.minutes)
        user.click("Start teaching")
        shoot("taught")
    user.drop(scratch / "plate")
    shoot("earlier")
    user.app.close()
    shoot("recent")
    (scratch / "plate").rename(scratch / "moved")
    user.drop(scratch / "plate results")
    shoot("moved")
    user.press("F1")
    QTest.qWait(500)
    user.window.screen().grabWindow(0).copy(user.window.rect()).save(str(out / "help.png"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--size", type=int, nargs=2, default=(1366, 768))
    parser.add_argument("--teach", type=float, default=0, metavar="MINUTES")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as scratch, patch.object(QDesktopServices, "openUrl"):
        user = User(arguments.size)
        tour(user, Path(scratch), arguments.out, arguments.teach)
        user.close()


if __name__ == "__main__":
    main()
