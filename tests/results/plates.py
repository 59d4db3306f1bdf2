"""Small images of drawn worms, and a stand-in for a model that finds them by a threshold."""

import csv

import cv2
import numpy as np
import tifffile

from wormsight.geometry.mask import Mask, coverage
from wormsight.geometry.tube import tube_mask
from wormsight.segment.maps import Maps
from wormsight.segment.model_file import ModelFile
from wormsight.worm import Worm

SHAPE = (150, 220)
TABLES = ("worms.csv", "profiles.csv", "images.csv")


class Threshold:
    def __init__(self, level=120):
        self.file = ModelFile("threshold", {"level": level}, {})
        self.seen = []

    def predict(self, field, worm_width=None):
        self.seen.append(field.shape)
        dark = (field.image < self.file.settings["level"]).astype(np.float32)
        return Maps(dark, 0 * dark, dark)

    def decode(self, field, maps, map_edits, keep=()):
        count, labels = cv2.connectedComponents(maps.foreground.astype(np.uint8))
        return [Worm.from_mask(Mask.of(labels == number)) for number in range(1, count)]


def write_image(path, seed, worms=3):
    rng = np.random.default_rng(seed)
    along = np.linspace(0, 1, 60)
    masks = [
        tube_mask(
            np.column_stack(
                [20 + rng.uniform(120, 180) * along, 30 + 42 * row + 8 * np.sin(6 * along + seed)]
            ),
            3 + 9 * np.sin(np.pi * along) ** 0.5,
            SHAPE,
        )
        for row in range(worms)
    ]
    pixels = 200 - 140 * coverage(masks, SHAPE) + rng.integers(0, 9, SHAPE)
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, pixels.astype(np.uint8))


def write_images(folder, count):
    for seed in range(count):
        write_image(folder / f"A{seed + 1:02}.tif", seed)
    return folder


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tables(folder):
    return [(folder / name).read_bytes() for name in TABLES]
