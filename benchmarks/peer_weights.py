"""Fits the weights in segment/tracing/peers.py to a model's outlines in labs/train."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import DATA
from other_labs import labs, read
from sklearn.linear_model import LogisticRegression

from wormsight import ResultsFolder, export_labels, segment_images
from wormsight.segment.tone import TonedPyramid
from wormsight.segment.tracing import peers
from wormsight.worm import Flag

MOST_IMAGES, MOST_WEIGHT = 8, 40  # of one set


def outlines_in(folder: Path, model: Path) -> tuple[list[np.ndarray], list[bool], int]:
    """The terms of each outline, whether it is one whole worm, and how many worms there are."""
    files, truth = sorted((folder / "images").iterdir()), read(folder / "truth.json")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        segment_images(files[:: -(-len(files) // MOST_IMAGES)], out, model=model)
        export_labels(out, "coco", Path(scratch, "out.json"))
        records, found = list(ResultsFolder.open(out).records()), read(Path(scratch, "out.json"))
    terms, right, count = [], [], 0
    for record in records:
        name, image = record.source.path.name, TonedPyramid(record.read_field().image)
        count += labs.count_image(*truth[name], [])["worms"]
        pairs = [
            (w, x) for w, x in zip(record.real_worms, found[name][1], strict=True) if w.midline is not None
        ]
        looks = [peers.Look.of(image, worm.midline, worm.width) for worm, _ in pairs]
        for (worm, outline), look in zip(pairs, looks, strict=True):
            alone = labs.count_image(*truth[name], [{**outline, "included": True}])
            if Flag.EDGE not in worm.flags and (alone["found"] or alone["wrong"]):
                terms.append(
                    look.terms(worm.confidence, peers.Look.plainest(looks, [w.confidence for w, _ in pairs]))
                )
                right.append(bool(alone["found"]))
    return terms, right, count


def fitted(sets: list[tuple[list[np.ndarray], list[bool], int]]) -> np.ndarray:
    terms, right = (np.array([x for one in sets for x in one[k]]) for k in (0, 1))
    weights = [min(1, MOST_WEIGHT / len(one[1])) for one in sets for _ in one[1]]
    fit = LogisticRegression().fit(terms[:, :-1], right, weights)
    return np.append(fit.coef_[0], fit.intercept_)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    model = parser.parse_args().model
    peers.WEIGHTS[:] = 1, 0, 0, 0  # the judge's own word
    print(fitted([outlines_in(folder, model) for folder in sorted(DATA.glob("labs/train/*"))]).round(2))
