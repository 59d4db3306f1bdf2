"""Many images, one vast image, and folders of thousands of files or records."""

import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import tifffile

from timings import clock, inputs
from timings.bench import Bench
from timings.table import Goal, Peer
from wormsight import ResultsFolder, worm_table
from wormsight.images.discover import find_fields
from wormsight.images.field import FieldSource
from wormsight.results.derived import derive
from wormsight.results.record import Record
from wormsight.simulate.field import simulate_field

_TILE, _WORMS_A_TILE = 1000, 20
_DIFFERENT = 20  # simulated images, which are then repeated; a pattern keeps them from being copies
_GROWTH = 1.15  # of the time for each image and of the memory, at ten times the images


def scale(bench: Bench) -> None:
    def segment(images: Path, out: Path) -> clock.Cost:
        return clock.of_command("segment", images, "--out", out, "--pattern", "{name}", *bench.model_option)

    tiles, out = bench.pick(1, 3, 10), bench.fresh()
    cost = segment(bench.made(f"mosaic-{tiles}.tif", partial(_write_mosaic, tiles)), out)
    found = f"{len(worm_table(out)):,} of {_WORMS_A_TILE * tiles**2:,} worms found"
    bench.add(f"one image of {tiles**2} megapixels", "command", cost, goal=Goal(megabytes=4096), note=found)
    goal = Goal()
    for count in bench.pick((), (), (200, 2000)):
        images, out = bench.made(f"simulated-{count}", partial(_write_many, count)), bench.fresh()
        cost = bench.add(f"each of {count:,} images", "command", segment(images, out).each(count), goal=goal)
        bench.add(f"those {count:,} again, with nothing to do", "command", segment(images, out))
        goal = Goal(seconds=round(_GROWTH * cost.seconds, 4), megabytes=round(_GROWTH * cost.megabytes))


def files(bench: Bench) -> None:
    count = bench.pick(40, 400, 4000)
    plate = bench.made(f"links-{count}", partial(_link_plate, inputs.wells(bench, 1), count))
    paths = list(plate.iterdir())
    headers = bench.cost_of(lambda _: [tifffile.TiffFile(path).close() for path in paths])
    peer = Peer("opening them with tifffile", headers.seconds)
    bench.call(f"finding and pairing {count:,} files", lambda _: find_fields([plate]), peer=peer)
    _records(bench, bench.pick(50, 500, 5000))
    if bench.is_first_size:
        vast = bench.made("vast.tif", _write_vast_claim)
        cost = clock.typical(lambda: clock.of_command("segment", vast, "--out", bench.fresh(), status=1))
        bench.add("refusing a claim of 100,000 x 100,000 pixels", "command", cost, goal=Goal(seconds=1))


def _records(bench: Bench, count: int) -> None:
    field, worms = simulate_field(0, count=20)
    record = Record(FieldSource("0", ()), field.shape, tuple(worms), reviewed=True)
    folder = ResultsFolder.create(bench.fresh())
    derived = derive(record, field, folder.manifest.profile_bins)
    with folder.writing():
        for number in range(count):
            folder.commit(replace(record, source=FieldSource(str(number), ())), derived, "", None)
        bench.call(f"the tables of {count:,} records", lambda _: folder.write_tables())
    bench.call(f"listing {count:,} records", lambda _: ResultsFolder.open(folder.path).index())
    with folder.writing():
        bench.call(f"reading and saving one of {count:,}", lambda _: folder.save(folder.read("0")))


def _write_mosaic(tiles: int, path: Path) -> None:
    """Of `tiles` x `tiles` mirrored fields, so that it has no seams."""
    field, _ = simulate_field(1, shape=(_TILE, _TILE), count=_WORMS_A_TILE)
    tifffile.imwrite(path, np.pad(field.image, (0, (tiles - 1) * _TILE), mode="symmetric"))


def _write_many(count: int, folder: Path) -> None:
    folder.mkdir()
    for number in range(count):
        if number < _DIFFERENT:
            tifffile.imwrite(folder / f"{number:05}.tif", simulate_field(number)[0].image)
        else:
            (folder / f"{number:05}.tif").hardlink_to(folder / f"{number % _DIFFERENT:05}.tif")


def _link_plate(well: Path, count: int, folder: Path) -> None:
    folder.mkdir()
    for channel in find_fields([well]).sources[0].channels:
        for number in range(count // 2):
            name = f"plate{number // 24}_A{number % 24 + 1:02}_{channel.name}_{uuid.uuid4()}.tif"
            (folder / name).symlink_to(channel.path)


def _write_vast_claim(path: Path) -> None:
    tifffile.imwrite(path, np.zeros((8, 8), np.uint8), metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages.first.tags[tag].overwrite(100_000)
