import tifffile
from results.plates import rows

import wormsight as ws
from wormsight.simulate.spotted import spotted_worm


def test_regions_spots_and_a_limit_in_micrometres_are_set_in_the_window(user, tmp_path):
    image, worm, _ = spotted_worm(0, 12, peaks=(600, 600))
    (tmp_path / "in").mkdir()
    tifffile.imwrite(tmp_path / "in/a.tif", image)
    tifffile.imwrite(tmp_path / "a_labels.tif", worm.mask.full(image.shape).astype("u2"))
    out = tmp_path / "out"
    ws.import_labels(tmp_path / "a_labels.tif", tmp_path / "in", out, ws.ReadOptions(pixel_size=2))
    user.drop(out)
    user.click("Settings")
    user.choose(user.step.assays.stain, "Oil Red O")
    user.click("Apply to all")
    assert "this picture is grey" in user.message and "--" not in user.message

    user.choose(user.step.assays.stain, "None")
    user.choose(user.step.assays.spots, "Count in intensity")
    user.type("head=0-15", user.step.assays.regions)
    user.type("1200", user.step.limits["min_length"])
    user.click("Apply to all")
    assert "micrometres or in pixels?" in user.message
    assert not user.app.project.folder.manifest.settings.limits.min_length
    user.type("1.2 mm", user.step.limits["min_length"])
    user.click("Apply to all")
    user.wait()
    (row,) = rows(out / "worms.csv")
    assert (row["intensity_spots"], row["exclusion"]) == ("12", "outside_limits")
    assert "intensity_head_mean_corrected" in row
    user.wait(lambda: user.step.overlay.spots.circles)
    assert len(user.step.overlay.spots.circles[0]) == 12
