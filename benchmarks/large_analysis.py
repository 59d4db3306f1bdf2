"""The cost of measuring, and of analysing 100,000 worms and opening their report."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from common import yardstick
from speed import measured

WELLS, WORMS_A_WELL = 384, 44
BROWSER_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,2000"
)


def build(root: Path, worms: int) -> None:
    """384-well plates of two-channel images, measured for real. Each plate is a replicate."""
    import numpy as np
    import tifffile

    from wormsight.experiment.layout.wells import well_name
    from wormsight.images.discover import find_fields
    from wormsight.images.options import ReadOptions
    from wormsight.images.read import read_field
    from wormsight.results.folder import ResultsFolder
    from wormsight.results.record import Record
    from wormsight.worm import Worm

    rng, shape = np.random.default_rng(0), (230, 300)

    def drawn(number: int) -> Worm:
        corner = np.array([10 + 70 * (number % 4), 14 + 20 * (number // 4)])
        clicks = corner + np.array([(0, 0), (28, rng.normal(0, 2)), (rng.normal(56, 3), 0)])
        return replace(
            Worm.from_clicks(clicks, rng.normal(5, 0.3), shape), number=number + 1, head_confidence=1
        )

    stock = [[drawn(number) for _ in range(50)] for number in range(WORMS_A_WELL)]
    outlines = {}
    for index in range(-(-worms // WORMS_A_WELL)):
        plate, well = divmod(index, WELLS)
        name = f"plate{plate + 1}/{well_name(*divmod(well, 24))}.tif"
        outlines[name] = tuple(choices[rng.integers(50)] for choices in stock)
        planes = rng.normal([[[900]], [[100]]], 4, (2, *shape))
        for worm in outlines[name]:
            planes[0][worm.mask.box] -= 400 * worm.mask.pixels
            planes[1][worm.mask.box] += (
                rng.lognormal(5 + 0.1 * plate + 0.04 * (well % 24), 0.2) * worm.mask.pixels
            )
        (root / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(
            root / "images" / name, planes.astype(np.uint16), imagej=True, metadata={"axes": "CYX"}
        )
    folder = ResultsFolder.create(root / "results")
    with folder.writing():
        for source in find_fields([root / "images"], ReadOptions("bright=1,gfp=2", 16.0)).sources:
            folder.save(Record(source, shape, outlines[source.name], reviewed=True), read_field(source))
        folder.write_tables()


def write_layout(path: Path, plates: int, groups: int) -> None:
    rows = [
        f"{plate},{chr(65 + well // 24)}{well % 24 + 1},clone {well % groups},{plate}"
        for plate in range(1, plates + 1)
        for well in range(WELLS)
    ]
    path.write_text("\n".join(["plate,well,condition,replicate", *rows]))


def seconds_to_show(page: Path) -> float:
    """From the browser's start to a screenshot."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            "chromium",
            *BROWSER_FLAGS.split(),
            f"--user-data-dir={scratch}",
            f"--screenshot={scratch}/a.png",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        start = time.perf_counter()
        subprocess.run([*command, page.resolve().as_uri()], check=True, capture_output=True)
        return time.perf_counter() - start


def measuring() -> None:
    import numpy as np

    from wormsight.images.field import Field
    from wormsight.measure.field import measure_field
    from wormsight.worm import Worm

    raft = [[(200 + 50 * n, 150), (380 + 50 * n, 450), (500 + 50 * n, 850)] for n in range(12)]
    corners = [(10 + 220 * (n % 45), 10 + 220 * (n // 45)) for n in range(2000)]
    scattered = [[(x, y), (x + 100, y + 70), (x + 170, y + 170)] for x, y in corners]
    for shape, midlines, width, repeats in (
        ((1040, 1392), raft, 48, 20),
        ((10_000, 10_000), scattered, 18, 1),
    ):
        field = Field({"gfp": np.random.default_rng(0).integers(90, 110, shape, np.uint16)})
        worms = [Worm.from_clicks(clicks, width, shape) for clicks in midlines]
        start = time.process_time()
        for _ in range(repeats):
            measure_field(field, worms)
        spent = 1000 * (time.process_time() - start) / repeats
        print(f"Measuring {len(worms)} worms in {shape[1]} x {shape[0]}: {spent:.1f} ms of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worms", type=int, default=100_000)
    parser.add_argument("--groups", type=int, nargs="+", default=[8, 384])
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to leave the results, and to find them again"
    )
    arguments = parser.parse_args()
    print(f"A yardstick is {yardstick():.2f} s", flush=True)
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as elsewhere:
        root = arguments.keep or Path(scratch)
        elsewhere.submit(measuring).result()
        if not (root / "results" / "worms.csv").exists():
            elsewhere.submit(build, root, arguments.worms).result()
        for groups in arguments.groups:
            write_layout(root / "layout.csv", len(list((root / "images").iterdir())), groups)
            command = "analyze", root / "results", "--layout", root / "layout.csv", "--control", "clone 0"
            seconds, megabytes = measured(*command)
            report = root / "results" / "report.html"
            print(
                f"{arguments.worms:,} worms in {groups} groups: {seconds:.1f} s (under 60), "
                f"{megabytes:.0f} MB (under 2000); the report has {report.stat().st_size / 1e6:.1f} MB"
            )
            if shutil.which("chromium"):
                (blank := Path(scratch) / "blank.html").write_text("<p>Blank")
                shown, bare = seconds_to_show(report), seconds_to_show(blank)
                print(f"  Chromium shows it in {shown:.1f} s, and a blank page in {bare:.1f} s")


if __name__ == "__main__":
    main()
