"""The model's scores on real images, with default settings, by ../shared/tools/score.py.

The shipped model has learnt from every raft and WorMe image, so those rows need its predecessor, which
has not: `make model` leaves it in build/model/left-out.model.
"""

import argparse
import json
import tempfile
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import tifffile
from common import DATA, segmented_and_scored, truth_of_some

from wormsight import ResultsFolder, import_labels
from wormsight.geometry.scaling import resized, scaled_shape

LEFT_OUT = tomllib.loads((Path(__file__).parents[1] / "recipes" / "5-mistakes.toml").read_text())[
    "validation_images"
]
FIGURES = ("pq", "rq", "s50", "s_mean", "pixel_f1", "heads", "fp", "fn")


def is_left_out(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in LEFT_OUT)


def rescaled_set(truth: Path, images: Path, scale: float, out: Path) -> tuple[Path, Path]:
    out.mkdir()
    coco = json.loads(truth.read_text())
    for image in coco["images"]:
        pixels = tifffile.imread(images / image["file_name"])
        image["height"], image["width"] = scaled_shape(pixels.shape, scale)
        tifffile.imwrite(out / image["file_name"], resized(pixels, (image["height"], image["width"])))
    for worm in coco["annotations"]:
        size, counts = worm["segmentation"]["size"], worm["segmentation"]["counts"]
        mask = np.repeat(np.arange(len(counts)) % 2, counts).reshape(size[::-1]).T
        mask = resized(mask.astype(np.float32), scaled_shape(size, scale)) > 0.5
        changes = np.flatnonzero(np.diff(mask.T.ravel(), prepend=False))
        worm["segmentation"] = {
            "size": mask.shape,
            "counts": np.diff(changes, prepend=0, append=mask.size).tolist(),
        }
        worm.pop("keypoints", None)
    (out / "truth.json").write_text(json.dumps(coco))
    return out / "truth.json", out


def compared_worms(truth: Path, images: Path, found: Path) -> tuple[list[tuple[float, bool]], float]:
    """Each found worm's confidence and whether it is wrong (IoU <= 0.5), and the ratio of median lengths."""
    import_labels(truth, images, found.with_suffix(".truth"))
    labelled = {
        Path(r.source.name).name: r for r in ResultsFolder.open(found.with_suffix(".truth")).records()
    }
    verdicts, lengths, true_lengths = [], [], []
    for record in ResultsFolder.open(found).records():
        true = labelled[Path(record.source.name).name]
        true_lengths += [worm.length for worm in true.real_worms if worm.included]
        for worm in record.real_worms:
            on_labels = (
                sum(worm.mask.shared_area(other.mask) for other in true.real_worms) > worm.mask.area / 2
            )
            if true.complete or on_labels:
                verdicts.append(
                    (worm.confidence, max(worm.mask.iou(other.mask) for other in true.real_worms) <= 0.5)
                )
                lengths += [worm.length] * worm.included
    return verdicts, float(np.nanmedian(lengths) / np.nanmedian(true_lengths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="instead of the shipped one, for the test sets")
    parser.add_argument("--left-out-model", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work, wells = Path(scratch), DATA / "bbbc010" / "test"
        sets = {
            "bbbc010/test, bright-field": (wells / "truth.json", wells / "brightfield", arguments.model),
            "bbbc010/test, fluorescence": (
                wells / "truth-fluorescence.json",
                wells / "fluorescence",
                arguments.model,
            ),
            "segelegans": (
                DATA / "segelegans" / "truth.json",
                DATA / "segelegans" / "images",
                arguments.model,
            ),
        }
        if model := arguments.left_out_model:
            for name in ("worme", "rafts"):
                truth = truth_of_some(DATA / name / "truth.json", is_left_out, work / f"{name}.json")
                sets[f"{name}, left out"] = truth, DATA / name / "images", model
            for scale in (0.4, 2):
                resized_set = rescaled_set(truth, DATA / "rafts" / "images", scale, work / f"x{scale}")
                sets[f"rafts, left out, x {scale}"] = *resized_set, model
        verdicts = []
        for number, (name, (truth, images, model)) in enumerate(sets.items()):
            scores = segmented_and_scored(truth, images, work / f"found{number}", model)
            worms, length_ratio = compared_worms(truth, images, work / f"found{number}")
            verdicts += [] if " x " in name else worms
            figures = ", ".join(f"{key} {scores[key]:.3f}" for key in FIGURES if key in scores)
            print(
                f"{name} ({scores['images']} images): {figures}, median length {length_ratio - 1:+.1%}",
                flush=True,
            )
    wrong = [is_wrong for _, is_wrong in sorted(verdicts)]
    caught = sum(wrong[: len(wrong) // 5])
    print(f"The least confident fifth of {len(wrong)} worms holds {caught} of {sum(wrong)} errors.")


if __name__ == "__main__":
    main()
