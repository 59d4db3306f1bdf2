"""The paper's recipe learns: a short run at reduced size, scored on the rafts that it has not seen."""

import argparse
import json
import tempfile
from pathlib import Path

from common import DATA, segmented_and_scored, truth_of_some, wormsight

LEFT_OUT = ["scr 2.tif", "c3 4.tif", "0a40af.tif"]
SETTINGS = f"""
validation_images = {json.dumps(LEFT_OUT)}

[paper]
size = 256
filters = 8
batch = 1
learning_rate = 6e-3
rate_step = 30
seed_width = 7
augmentation = {{ copies = 2, zoom_out_probability = 0.5 }}
postprocessing = {{ foreground_threshold = 0.5, boundary_threshold = 0.85, surface = "probability" }}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--paper-size", action="store_true", help="the paper's own settings; needs a GPU")
    arguments = parser.parse_args()
    images = DATA / "rafts" / "images"
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        labels, model, settings, found = (
            work / name for name in ("labels", "paper.model", "paper.toml", "found")
        )
        settings.write_text(SETTINGS.partition("[paper]")[0] if arguments.paper_size else SETTINGS)
        wormsight("import", DATA / "rafts" / "truth.json", "--images", images, "--out", labels)
        options = "--recipe", "paper", "--settings", settings, "--minutes", arguments.minutes
        print(wormsight("train", labels, "--out", model, *options))
        truth = truth_of_some(
            DATA / "rafts" / "truth.json", lambda name: name in LEFT_OUT, work / "truth.json"
        )
        scores = segmented_and_scored(truth, images, found, model)
    print(
        "score.py:",
        ", ".join(f"{key} {scores[key]:.3f}" for key in ("pq", "sq", "rq", "fp", "fn", "pixel_f1")),
    )


if __name__ == "__main__":
    main()
