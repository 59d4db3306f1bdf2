"""From files as instruments name them to the right number. The drug raises the reporter 2.5-fold."""

import numpy as np
import pytest
import tifffile
from images.schemes import pixels
from results.plates import Threshold, rows

from wormsight import analyze, segment_images

WELLS = {"B02": 1, "C02": 1, "D02": 1, "B05": 2.5, "C05": 2.5, "D05": 2.5}


def compared(root, names, wells=WELLS):
    for seed, (well, effect) in enumerate(wells.items()):
        for plane, pair in enumerate(names):
            gfp = (200 + effect * (pixels(seed, 1, plane) - 200.0)).astype(np.uint16)
            for name, image in zip(pair, (pixels(seed, 0, plane), gfp), strict=True):
                path = root / "images" / name.format(well=well, day=10 + seed % 2)
                path.parent.mkdir(parents=True, exist_ok=True)
                tifffile.imwrite(path, image)
    lines = [f"{well},{'drug' if effect > 1 else 'vehicle'}" for well, effect in wells.items()]
    (root / "layout.csv").write_text("\n".join(["well,condition", *lines]))
    assert not segment_images(root / "images", root / "out", model=Threshold(2400)).problems
    (gfp,) = [
        column.removesuffix("_file") for column in rows(root / "out/images.csv")[0] if "_file" in column
    ]
    analyze(root / "out", root / "layout.csv", "vehicle", measures=[f"{gfp}_mean_corrected"])
    return next(row for row in rows(root / "out/comparisons.csv") if row["condition"] == "drug")


@pytest.mark.parametrize(
    "pair",
    [
        ("{well}_02_1_1_Bright Field_001.tif", "{well}_02_2_1_GFP_001.tif"),
        ("P_{well}_T0001F001L01A01Z01C01.tif", "P_{well}_T0001F001L01A02Z01C02.tif"),
        ("{well}_F{day}_Ph.tif", "{well}_F{day}_Ch1.tif"),
    ],
)
def test_channels_are_paired_and_wells_found(pair, tmp_path):
    drug = compared(tmp_path, [pair])
    assert float(drug["percent_of_control"]) == pytest.approx(250, rel=0.1) and drug["n"] == "3"


def test_the_planes_of_one_well_are_no_replicates(tmp_path):
    names = [[f"TimePoint_1/ZStep_{z}/{{well}}_w{w}.tif" for w in (1, 2)] for z in (1, 2, 3)]
    drug = compared(tmp_path, names, {"B02": 1, "B05": 2.5})
    assert (drug["n"], drug["p"]) == ("1", "")
    assert [(row["well"], row["z"], row["time"]) for row in rows(tmp_path / "out/images.csv")[:3]] == [
        ("B02", "1", "1"), ("B05", "1", "1"), ("B02", "2", "1"),
    ]  # fmt: skip
