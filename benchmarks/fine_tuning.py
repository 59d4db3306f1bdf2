"""Fine-tuning on five wells, from a model that has not seen BBBC010, scored on its test wells.

`make model` leaves such a model in build/model/no-wells.model.
"""

import argparse
import tempfile
from pathlib import Path

from common import DATA, segmented_and_scored, truth_of_some, wormsight

WELLS = ("_A01_", "_A07_", "_A13_", "_B06_", "_B18_")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    train, test = DATA / "bbbc010" / "train", DATA / "bbbc010" / "test"
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        five = truth_of_some(
            train / "truth.json", lambda name: any(w in name for w in WELLS), work / "five.json"
        )
        wormsight("import", five, "--images", train / "brightfield", "--out", work / "labels")
        options = "--from", arguments.model, "--minutes", arguments.minutes, "--device", "cpu"
        print(wormsight("train", work / "labels", "--out", work / "tuned.model", *options))
        for name, model in (("before", arguments.model), ("after", work / "tuned.model")):
            scores = segmented_and_scored(test / "truth.json", test / "brightfield", work / name, model)
            print(f"{name}: 1 - s50 = {1 - scores['s50']:.3f}, s_mean {scores['s_mean']:.3f}")
