"""Finding earlier work, and images that have moved."""

import shutil

import tifffile
from editing import scene
from qtpy.QtCore import QPoint
from qtpy.QtWidgets import QDialog, QTextBrowser

from wormsight.app.control.existing_results import existing_results
from wormsight.results.moved_images import relocate


def test_moved_images_are_known_by_their_pixels_and_no_result_changes(tmp_path):
    folder = scene.results(tmp_path, count=2)
    before = folder.index(), (folder.path / "worms.csv").read_bytes()
    (tmp_path / "disk").mkdir()
    moved = shutil.move(tmp_path / "images", tmp_path / "disk" / "renamed")
    (tmp_path / "disk" / "images").mkdir()
    tifffile.imwrite(tmp_path / "disk" / "images" / "worms 0.tif", scene.picture(7))
    tifffile.imwrite(moved / "worms 1.tif", scene.picture(8))
    outcome = relocate(folder, tmp_path / "disk")
    assert outcome.lost == ["worms 1.tif"] and outcome.follow(tmp_path / "images") == moved
    assert folder.read("worms 0.tif").source.path == moved / "worms 0.tif"
    folder.write_tables()
    assert (folder.index(), (folder.path / "worms.csv").read_bytes()) == before
    assert [earlier.path for earlier in existing_results([moved], [folder.path])] == [folder.path]
    assert not existing_results([tmp_path / "disk" / "images"], [folder.path])


def test_coming_back_by_the_images_the_recent_list_and_after_a_move(user, tmp_path):
    folder = scene.results(tmp_path, count=2)
    user.drop(folder.path)
    user.press("Down", "X", "N")
    with user.answering(tmp_path / "images"):
        user.press("Ctrl+O")  # even from a text field
    user.wait()
    assert "You have edited 1." in user.texts()
    user.press("Return")
    user.wait()
    assert user.app.project.folder.path == folder.path and user.main.tabs["Review"].isChecked()

    user.app.close()
    (tmp_path / "images").rename(tmp_path / "elsewhere")
    user.click("results")
    user.wait()
    assert user.current is None and "Locate images" in user.message
    user.pick_file("Locate images", folder.path)
    assert "None of the missing images" in user.message
    user.pick_file("Locate images", tmp_path)
    assert user.message.startswith("Found 2 images") and user.worms

    user.main.help.menu().actions()[1].trigger()
    (manual,) = (dialog for dialog in user.window.findChildren(QDialog) if dialog.windowTitle() == "Help")
    browser = manual.findChild(QTextBrowser)
    user.wait()
    assert browser.cursorForPosition(QPoint(30, 8)).block().text() == "Keys in the gallery"
    manual.close()
