import subprocess
import sys

import numpy as np
import pytest
import tifffile
from results.plates import rows

import wormsight as ws
from wormsight.simulate.spotted import spotted_worm


@pytest.fixture
def labelled(tmp_path):
    image, worm, _ = spotted_worm(0, 12, peaks=(600, 600), width=16, size=1.1)
    (tmp_path / "in").mkdir()
    tifffile.imwrite(tmp_path / "in/a.tif", image)
    tifffile.imwrite(tmp_path / "a_labels.tif", worm.mask.full(image.shape).astype(np.uint16))
    return tmp_path / "a_labels.tif", tmp_path / "in", tmp_path / "out"


def test_the_command_counts_spots_says_what_is_blank_and_remembers(labelled):
    labels, images, out = labelled
    command = [sys.executable, "-m", "wormsight", "import", labels, "--images", images, "--out", out]
    said = subprocess.check_output([*command, "--spots", "intensity", "--region", "head=0-15"], text=True)
    assert "1 included worm: the head is unsure" in said
    (worm,) = rows(out / "worms.csv")
    assert (worm["intensity_spots"], worm["intensity_head_mean_corrected"]) == ("12", "")
    assert [row["spot"] for row in rows(out / "spots.csv")] == [str(n) for n in range(1, 13)]
    marked = (out / "overlays/a.tif.jpg").read_bytes()
    said = subprocess.check_output([*command, "--spots", "none"], text=True)
    assert "--region head=0-15" in said and not (out / "spots.csv").exists()
    assert (out / "overlays/a.tif.jpg").read_bytes() != marked


def test_a_rerun_adds_measures_to_the_same_worms_and_a_refusal_loses_nothing(labelled):
    _, images, out = labelled
    ws.import_labels(*labelled)
    run = ws.segment_images(images, out, assays=ws.Assays.of(spots="intensity"))
    assert run.segmented == 0 and ws.worm_table(out)["intensity_spots"].tolist() == [12]
    before = (out / "worms.csv").read_bytes()
    for asked, cause in [
        ({"assays": ws.Assays.of(stain="oil-red-o")}, "this picture is grey"),
        ({"assays": ws.Assays.of(spots="gfp")}, "none of the channels"),
        ({"settings": ws.SegmentSettings(limits=ws.Limits(min_length_um=5))}, "records no pixel size"),
    ]:
        with pytest.raises(ws.WormsightError, match=cause):
            ws.segment_images(images, out, **asked)
    assert (out / "worms.csv").read_bytes() == before and run.folder.tables_are_current()


def test_limits_in_micrometres_follow_the_pixel_size(labelled):
    _, images, out = labelled
    ws.import_labels(*labelled)
    settings = ws.SegmentSettings(limits=ws.Limits().with_sizes(min_length="0.8 mm", max_width="40"))
    for size, included in ((4, True), (3, False)):  # it is about 250 pixels long
        ws.segment_images(images, out, options=ws.ReadOptions(pixel_size=size), settings=settings)
        assert ws.worm_table(out)["included"].tolist() == [included]


@pytest.mark.parametrize("text", ["1,200", "8 cm", "long", "nan"])
def test_a_size_that_cannot_be_read_is_refused(text):
    with pytest.raises(ws.WormsightError, match="--min-length is pixels"):
        ws.Limits().with_sizes(min_length=text)
