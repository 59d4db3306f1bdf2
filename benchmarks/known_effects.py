"""Simulated experiments with a known truth: a halved signal, no effect at all, and fewer lipid granules."""

import argparse
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import tifffile
from common import wormsight

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from experiment.studies import study_of

from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.simulate.field import simulate_field

GAIN_OF_DAY = {"1": 1.0, "2": 1.6, "3": 0.6}
GRANULES = 30  # in a vehicle worm


def run(root: Path, command: str, wells: int, image_of) -> None:
    """Three days, each with `wells` control wells and as many treated ones, from files to the report."""
    entries = []
    (root / "images").mkdir(parents=True, exist_ok=True)
    for row, (day, gain) in zip("BCD", GAIN_OF_DAY.items(), strict=True):
        for column in range(2 * wells):
            well, treated = f"{row}{column + 1:02}", column >= wells
            entries.append(Entry("treated" if treated else "control", well=well, replicate=day))
            for name, plane in image_of(len(entries), gain, 0.5 if treated else 1.0).items():
                tifffile.imwrite(root / "images" / f"{well}_{name}.tif", plane)
    Layout(tuple(entries)).save(root / "layout.csv")
    wormsight("segment", root / "images", "--out", root / "results")
    wormsight(command, root / "results", "--layout", root / "layout.csv", "--control", "control")


def reporter(seed: int, gain: float, level: float) -> dict[str, np.ndarray]:
    channels = simulate_field(seed, signal=200 * gain * level)[0].channels
    return {"BF": channels["bright"], "GFP": channels["gfp"]}


def nile_red(seed: int, gain: float, level: float) -> dict[str, np.ndarray]:
    """Fluorescence alone: a dim body, and a share of the vehicle's granules at unchanged brightness."""
    rng = np.random.default_rng(seed)
    field, worms = simulate_field(seed, signal=150 * gain)
    granules = np.zeros(field.shape, np.float32)
    for worm in worms:
        # Apart from each other: overlapping granules add up, and the count would follow the overlaps.
        gut = rng.choice(worm.midline[20:80:2], round(GRANULES * level), replace=False)
        x, y = np.rint(gut).astype(int).T
        granules[y, x] = gain * 4000 * rng.uniform(0.5, 1.5, len(x))
    return {"red": (field.channels["gfp"] + cv2.blur(granules, (2, 2))).round().astype(np.uint16)}


def false_positives(experiments: int, days: int, wells: int, unit: str | None) -> float:
    """Days differ by 30 %, a group on a day by 8 %, wells by 10 % and worms by 20 %; groups do not."""
    rng, found = np.random.default_rng(0), 0
    day, group, well, _ = np.indices((days, 2, wells, 10)).reshape(4, -1)
    names = [f"{d}-{g}-{w}" for d, g, w in zip(day, group, well, strict=True)]
    design = {
        "image": names,
        "condition": group.astype(str),
        "replicate": day.astype(str) if days > 1 else "",
    }
    for _ in range(experiments):
        noise = rng.normal(0, 0.3, days)[day] + rng.normal(0, 0.1, (days, 2, wells))[day, group, well]
        noise += rng.normal(0, 0.2, len(day)) + (days > 1) * rng.normal(0, 0.08, (days, 2))[day, group]
        study = study_of(design | {"area_px": np.exp(noise)}, "0", unit=unit)
        found += compare_groups(study, ["area_px"])["p_adjusted"][1] < 0.05
    return 100 * found / experiments


def print_lipids(root: Path, how: str) -> None:
    row = pd.read_csv(root / "results/lipids.csv").iloc[1]
    print(
        f"Half the granules, stained at 0.6 to 1.6 times by day, {how}: {row.percent_of_control:.1f} "
        f"± {row.percent_sd:.1f} % (truth 50), p = {row.p_adjusted:.2g}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["halved", "null", "lipids"])
    parser.add_argument("--wells", type=int, default=6, choices=range(1, 13), help="of a group on one day")
    parser.add_argument("--experiments", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the reports")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.keep or Path(scratch)
        if arguments.only in (None, "halved"):
            run(root / "halved", "analyze", arguments.wells, reporter)
            table = pd.read_csv(root / "halved/results/comparisons.csv").query("condition == 'treated'")
            for row in table[table["measure"].str.lower().str.startswith("gfp")].itertuples():
                print(f"Halved signal, {row.measure}: {row.percent_of_control:.1f} % (truth 50)")
        if arguments.only in (None, "lipids"):
            run(root / "lipids", "lipids", arguments.wells, nile_red)
            print_lipids(root / "lipids", "by default")
            layout = "--layout", root / "lipids/layout.csv", "--control", "control"
            wormsight("lipids", root / "lipids/results", *layout, "--share", 2)
            print_lipids(root / "lipids", "with --share 2")
    if arguments.only in (None, "null"):
        for design in ((3, 3, None), (1, 6, None), (3, 3, "worm")):
            share = false_positives(arguments.experiments, *design)
            print(
                "No effect, {} day(s) of {} wells, unit {}:".format(*design[:2], design[2] or "by default"),
                end=" ",
            )
            print(f"p < 0.05 in {share:.1f} % of {arguments.experiments} experiments")


if __name__ == "__main__":
    main()
