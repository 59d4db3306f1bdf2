"""Worms from fluorescence alone: pixel trees trained on bbbc010/train, and the shipped network, on its test
wells. The stain is Sytox, which stands in for Nile red. Also the time for an image, from file to table."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from common import DATA, score, wormsight, yardstick

from wormsight.segment.model_file import SHIPPED_MODEL

TRAIN, TEST = DATA / "bbbc010/train", DATA / "bbbc010/test"
TREES = {
    # These worms cover about 1000 pixels, so the paper's 4000 is scaled by its share of a worm, 4000 / 6283.
    "tree, the paper's preset": ["--preset", "paper", "--min-area", 620],
    "tree, default": [],
}


def segment(images, out, options):
    start = time.monotonic()
    wormsight("segment", images, "--out", out, *options)
    return time.monotonic() - start


def report(name, options, scratch, images):
    found, coco = scratch / name, scratch / "found.json"
    segment(TEST / "fluorescence", found, options)
    wormsight("export", found, "--format", "coco", "--out", coco)
    scores = score(TEST / "truth-fluorescence.json", coco)
    print(f"{name}: " + ", ".join(f"{key} {scores[key]:.3f}" for key in ("pixel_f1", "pixel_mcc", "pq")))
    coco.unlink()
    if images:
        seconds, unit = segment(scratch / "batch", scratch / f"{name}, timed", options) / images, yardstick()
        print(
            f"  {seconds:.3f} s an image, start-up included: {seconds / unit:.2f} yardsticks of {unit:.2f} s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100, help="in the timed batch; 0 for no timing")
    images = parser.parse_args().images
    with tempfile.TemporaryDirectory() as folder:
        scratch, wells = Path(folder), sorted((TEST / "fluorescence").glob("*.tif"))
        (scratch / "batch").mkdir()
        for number in range(images):
            shutil.copyfile(wells[number % len(wells)], scratch / "batch" / f"{number}.tif")
        labels, model = scratch / "labels", scratch / "tree.model"
        wormsight(
            "import", TRAIN / "truth-fluorescence.json", "--images", TRAIN / "fluorescence", "--out", labels
        )
        for name, options in TREES.items():
            wormsight("pixels", "train", labels, "--out", model, *options)
            report(name, ["--model", model], scratch, images)
        if SHIPPED_MODEL.exists():
            report("shipped network", [], scratch, images)
        else:
            print(f"shipped network: not scored, since {SHIPPED_MODEL.name} is missing")


if __name__ == "__main__":
    main()
