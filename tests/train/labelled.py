"""Small results folders of drawn objects, and settings that learn them in seconds."""

from dataclasses import replace

import cv2
import msgspec
import numpy as np
import tifffile

from wormsight.geometry.mask import Mask, coverage
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.train.settings import TrainSettings
from wormsight.worm import Worm

SHAPE = (120, 160)
TINY_PAPER = {
    "size": 64,
    "depth": 2,
    "filters": 8,
    "batch": 4,
    "learning_rate": 0.02,
    "rate_step": 50,
    "boundary_width": 10,
    "seed_width": 14,
    "augmentation": {"copies": 1, "zoom_out_probability": 0.3},
    "postprocessing": {"foreground_threshold": 0.5, "max_width": 100},
}


def settings(paper=(), **values):
    values = {"recipe": "paper", "device": "cpu", "mixed_precision": False, **values}
    return msgspec.convert({**values, "paper": TINY_PAPER | dict(paper)}, TrainSettings)


def worms(rng):
    rows = [y + rng.uniform(-6, 6, 3) for y in (25, 60, 95)]
    drawn = [Worm.from_clicks(list(zip((15, 80, 145), ys, strict=True)), 14, SHAPE) for ys in rows]
    return [replace(worm.flipped() if rng.random() < 0.5 else worm, head_confidence=1.0) for worm in drawn]


def discs(rng):
    centres = np.stack(np.meshgrid([25, 62, 99, 136], [22, 60, 98]), -1).reshape(-1, 2) + rng.integers(
        -5, 6, (12, 2)
    )
    circles = [
        cv2.circle(np.zeros(SHAPE, np.uint8), c, int(rng.integers(8, 12)), 1, -1) for c in centres.tolist()
    ]
    return [Worm(Mask.of(circle)) for circle in circles]


def labelled_folder(path, count=5, objects=worms, **record_values):
    """Channel `bright` shows the objects dark; `marker` shows each head bright."""
    folder = ResultsFolder.create(path / "labels")
    for seed in range(count):
        rng = np.random.default_rng(seed)
        found = [replace(worm, number=n, origin="imported") for n, worm in enumerate(objects(rng), start=1)]
        marker = np.zeros(SHAPE, np.uint8)
        for worm in found:
            if worm.midline is not None:
                cv2.polylines(marker, [worm.midline[:15].astype(np.int32)], False, 200, 9)
        bright = 200 - 120 * (coverage([worm.mask for worm in found], SHAPE) > 0)
        channels = []
        for name, plane in {"bright": bright, "marker": marker}.items():
            channels.append(ChannelSource(name, path / f"{seed}-{name}.tif"))
            tifffile.imwrite(channels[-1].path, (plane + rng.integers(0, 20, SHAPE)).astype(np.uint8))
        source = FieldSource(channels[0].path.name, tuple(channels))
        with folder.writing():
            folder.save(Record(source, SHAPE, tuple(found), **{"reviewed": True, **record_values}))
    return folder.path
