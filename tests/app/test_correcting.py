"""The real window, driven by mouse and keys."""

import csv

import numpy as np
import pytest
import tifffile
from app.user import RIGHT as RIGHT_BUTTON
from app.user import User
from editing import scene
from editing.scene import EMPTY_PLACE, JOINT, LEFT, LONE, RIGHT, SMALL, match
from qtpy.QtCore import QPoint, QPointF

from wormsight.results.encoding import same_content
from wormsight.results.folder import ResultsFolder
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.simulate.field import simulate_field


@pytest.fixture
def results(tmp_path):
    folder = scene.results(tmp_path, count=3)
    return folder.path


def rows(results, image):
    with (results / "worms.csv").open(encoding="utf-8") as file:
        return {int(row["worm"]): row for row in csv.DictReader(file) if row["image"] == image}


def test_correct_close_reopen_and_train(user, results):
    user.drop(results)
    name = user.current.editor.name
    assert "wormsight" in user.window.windowTitle()
    assert not any(match(user.worms, true) for true in (LEFT, RIGHT, SMALL))

    user.press("D")
    for point in EMPTY_PLACE:
        user.click(point)
    user.press("Return", "W")
    user.drag([(160, 226), (160, 240)])
    drawn = user.current.worm
    assert np.allclose(drawn.clicks, EMPTY_PLACE, atol=1)
    assert drawn.included and drawn.width == pytest.approx(14, abs=1)

    user.press("L")
    user.drag(JOINT)
    assert match(user.worms, LEFT) and match(user.worms, RIGHT)
    user.press("S")
    user.drag(SMALL.midline[40:61:5])
    assert match(user.worms, SMALL)

    user.press("Esc", "Esc", "Del")
    user.click(LONE.midline[50])
    user.click(RIGHT.midline[50])
    assert not match(user.worms, LONE) and not match(user.worms, RIGHT)
    user.press("Ctrl+Z")
    assert len(user.worms) == 4
    user.press("Return")
    assert user.current.editor.name != name
    user.press("Return")
    user.wait(lambda: len(rows(results, name)) == 4)  # the tables follow by themselves
    edited = user.app.project.folder.read(name)
    user.window.close()

    later = User()
    later.drop(results)
    later.click(later.cell(later.main.images.table, later.app.queue.names.index(name), 0))
    assert same_content(later.current.record, edited, results)
    assert edited.reviewed and len(edited.guidance.strokes) == 2
    assert all(match(later.worms, true) for true in (LEFT, RIGHT, SMALL, drawn))

    later.click("Teach")
    later.type("0.02", later.step.minutes)
    later.click("Start teaching")
    later.wait()
    taught = later.step.taught
    assert taught, later.message
    assert len(taught.outcome.learnt_from) == len(taught.outcome.set_aside) == 1
    assert taught.outcome.steps and taught.model.digest != ModelFile.read(SHIPPED_MODEL).digest
    assert "Before" in later.step.scores.text()
    later.click("Keep the new model")
    later.wait()
    models = {summary.reviewed: summary.model for summary in later.app.queue.summaries.values()}
    assert models == {True: scene.tree().file.digest, False: taught.model.digest}
    later.click("Export")
    later.pick_file("As from SegBio", results.parent)  # each image's layers come from its own model
    assert len(list((results.parent / "wormsight editor").glob("*_seed.png"))) == 3
    later.click("Score it")
    later.wait()
    assert "Of your worms, it had found" in later.texts()
    later.click("Settings")
    later.click("Back to the previous")
    later.wait()
    assert {summary.model for summary in later.app.queue.summaries.values()} == {scene.tree().file.digest}
    later.close()


def test_review_needs_no_mouse(user, results):
    user.drop(results)
    name = user.current.editor.name
    user.press("Tab")
    merged = user.current.worm
    assert merged.length > 400
    user.press("C", "C")
    assert match(user.worms, LEFT) and match(user.worms, RIGHT)
    user.press("M", "M")
    assert user.current.worm.mask.iou(merged.mask) > 0.95
    user.press("X", "1", "Down", "F", "N")
    user.type("=dim, Fig 2")  # its letters are keys of tools too
    user.press("Return")
    assert user.current.editor.name == name
    user.press("Return", "Ctrl+Z")
    assert user.current.editor.name == name and not user.current.record.reviewed
    user.press("Ctrl+Y")
    user.window.close()
    first, second = rows(results, name).values()
    assert (first["included"].lower(), first["exclusion"]) == ("false", "dead")
    assert (second["note"], float(second["head_confidence"])) == ("'=dim, Fig 2", 1)


def test_the_selected_worm_shows_the_numbers_of_the_table(user, results):
    user.drop(results)
    user.click(LONE.midline[50])
    for keys, origin in (([], "model"), (["+", "+"], "corrected")):
        user.press(*keys)
        user.wait(lambda: user.app.project.folder.tables_are_current() and user.step.card.values.text())
        row, shown = (
            rows(results, user.current.editor.name)[user.current.selected],
            user.step.card.values.text(),
        )
        assert row["origin"] == origin and f"Width {float(row['width_px']):.3g} px" in shown
        assert f"intensity {float(row['intensity_mean_corrected']):.0f}" in shown


def test_escape_cancels_and_a_drawing_that_is_broken_off_does_not_count(user, results):
    user.drop(results)
    before = user.current.record
    user.press("D")
    for point in EMPTY_PLACE[:3]:
        user.click(point)
    user.press("Esc", "Ctrl+Y", "L")
    user.drag(JOINT, release=False)
    user.press("Esc")
    user.release(JOINT[-1])
    stored = user.app.project.folder.read(before.source.name)
    assert same_content(stored, before, results) and not stored.edited

    user.press("D")
    for point in EMPTY_PLACE[:2]:
        user.click(point)
    user.press("Right", "Left")
    assert user.worms[-1].exclusion == "unfinished drawing" and user.worms[-1].width < 25


def test_points_brush_and_threshold(user, results):
    user.drop(results)
    user.click(LONE.midline[50])
    user.press("P")
    user.drag([LONE.midline[50], LONE.midline[50] + (0, 10), LONE.midline[50] + (0, 20)])
    assert user.current.worm.mask.contains(LONE.midline[[50]] + (0, 24))
    user.click(user.current.worm.clicks[5], RIGHT_BUTTON)
    user.click((275, 170))
    assert len(user.current.worm.clicks) == 11 and user.current.worm.mask.right > 270

    area = user.current.worm.mask.area
    user.press("B", "]", "]")
    user.drag([(140, 130), (140, 110)])
    assert user.current.worm.mask.area > area + 50
    user.press("E")
    user.drag([(200, 110), (200, 190)])
    corrected = user.current.worm.mask
    assert corrected.right < 205

    user.click(
        user.step.toolbox.threshold.mapTo(user.window, QPoint(user.step.toolbox.threshold.width() - 9, 9))
    )
    assert user.current.record.guidance.foreground_threshold > 0.5
    assert corrected in [worm.mask for worm in user.worms]


def test_annotating_an_image_that_no_model_has_seen(user, tmp_path):
    field, (first, second, third) = simulate_field(3, count=3, width=20)
    tifffile.imwrite(tmp_path / "new.tif", field.image)
    user.drop(tmp_path / "new.tif")
    user.click("Open without")
    user.wait()
    user.press("D")
    for point in [*first.midline[::20], (5, 5)]:
        user.click(point)
    user.press("Backspace", "Return", "H")
    user.click(first.midline[-3])
    (drawn,) = user.worms
    assert drawn.width == pytest.approx(first.width, rel=0.2)
    assert drawn.head_is_sure and np.allclose(drawn.midline[0], first.midline[-1], atol=1)
    user.press("A")
    user.click(second.midline[50])
    assert match(user.worms, second) and not user.current.record.complete

    user.press("G")
    assert match(user.worms, third) and drawn.mask in [worm.mask for worm in user.worms]
    user.press("Ctrl+Z", "Return")
    record = ResultsFolder.open(tmp_path / "wormsight results").read("new.tif")
    assert (record.reviewed, record.complete, record.model, len(record.worms)) == (True, False, None, 2)


def test_outlines_lie_where_napari_draws_the_image(user, results):
    user.drop(results)
    user.press("Down")
    user.drag([(100, 20), (130, 40)])
    user.press("O")
    canvas = user.main.canvas
    frame = canvas.surface.grabFramebuffer()
    on_screen = [canvas.to_screen().map(QPointF(140, 45 + down)).toPoint() for down in (-11, -6, 6, 11)]
    assert [frame.pixelColor(point).value() > 160 for point in on_screen] == [False, True, True, False]


def test_limits_reach_every_image_and_names_can_be_hidden(user, results):
    user.drop(results)
    user.click("Hide file names")
    rows_model = user.main.images.rows
    assert sorted(rows_model.data(rows_model.index(row, 0)) for row in range(3)) == [
        f"Image {n}" for n in "123"
    ]
    assert user.window.windowTitle() == "wormsight"
    user.click("Settings")
    user.type("250,5", user.step.limits["min_length"])
    user.click("Apply to all")
    user.wait()
    assert "outside_limits" in match(user.worms, LONE).flags
    assert all("outside_limits" in rows(results, f"worms {n}.tif")[2]["exclusion"] for n in range(3))
