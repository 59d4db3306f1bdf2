"""Writes the CZI files beside it with Zeiss's own library, which has no build for this project's Python:

uv run --no-project --python 3.12 --with pylibCZIrw tests/images/czi/make_files.py
"""

from pathlib import Path

import numpy as np
from pylibCZIrw import czi

HERE = Path(__file__).parent


def create(name):
    (HERE / name).unlink(missing_ok=True)
    return czi.create_czi(str(HERE / name), compression_options="zstd1:ExplicitLevel=19")


with create("stacks.czi") as file:
    stacks = np.arange(2 * 3 * 2 * 20 * 30, dtype=np.uint16).reshape(2, 3, 2, 20, 30)
    for scene, z, c in np.ndindex(stacks.shape[:3]):
        file.write(stacks[scene, z, c][..., None], (100 * scene, 0), {"Z": z, "C": c}, scene=scene)
    file.write_metadata(channel_names={0: "EGFP", 1: "Phase"}, scale_x=2e-6, scale_y=2e-6)

with create("mosaic.czi") as file:  # two tiles, which leave part of 400 x 400 pixels unscanned
    rows = np.repeat(np.arange(1, 401, dtype=np.uint16)[:, None], 400, axis=1)
    for box in (np.s_[25:400, 0:350], np.s_[0:100, 350:400]):
        file.write(rows[box][..., None].copy(), (box[1].start - 70, box[0].start + 30))

with create("three-scenes.czi") as file:
    for scene in range(3):
        noise = np.random.default_rng(scene).integers(0, 256, (32, 40, 1), np.uint8)
        file.write(noise, (200 * scene, 0), scene=scene)
