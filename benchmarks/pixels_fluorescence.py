"""Worms from fluorescence alone: pixel trees trained on bbbc010/train, and the shipped network, on its test
wells. The stain is Sytox, which stands in for Nile red."""

import tempfile
from pathlib import Path

from common import DATA, segmented_and_scored, wormsight

TRAIN, TEST = DATA / "bbbc010/train", DATA / "bbbc010/test"
TREES = {
    # These worms cover about 1000 pixels, so the paper's 4000 is scaled by its share of a worm, 4000 / 6283.
    "tree, the paper's preset": ["--preset", "paper", "--min-area", 620],
    "tree, default": [],
}


def report(name: str, model: Path | None, scratch: Path) -> None:
    scores = segmented_and_scored(
        TEST / "truth-fluorescence.json", TEST / "fluorescence", scratch / name, model
    )
    print(f"{name}: " + ", ".join(f"{key} {scores[key]:.3f}" for key in ("pixel_f1", "pixel_mcc", "pq")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch, labels, model = Path(folder), Path(folder, "labels"), Path(folder, "tree.model")
        wormsight(
            "import", TRAIN / "truth-fluorescence.json", "--images", TRAIN / "fluorescence", "--out", labels
        )
        for name, options in TREES.items():
            wormsight("pixels", "train", labels, "--out", model, *options)
            report(name, model, scratch)
        report("shipped network", None, scratch)
