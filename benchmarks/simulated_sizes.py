"""Sizes through `segment` on simulated worms: are they true, and does thinner read thinner?"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import tifffile

from wormsight import segment_images, worm_table
from wormsight.simulate.field import simulate_field

IMAGES = 6


def medians(width: float, length: float, model: Path | None) -> tuple[np.ndarray, np.ndarray]:
    """Measured and true (length, width)."""
    shape, truth = (int(2.2 * length), int(3 * length)), []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(IMAGES):
            field, worms = simulate_field(seed, shape=shape, count=6, width=width, length=length)
            tifffile.imwrite(Path(scratch, f"worms {seed}.tif"), field.image)
            truth += [(worm.length, worm.width) for worm in worms]
        table = worm_table(segment_images(scratch, Path(scratch, "out"), model=model).folder)
    return table[table.included][["length_px", "width_px"]].median().to_numpy(), np.median(truth, axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    model = parser.parse_args().model
    for width in (9, 16, 45, 120):
        (found, true), (thin, _) = (medians(share * width, 14 * width, model) for share in (1, 0.9))
        length_error, width_error = found / true - 1
        print(
            f"{width:4} pixels wide: length {length_error:+.1%}, width {width_error:+.1%};"
            f" 10 % thinner reads {1 - thin[1] / found[1]:.1%} thinner"
        )
