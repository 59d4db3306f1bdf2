"""Time and memory for many images, for one huge image, and for a folder of thousands of records."""

import argparse
import csv
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from speed import measured

TILE = 1000  # pixels; a tile holds 20 worms
DIFFERENT = 20  # simulated images, which are then repeated


def write_many(folder: Path, count: int) -> None:
    import tifffile

    from wormsight.simulate.field import simulate_field

    folder.mkdir()
    for number in range(count):
        path = folder / f"{number:05}.tif"
        if number < DIFFERENT:
            tifffile.imwrite(path, simulate_field(number)[0].image)
        else:
            path.hardlink_to(folder / f"{number % DIFFERENT:05}.tif")


def write_huge(path: Path, tiles: int) -> int:
    """A mosaic of `tiles` x `tiles` mirrored fields, so that it has no seams. Returns its number of worms."""
    import numpy as np
    import tifffile

    from wormsight.simulate.field import simulate_field

    field, worms = simulate_field(1, shape=(TILE, TILE), count=20)
    tifffile.imwrite(path, np.pad(field.image, (0, (tiles - 1) * TILE), mode="symmetric"))
    return len(worms) * tiles**2


def elsewhere(work: Callable, *arguments: object):
    """In another process, to keep this one's memory out of the figures."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


def many(scratch: Path, count: int) -> None:
    figures = []
    for size in (count // 10, count):
        elsewhere(write_many, scratch / str(size), size)
        command = "segment", scratch / str(size), "--out", scratch / f"results{size}"
        seconds, megabytes = measured(*command)
        figures.append((seconds / size, megabytes))
        again = measured(*command)[0]
        print(f"{size} images: {seconds / size:.4f} s each, peak {megabytes:.0f} MB; rerun {again:.1f} s")
    time_ratio, memory_ratio = (large / small for small, large in zip(*figures, strict=True))
    print(f"Ten times the images: time each x {time_ratio:.2f}, memory x {memory_ratio:.2f} (at most 1.15)")


def huge(scratch: Path, megapixels: int) -> None:
    tiles = round(megapixels**0.5)
    drawn = elsewhere(write_huge, scratch / "huge.tif", tiles)
    seconds, megabytes = measured("segment", scratch / "huge.tif", "--out", scratch / "huge")
    with (scratch / "huge" / "worms.csv").open(encoding="utf-8") as file:
        found = sum(1 for _ in csv.DictReader(file))
    print(
        f"{tiles**2} megapixels: {found} of {drawn} worms, {seconds:.0f} s, {megabytes:.0f} MB (at most 4096)"
    )


def records(scratch: Path, count: int) -> None:
    from wormsight.images.field import FieldSource
    from wormsight.results.derived import derive
    from wormsight.results.folder import ResultsFolder
    from wormsight.results.record import Record
    from wormsight.simulate.field import simulate_field

    def milliseconds(work: Callable[[], object]) -> str:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return f"{1000 * statistics.median(times):.1f} ms"

    field, worms = simulate_field(0, count=20)
    record = Record(FieldSource("0", ()), field.shape, tuple(worms), reviewed=True)
    folder = ResultsFolder.create(scratch / "records")
    derived = derive(record, field, folder.manifest.profile_bins)
    with folder.writing():
        for number in range(count):
            folder.commit(replace(record, source=FieldSource(str(number), ())), derived, "", None)
        print(f"{count} records, {count * len(worms)} worms: all tables {milliseconds(folder.write_tables)}")
    print(f"Open and list: {milliseconds(lambda: ResultsFolder.open(folder.path).index())}")
    with folder.writing():
        print(f"Read one: {milliseconds(lambda: folder.read('0'))}")
        print(f"Save one: {milliseconds(lambda: folder.save(record))}")
    print(f"Open and list after a crash: {milliseconds(lambda: ResultsFolder.open(folder.path).index())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="A size of 0 leaves that part out.")
    parser.add_argument("--images", type=int, default=2000)
    parser.add_argument("--megapixels", type=int, default=100)
    parser.add_argument("--records", type=int, default=5000)
    sizes = parser.parse_args()
    for part, size in ((many, sizes.images), (huge, sizes.megapixels), (records, sizes.records)):
        if size:
            with tempfile.TemporaryDirectory() as name:
                part(Path(name), size)
