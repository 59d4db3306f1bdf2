"""How many worms a first run finds in other labs' images, and whether its probabilities hold.

The shipped model has learnt from all of these sets, so give it the one before it, which has not:
`make model` leaves that in build/model/left-out.model.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from common import DATA, SHARED, wormsight

sys.path.insert(0, str(SHARED / "tools"))
import labs
from score import read

BINS = (0, 0.3, 0.6, 0.8, 0.95, 1.001)


def counted(truth: Path, images: list[Path], model: Path | None) -> tuple[Counter, list[tuple[float, bool]]]:
    """The scorer's counts, and each listed outline's probability and whether it is one whole worm."""
    with tempfile.TemporaryDirectory() as scratch:
        out, coco = Path(scratch, "out"), Path(scratch, "out.json")
        wormsight("segment", *images, "--out", out, *(("--model", model) if model else ()))
        wormsight("export", out, "--format", "coco", "--out", coco)
        predicted, labels = read(coco), read(truth)
    counts, verdicts = Counter(), []
    for name, (_, outlines) in predicted.items():
        counts += labs.count_image(*labels[name], outlines)
        for outline in outlines:
            alone = labs.count_image(*labels[name], [{**outline, "included": True}])
            if alone["found"] or alone["wrong"]:
                verdicts.append((outline["score"], bool(alone["found"])))
    return counts, verdicts


def print_scores(results: dict[str, tuple[Counter, list[tuple[float, bool]]]]) -> None:
    for name, (counts, _) in results.items():
        print(f"{name:20} found {counts['found']:3} of {counts['worms']:3}, wrong {counts['wrong']}")
    print(json.dumps(labs.summary([counts for counts, _ in results.values()])))
    verdicts = [verdict for _, some in results.values() for verdict in some]
    probability, right = np.array(verdicts).T
    for number in np.unique(bins := np.digitize(probability, BINS)):
        chosen = bins == number
        print(
            f"Probability {probability[chosen].mean():.2f}: {right[chosen].sum():.0f} of {chosen.sum()} right"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="*", default=sorted(DATA.glob("labs/validation/*")))
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    print_scores({s.name: counted(s / "truth.json", [s / "images"], arguments.model) for s in arguments.sets})
