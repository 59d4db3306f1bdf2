"""Starting the program, and batches from file to table and overlay."""

import os
from functools import partial
from pathlib import Path
from statistics import median_low
from unittest.mock import patch

from common import DATA

from timings import clock, inputs
from timings.bench import Bench
from timings.clock import Cost
from timings.table import Goal, Peer
from wormsight import Assays, ReadOptions, analyze, load_model, segment_images

_CACHES = ("HOME", "XDG_CACHE_HOME", "MPLCONFIGDIR", "NUMBA_CACHE_DIR", "PYTHONPYCACHEPREFIX")
_BATCH = 50  # images; in fewer, the start is no small part of the time
_MOST_OF_A_LAB = 6


def start(bench: Bench) -> None:
    if not bench.is_first_size:
        return

    def one_raft(out: Path) -> tuple[object, ...]:
        return "segment", inputs.RAFTS[0], "--out", out, *bench.model_option

    bench.command("--help", lambda _: ["--help"], goal=Goal(yardsticks=0.3))
    bench.command("one raft", one_raft, goal=Goal(yardsticks=3))
    # As after an installer that compiles nothing, which is the slower kind.
    with patch.dict(os.environ, {name: str(bench.fresh()) for name in _CACHES}):
        cost = clock.of_command(*one_raft(bench.fresh()))
    bench.add(
        "one raft, the first run after installing",
        "command",
        cost,
        goal=Goal(yardsticks=15),
        note="no bytecode and no caches",
    )
    bench.command("demo", lambda out: ["demo", "--out", out])


def segment(bench: Bench) -> None:
    if count := bench.pick(10, 100):
        _batch(bench, "rafts", inputs.rafts(bench, count), count, 0.1)
        _batch(bench, "two-channel wells", inputs.wells(bench, count), count, 0.25)


def labs(bench: Bench) -> None:
    """Other labs' images one by one: the slowest of each set, and the median of all."""
    if not bench.is_first_size:
        return
    model, costs = load_model(bench.model), dict[Path, Cost]()
    segment_images(inputs.RAFTS[0], bench.fresh(), model=model)  # loads what is imported on first use
    for folder in sorted(DATA.glob("labs/*/*/images")):
        images = sorted(folder.iterdir())[:_MOST_OF_A_LAB]
        for image in images:
            costs[image] = clock.of_call(partial(segment_images, image, bench.fresh(), model=model))
        slowest = max(images, key=costs.__getitem__)
        bench.add(f"the slowest of {folder.parent.name}", "API", costs[slowest], note=slowest.name)
    bench.add(f"the median of {len(costs)} images", "API", median_low(costs.values()))


def assays(bench: Bench) -> None:
    """Whole runs with each further measurement, and comparing a ratio and a percentage."""
    if not (count := bench.pick(10, 50)):
        return
    images, channels = inputs.wells(bench, count), "bright=w2,sytox=w1"

    def run(out: Path, asked: Assays = Assays()) -> object:
        return segment_images(images, out, model=bench.model, options=ReadOptions(channels), assays=asked)

    plain = Peer("a plain run", bench.cost_of(run).seconds / count)
    for option, value, asked in (
        ("--region", "head=0-15,gut=20-60", Assays.of(regions="head=0-15,gut=20-60")),
        ("--spots", "sytox", Assays.of(spots="sytox")),
    ):
        what = f"each of {count} wells with {option}"
        arguments = ["segment", images, "--channels", channels, option, value, *bench.model_option]
        bench.command(what, lambda out, arguments=arguments: [*arguments, "--out", out], count)
        bench.call(what, lambda out, asked=asked: run(out, asked), count, peer=plain)
    run(folder := bench.fresh())
    for defined in ("ratio=sytox/bright_mean", "dead=curvature<1"):
        what = f"analyze {count} wells with --define {defined}"
        bench.command(what, lambda _, defined=defined: ["analyze", folder, "--define", defined])
        bench.call(what, lambda _, defined=defined: analyze(folder, define=[defined]))


def _batch(bench: Bench, kind: str, images: Path, count: int, yardsticks: float) -> None:
    what, goal = f"each of {count} {kind}", Goal(yardsticks if count >= _BATCH else None, megabytes=1000)
    bench.command(what, lambda out: ["segment", images, "--out", out, *bench.model_option], count, goal=goal)
    bench.call(what, lambda out: segment_images(images, out, model=bench.model), count, goal=goal)
