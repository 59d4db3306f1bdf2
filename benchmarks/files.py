"""Reading and exchanging files: `python benchmarks/files.py [FILES]` (4000 for the discovery by default)."""

import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tifffile
from common import DATA, python, score

from wormsight.exchange.exporting import FORMATS, export_labels
from wormsight.exchange.importing import import_labels
from wormsight.images.discover import find_fields
from wormsight.images.read import read_field
from wormsight.segment.model import load_model
from wormsight.segment.pipeline import find_worms
from wormsight.segment.settings import SegmentSettings


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def public_files() -> None:
    discovery = find_fields([DATA / "formats", DATA / "unlabelled"])
    files = {channel.path for source in discovery.sources for channel in source.channels}
    seconds = cpu_seconds(lambda: [read_field(source).shape for source in discovery.sources])
    stacks = sum("give --" in problem for problem in discovery.problems)
    print(
        f"Public files: {len(files)} of {len(discovery.names)} read as {len(discovery.sources)} fields in"
        f" {seconds:.1f} CPU s; {stacks} refused as stacks; {len(discovery.problems) - stacks} other problems"
    )


def discovery(folder: Path, count: int) -> None:
    """Beside tifffile opening the same headers, which is the least that discovery could do."""
    (source, *_) = find_fields([DATA / "bbbc010/train"]).sources
    for size in (count // 10, count):
        plate = folder / str(size)
        for channel in source.channels:
            (plate / channel.path.parent.name).mkdir(parents=True)
            for well in range(size // 2):
                name = f"plate{well // 24}_A{well % 24 + 1:02d}_{channel.name}_{uuid.uuid4()}.tif"
                (plate / channel.path.parent.name / name).symlink_to(channel.path)
        start = time.process_time()
        found = find_fields([plate])
        ours = time.process_time() - start
        peer = cpu_seconds(lambda found=found: [tifffile.TiffFile(path).close() for path in found.names])
        print(
            f"Discovery of {size} files: {len(found.sources)} fields in {ours:.2f} CPU s"
            f" (headers alone: {peer:.2f})"
        )


def vast_claim(folder: Path) -> None:
    tifffile.imwrite(path := folder / "vast.tif", np.zeros((8, 8), np.uint8), metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages.first.tags[tag].overwrite(100_000)
    script = f"from wormsight.images.discover import *; assert find_fields([Path({str(path)!r})]).problems"
    start = time.perf_counter()
    python("-c", script)
    seconds = time.perf_counter() - start
    print(f"A file claiming 100,000 x 100,000 pixels: refused in {seconds:.2f} s, as a process")


def round_trips(folder: Path) -> None:
    for name, images in (("rafts", "rafts/images"), ("bbbc010/test", "bbbc010/test/brightfield")):
        truth, first = DATA / name / "truth.json", folder / name / "first"
        import_labels(truth, DATA / images, first)
        for kind in FORMATS:
            out = first.with_name(f"{kind}.json" if kind == "coco" else kind)
            export_labels(first, kind, out)
            import_labels(out, DATA / images, again := first.with_name(f"{kind}-again"))
            export_labels(again, "coco", again / "result.json")
            scores = score(truth, again / "result.json")
            print(
                f"{name} through {kind}: "
                + ", ".join(f"{k} {scores[k]}" for k in ("pq", "heads") if k in scores)
            )


def ways_of_saving(folder: Path) -> None:
    """The least IoU between a raft's worms and those found in the same picture saved in another way."""
    grey = tifffile.imread(DATA / "rafts/images/scr 1.tif")
    deep, shuffle = grey.astype(np.uint16) * 16, np.random.default_rng(0).permutation(256).astype(np.uint8)
    ways = {
        "8 bit": (grey, {}),
        "12 bit in 16": (deep, {}),
        "offset": (deep + 30_000, {}),
        "float": (grey / np.float32(255), {}),
        "big-endian": (deep, {"byteorder": ">"}),
        "compressed and tiled": (grey, {"compression": "lzw", "tile": (256, 256)}),
        "planar RGB": (np.stack([grey] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
        "RGBA": (np.dstack([grey] * 3 + [np.full_like(grey, 255)]), {"photometric": "rgb"}),
        "palette": (shuffle[grey], {"colormap": np.stack([np.argsort(shuffle) * 257] * 3).astype(np.uint16)}),
        "min-is-white": (255 - grey, {"photometric": "miniswhite"}),
    }
    model, first = load_model(), None
    for name, (pixels, options) in ways.items():
        tifffile.imwrite(path := folder / f"{name}.tif", pixels, **options)
        field = read_field(find_fields([path]).sources[0])
        masks = [worm.mask for worm in find_worms(field, model, SegmentSettings()) if not worm.rejected]
        first = masks if first is None else first
        least = min((max(map(mask.iou, masks), default=0) for mask in first), default=0)
        print(f"Saved as {name}: {len(masks)} worms, least IoU {least:.4f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        public_files()
        discovery(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 4000)
        vast_claim(Path(scratch))
        round_trips(Path(scratch))
        ways_of_saving(Path(scratch))
