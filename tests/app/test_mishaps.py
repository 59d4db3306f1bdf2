"""Bad input, interruptions and other programs."""

import shutil
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pytest
import tifffile
from editing import scene
from qtpy.QtCore import QPoint

from wormsight.exchange.exporting import export_labels
from wormsight.results.folder import ResultsFolder
from wormsight.simulate.field import simulate_field


def test_bad_input_gets_a_message_and_the_app_goes_on(user, plate, tmp_path):
    images, _ = plate
    user.drop(tmp_path / "gone")
    assert "no such file" in user.message
    (tmp_path / "notes.tif").write_text("no picture")
    user.drop(tmp_path / "notes.tif")
    assert "notes.tif" in user.step.page.text.toPlainText() and not user.step.confirm.go.isEnabled()

    user.drop(images)
    user.type("big", user.step.confirm.pixel_size)
    user.click("Find the worms")
    assert "must be a number" in user.message and not user.app.is_open
    user.type("", user.step.confirm.pixel_size)
    user.click("Find the worms")
    user.wait()
    user.press("F")
    user.press("-")
    user.click("Settings")
    user.pick_file("Load a model", tmp_path / "notes.tif")
    assert "not a wormsight model" in user.message
    user.type("9", user.step.limits["min_width"])
    user.type("5", user.step.limits["max_width"])
    user.click("Apply to all")
    assert "no worm could pass" in user.message and "--" not in user.message

    user.click("Review")
    (images / user.app.queue.beside(shown := user.current.editor.name, 1)).write_bytes(b"")
    user.press("Right")
    assert "empty" in user.message and user.current.editor.name == shown
    user.press("Right")
    assert user.current.editor.name != shown and user.worms


def test_a_stack_and_a_doubtful_pairing_are_settled_in_the_window(user, tmp_path):
    tifffile.imwrite(
        tmp_path / "z.tif", np.stack([scene.picture()] * 5), imagej=True, metadata={"axes": "ZYX"}
    )
    user.drop(tmp_path / "z.tif")
    confirm = user.step.confirm
    assert not confirm.go.isEnabled() and confirm.planes["z"].isVisible()
    user.type("max", confirm.planes["z"])
    user.press("Return")
    user.wait()
    assert confirm.go.isEnabled()

    (tmp_path / "pairs").mkdir()
    for number in range(6):
        field, _ = simulate_field(number, shape=(160, 200), count=3, width=8)
        tifffile.imwrite(tmp_path / "pairs" / f"{number // 2}_ch0{number % 2}.tif", field.image)
    user.drop(tmp_path / "pairs")
    assert not confirm.go.isEnabled() and "--" not in user.step.page.text.toPlainText()
    user.click("Each is an image")
    user.wait()
    assert confirm.go.isEnabled() and len(confirm.proposal.found.sources) == 6


def test_roles_and_channel_names_are_changed_by_clicking(user, tmp_path):
    for seed, name in enumerate(["B02_1", "B02_2", "C03_1", "C03_2"]):
        field, _ = simulate_field(seed, shape=(160, 200), count=3, width=8)
        calibration = {"resolution": (5650, 5650), "resolutionunit": "centimeter"} if seed else {}
        for channel, pixels in zip("xy", field.channels.values(), strict=True):
            tifffile.imwrite(tmp_path / f"{name}_{channel}.tif", pixels, **calibration)
    user.drop(tmp_path)
    confirm, table, cards = user.step.confirm, user.step.page.table, user.step.page.cards
    assert [box.currentText() for box in table.roles] == ["Well", "Site", "Channel"]
    assert "1 image of 4" in confirm.pixel_note.text() and "1.77" in confirm.pixel_note.text()
    user.type("gfp", cards.names[1])
    user.press("Return")
    user.wait()
    user.choose(table.roles[1], "Time")
    user.click(cards.segmented[1].mapTo(user.window, QPoint(8, 8)))
    user.wait()
    found = [(s.name, s.channels[0].name, s.place.well, s.place.time) for s in confirm.proposal.found.sources]
    assert found[:2] == [("B02_1_y.tif", "gfp", "B02", "1"), ("B02_2_y.tif", "gfp", "B02", "2")]
    assert [box.currentText() for box in table.roles] == ["Well", "Time", "Channel"]
    user.click("Open without")
    user.wait()
    assert user.app.project.folder.manifest.options.pattern == "{well}_{time}_{channel}.tif"


def test_a_stopped_run_goes_on_after_reopening(user, plate):
    images, truth = plate
    user.drop(images)
    with patch("wormsight.results.workers.cores", return_value=1):
        user.press("Return")
        user.wait(lambda: user.app.tasks.busy("segment") and user.main.status.stop.isVisible())
        user.click("Stop")
        user.wait()
    assert user.message.startswith("Stopped") and user.app.queue.waiting
    user.drop(images.with_name("plate results"))
    user.click("Find worms in")
    user.wait()
    assert not user.app.queue.waiting and user.app.project.folder.names() == sorted(truth)


def test_without_the_training_extra_teach_says_how_to_get_it(user, tmp_path):
    user.drop(scene.results(tmp_path).path)
    with patch("wormsight.extras.find_spec", return_value=None):
        user.click("Teach")
    assert "pip install" in user.step.notice.text() and not user.step.start.isEnabled()


def test_results_whose_model_is_gone_are_not_redone_with_another(user, tmp_path):
    folder = scene.results(tmp_path)
    shutil.rmtree(folder.path / "models")
    user.drop(folder.path)
    user.click("Settings")
    user.click("Apply to all")
    user.wait()
    assert "not in the results folder" in user.message
    assert user.current.record.model == scene.tree().file.digest


def test_outlines_of_another_program_are_imported(user, tmp_path):
    export_labels(scene.results(tmp_path), "coco", tmp_path / "truth.json")
    shutil.rmtree(tmp_path / "results")
    user.drop(tmp_path / "images")
    user.pick_file("Import outlines", tmp_path / "truth.json")
    assert user.current.record.reviewed and len(user.worms) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="xdotool presses the keys")
def test_a_killed_app_has_lost_nothing_and_kept_other_writers_out(user, tmp_path):
    folder = scene.results(tmp_path)
    process = subprocess.Popen([sys.executable, "-m", "wormsight", "app", folder.path])
    try:
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "results - wormsight"]
        window = subprocess.run(
            search, capture_output=True, text=True, timeout=90, check=True
        ).stdout.split()[0]
        subprocess.run(["xdotool", "windowfocus", "--sync", window, "key", "Down", "x", "1"], check=True)
        user.wait(lambda: folder.read("worms 0.tif").worms[0].excluded == "dead", seconds=60)
        user.drop(folder.path)
        assert "another wormsight window" in user.message and not user.app.is_open
    finally:
        process.kill()
        process.wait()
    user.drop(folder.path)
    assert user.worms[0].excluded == "dead"
    user.wait(ResultsFolder.open(folder.path).tables_are_current)
    assert "dead" in (folder.path / "worms.csv").read_text()


@pytest.mark.filterwarnings("ignore")
def test_the_plugin_works_in_naparis_own_window(screen, tmp_path):
    import napari
    from app.user import User

    folder, viewer = scene.results(tmp_path), napari.Viewer()
    try:
        _, main = viewer.window.add_plugin_dock_widget("wormsight")
        user = User(main=main)
        main.open([folder.path])
        user.wait()
        assert [layer.name for layer in viewer.layers] == ["intensity"]
        user.click(scene.LONE.midline[50])
        user.press("Del")
        assert not scene.match(folder.read("worms 0.tif").real_worms, scene.LONE)
        user.press("Ctrl+Z", "X")
        assert [layer.name for layer in viewer.layers] == ["intensity"]
    finally:
        viewer.close()
    with folder.writing():
        assert "unusable" in (folder.path / "worms.csv").read_text()
