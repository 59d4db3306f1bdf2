"""Changes to how images are read or segmented reach all of them."""

import shutil
import threading

import pandas as pd
import pytest

from wormsight.app.control.queue import short_names
from wormsight.results.batch import segment
from wormsight.segment.settings import SegmentSettings


def test_new_names_and_pixel_size_reach_reviewed_images_of_a_copied_experiment(user, plate, tmp_path):
    images, _ = plate
    for path in images.glob("[CD]*"):
        path.unlink()
    (layout := tmp_path / "layout.csv").write_text("image,condition\nB02_w2.tif,N2\n")
    user.drop(images)
    user.choose(user.step.confirm.marker, "w2")
    user.click("Find the worms")
    user.wait()
    user.press("Return")
    user.drop(layout)
    assert user.step.conditions.layout.conditions == ["N2"]
    user.app.close()
    for folder in (images, images.with_name("plate results")):
        shutil.copytree(folder, tmp_path / "copy" / folder.name)

    user.drop(copy := tmp_path / "copy" / "plate results")
    user.click("Open")
    user.click("Change channels")
    user.wait()
    assert user.step.confirm.inputs == [copy.with_name("plate")]
    user.type("bright=w1,gfp=w2", user.step.confirm.channels)
    user.type("3", user.step.confirm.pixel_size)
    user.click("Open without")
    user.wait()
    worms = pd.read_csv(copy / "worms.csv")
    assert worms["image"].nunique() == 2 and worms["gfp_mean"].notna().all()
    assert (worms["length_um"] / worms["length_px"]).tolist() == pytest.approx([3] * len(worms), rel=1e-3)
    assert user.app.project.folder.manifest.settings.head_marker == "gfp"


def test_images_that_a_stopped_rerun_left_outdated_are_offered_again(user, plate, tmp_path):
    image, stop = plate[0] / "B02_w1.tif", threading.Event()
    segment(image, tmp_path / "out")
    stop.set()
    segment(image, tmp_path / "out", settings=SegmentSettings(worm_width=14), cancel=stop)
    user.drop(tmp_path / "out")
    user.click("Find worms in 1 image")
    user.wait()
    assert not user.app.queue.waiting and len(pd.read_csv(tmp_path / "out" / "worms.csv"))


def test_the_list_shows_the_part_of_a_name_that_differs():
    guids = "ABB5DA61-DCF0-4F2D-9061-DF24E65E73E1", "0F7D930C-685A-46C3-A5CE-26C21ED74586"
    names = [f"Plate 2_{well}_w1_[{guid}].tif" for well, guid in zip(("M08", "M11"), guids, strict=True)]
    assert list(short_names(names).values()) == ["M08", "M11"]
    for names in (["a.tif"], ["a.tif", "a.png"], ["a.tif", "a_a.tif"], []):
        assert list(short_names(names).values()) == names
