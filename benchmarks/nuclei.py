"""Other objects: import nuclei/train, train with no option but the time, and score on nuclei/test."""

import argparse
import tempfile
import time
from pathlib import Path

from common import DATA, segmented_and_scored, wormsight


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    train, test = DATA / "nuclei" / "train", DATA / "nuclei" / "test"
    with tempfile.TemporaryDirectory() as scratch:
        labels, model, found = (Path(scratch, n) for n in ("labels", "nuclei.model", "found"))
        wormsight("import", train / "truth.json", "--images", train / "images", "--out", labels)
        began = time.monotonic()
        print(wormsight("train", labels, "--out", model, "--minutes", minutes))
        print(f"`train --minutes {minutes:g}` took {(time.monotonic() - began) / 60:.1f} minutes.")
        scores = segmented_and_scored(test / "truth.json", test / "images", found, model)
    print(f"nuclei/test: pq {scores['pq']:.3f} (needed: 0.55), sq {scores['sq']:.3f}, rq {scores['rq']:.3f}")


if __name__ == "__main__":
    main()
