"""From a measured screen to its reports."""

import os
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile

import wormsight
from timings import clock
from timings.bench import Bench
from timings.table import Goal, Peer
from wormsight import ReadOptions, ResultsFolder, Worm
from wormsight.images.discover import find_fields
from wormsight.images.place import well_name
from wormsight.images.read import read_field
from wormsight.results.record import Record

_WORMS_A_WELL, _SHAPE, _CONTROL = 44, (230, 300), "clone 0"
_SCREENS = ((3, 8), (3, 76), (6, 384))  # by size: plates, which are the replicates, and wells on each
_BROWSER = (
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,2000"
)


def analyze(bench: Bench) -> None:
    for groups in bench.pick([2], [8], [8, 384]):
        goal = Goal(seconds=60, megabytes=2000) if bench.size == "huge" else Goal()
        what, folder = _report(bench, "analyze", groups, goal)
        if bench.size == "huge" and shutil.which("chromium"):
            (blank := bench.fresh().with_suffix(".html")).write_text("<p>Blank")
            shown, bare = (_shown(bench, page) for page in (folder / "report.html", blank))
            bench.add(
                f"opening the report of {what}", "Chromium", shown, peer=Peer("a blank page", bare.seconds)
            )


def screen(bench: Bench) -> None:
    """Each well but the controls has a compound of its own."""
    plates, wells = bench.pick((1, 96), (3, 384), (10, 384))
    folder = bench.made(f"plates-{bench.size}", partial(_write_screen, plates, wells)) / "results"
    controls = {0: "neg", 1: "neg", 22: "pos", 23: "pos"}
    rows = [
        f"{plate},{well_name(*divmod(well, 24))},{controls.get(well % 24, f'drug {plate}.{well}')}"
        for plate in range(1, plates + 1)
        for well in range(wells)
    ]
    (layout := bench.fresh().with_suffix(".csv")).write_text("\n".join(["plate,well,condition", *rows]))
    options = ["--layout", layout, "--control", "neg", "--positive-control", "pos"]
    goal = Goal(seconds=60, megabytes=2000)
    bench.command(f"{plates} plates of {wells} wells", lambda _: ["analyze", folder, *options], goal=goal)


def lipids(bench: Bench) -> None:
    _report(bench, "lipids", bench.pick(2, 8, 8), Goal())


def _report(bench: Bench, name: str, groups: int, goal: Goal) -> tuple[str, Path]:
    plates, wells = bench.pick(*_SCREENS)
    folder = bench.made(f"screen-{bench.size}", partial(_write_screen, plates, wells)) / "results"
    rows = [
        f"{plate},{well_name(*divmod(well, 24))},clone {well % groups},{plate}"
        for plate in range(1, plates + 1)
        for well in range(wells)
    ]
    (layout := bench.fresh().with_suffix(".csv")).write_text(
        "\n".join(["plate,well,condition,replicate", *rows])
    )
    what = f"{plates * wells * _WORMS_A_WELL:,} worms in {groups} groups"
    reading = bench.cost_of(lambda _: [pd.read_csv(folder / file) for file in ("worms.csv", "profiles.csv")])
    bench.command(what, lambda _: [name, folder, "--layout", layout, "--control", _CONTROL], goal=goal)
    peer = Peer("reading the tables with pandas", reading.seconds)
    bench.call(what, lambda _: getattr(wormsight, name)(folder, layout, _CONTROL), goal=goal, peer=peer)
    return what, folder


def _shown(bench: Bench, page: Path) -> clock.Cost:
    """From the browser's start to a screenshot."""
    options = [f"--user-data-dir={bench.fresh()}", f"--screenshot={bench.fresh()}.png"]
    options += ["--no-sandbox"] if os.geteuid() == 0 else []
    return clock.of_process(*_BROWSER.split(), *options, page.as_uri())


def _write_screen(plates: int, wells: int, root: Path) -> None:
    """Two-channel images of drawn worms, measured for real."""
    rng, outlines = np.random.default_rng(0), {}
    stock = [[_drawn(number, rng) for _ in range(50)] for number in range(_WORMS_A_WELL)]
    for plate, well in np.ndindex(plates, wells):
        name = f"plate{plate + 1}/{well_name(*divmod(well, 24))}.tif"
        outlines[name] = tuple(choices[rng.integers(50)] for choices in stock)
        planes = rng.normal([[[900]], [[100]]], 4, (2, *_SHAPE))
        for worm in outlines[name]:
            signal = rng.lognormal(5 + 0.1 * plate + 0.04 * (well % 24), 0.2)
            planes[0][worm.mask.box] -= 400 * worm.mask.pixels
            planes[1][worm.mask.box] += signal * worm.mask.pixels
        (path := root / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, planes.astype(np.uint16), imagej=True, metadata={"axes": "CYX"})
    folder = ResultsFolder.create(root / "results")
    with folder.writing():
        for source in find_fields([root / "images"], ReadOptions("bright=1,gfp=2", 16.0)).sources:
            folder.save(Record(source, _SHAPE, outlines[source.name], reviewed=True), read_field(source))
        folder.write_tables()


def _drawn(number: int, rng: np.random.Generator) -> Worm:
    corner = np.array([10 + 70 * (number % 4), 14 + 20 * (number // 4)])
    clicks = corner + np.array([(0, 0), (28, rng.normal(0, 2)), (rng.normal(56, 3), 0)])
    return replace(Worm.from_clicks(clicks, rng.normal(5, 0.3), _SHAPE), number=number + 1, head_confidence=1)
