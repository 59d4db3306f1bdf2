"""How often the survey is right about random naming schemes, and what it costs beside segmenting.

python benchmarks/survey.py [schemes] [scaling] [real]
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile

from wormsight import load_model, segment_images
from wormsight.images.discover import find_fields
from wormsight.images.listing import sample_of
from wormsight.segment.model import Model
from wormsight.simulate.field import simulate_field

ROOT = Path(__file__).resolve().parents[1]
REAL = ("bbbc010/train", "rafts", "worme", "labs/train/mating-agar/images", "unlabelled/dark-wells")


def schemes(count: int = 1000) -> None:
    sys.path.append(str(ROOT / "tests"))
    from images.schemes import outcome

    outcomes = Counter[str]()
    for seed in range(30_000, 30_000 + count):  # none that the survey was developed on
        with TemporaryDirectory() as scratch:
            outcomes[result := outcome(Path(scratch), seed)] += 1
        if result not in ("right", "asked"):
            print(f"seed {seed}: wrong {result}")
    print(f"{count:,} random naming schemes: {dict(outcomes)}")


def report(label: str, folder: Path) -> None:
    """In processor time, so that neither threads nor other programs count."""
    began = time.process_time()
    found = find_fields([folder])
    surveying, some = time.process_time() - began, sample_of(found.sources, 10)
    for sources in (some[:1], some):  # the first loads what a long run loads once
        with TemporaryDirectory() as out:
            began = time.process_time()
            segment_images(replace(found, sources=sources), out, model=_model(), workers=1)
    segmenting = (time.process_time() - began) / len(some) * len(found.sources)
    files = len({path for source in found.sources for path in source.paths})
    each = 1000 * surveying / files
    print(f"{label}: {files:,} files, {each:.2f} ms each, 1/{segmenting / surveying:.0f} of segmenting")


@cache
def _model() -> Model:
    return load_model(threads=1)


def scaling() -> None:
    fields = [simulate_field(seed, shape=(260, 348), count=6, width=8)[0] for seed in range(100)]
    for count in (2_000, 20_000):
        with TemporaryDirectory() as scratch:
            plates, loose = Path(scratch, "plates"), Path(scratch, "loose")
            loose.mkdir()
            for number in range(count):
                field, (plate, well) = fields[number // 2 % len(fields)], divmod(number // 8, 96)
                name = (
                    f"{'ABCDEFGH'[well // 12]}{well % 12 + 1:02}_s{number // 2 % 4 + 1}_w{number % 2 + 1}.tif"
                )
                (path := plates / f"Plate{plate}" / name).parent.mkdir(parents=True, exist_ok=True)
                if number < 2 * len(fields):
                    tifffile.imwrite(Path(scratch, str(number)), list(field.channels.values())[number % 2])
                path.hardlink_to(Path(scratch, str(number % (2 * len(fields)))))
                # Shifted pictures are different fields, and nothing in these names says so.
                down, across = divmod(number // len(fields), 15)
                moved = np.roll(fields[number % len(fields)].image, (18 * down, 23 * across), (0, 1))
                tifffile.imwrite(loose / f"worms {number}.tif", (moved // 16).astype(np.uint8))
            report("named by a plate imager", plates)
            report("only numbered", loose)


def real() -> None:
    for name in REAL:
        report(name, ROOT.parent / "shared" / "data" / name)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("schemes", "scaling", "real"):
        {"schemes": schemes, "scaling": scaling, "real": real}[part]()
