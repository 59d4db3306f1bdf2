"""Whether files come through unchanged: the public formats, round trips of labels, and ways of saving."""

import tempfile
from pathlib import Path

import numpy as np
import tifffile
from common import DATA, score

from wormsight.exchange.exporting import FORMATS, export_labels
from wormsight.exchange.importing import import_labels
from wormsight.images.discover import find_fields
from wormsight.images.read import read_field
from wormsight.segment.model import load_model
from wormsight.segment.pipeline import find_worms
from wormsight.segment.settings import SegmentSettings


def public_files() -> None:
    discovery = find_fields([DATA / "formats", DATA / "unlabelled"])
    files = {channel.path for source in discovery.sources for channel in source.channels}
    for source in discovery.sources:
        read_field(source)
    stacks = sum("give --" in problem for problem in discovery.problems)
    print(
        f"Public files: {len(files)} of {len(discovery.names)} read as {len(discovery.sources)} fields;"
        f" {stacks} refused as stacks; {len(discovery.problems) - stacks} other problems"
    )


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
        round_trips(Path(scratch))
        ways_of_saving(Path(scratch))
