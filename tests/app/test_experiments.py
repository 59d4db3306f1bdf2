"""Both papers' workflows, from a dropped folder to the report."""

import csv
from pathlib import Path

import numpy as np
import pytest
import tifffile
from editing import scene
from editing.scene import LONE, match

from wormsight.app.control.conditions import Conditions
from wormsight.errors import WormsightError
from wormsight.experiment.layout.reading import read_layout


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_from_a_folder_to_plots_report_and_lipid_counts(user, plate, opened):
    images, _ = plate
    results = images.with_name("plate results")
    user.drop(images)
    assert "B02_w2.tif" in user.step.page.text.toPlainText()
    assert not results.exists()
    user.type("bright=w1,gfp=w2", user.step.confirm.channels)
    user.type("2,5", user.step.confirm.pixel_size)
    user.click("Find the worms")
    user.wait()
    assert (list(user.current.editor.field.channels), user.current.editor.field.pixel_size) == (
        ["bright", "gfp"],
        2.5,
    )
    user.click("gfp")
    assert user.main.canvas.layers["gfp"].visible
    user.click("gfp")

    user.click("Conditions")
    for column, condition in ((1, "NA"), (2, "oops"), (2, "<b>")):
        user.type(condition, user.step.condition)
        user.drag([user.cell(user.step.plate, row, column) for row in (1, 2, 3)])
    user.press("Ctrl+Z")
    assert read_layout(results / "painted-layout.csv").conditions == ["NA", "oops"]
    user.press("Ctrl+Y")
    user.click("See the results")
    assert "Choose the control" in user.step.notice.text()
    user.choose(user.step.comparison.control, "NA")
    assert not user.main.canvas.surface.isVisible()
    for row in (0, -1):
        user.click(user.dot(user.step.plot, row))
        point = user.step.plot.points.iloc[row]
        assert (user.current.editor.name, user.current.selected) == (point["image"], point["worm"])
        assert user.main.canvas.surface.rect().center().x() == pytest.approx(
            user.main.canvas.to_screen().map(
                (user.current.worm.mask.left + user.current.worm.mask.right) / 2, 0.0
            )[0],
            abs=2,
        )

    assert user.main.canvas.layers["gfp"].visible
    user.click("Head to tail")
    assert not user.main.canvas.surface.isVisible()
    assert "gfp above background" in user.step.plot.axes.get_ylabel()
    before = {path.name for path in results.iterdir()} | {"index.json"}
    user.click("Make the report")
    user.wait()
    assert Path(opened.call_args.args[0].toLocalFile()) == results / "report.html"
    effects = {(row["condition"], row["measure"]): row for row in table(results / "comparisons.csv")}
    assert float(effects["<b>", "gfp_mean_corrected"]["percent_of_control"]) == pytest.approx(50, abs=6)

    user.click("Lipids")
    user.choose(user.step.channel, "gfp")
    user.type("5", user.step.share)
    user.click("Count")
    user.wait()
    assert float(table(results / "lipids-thresholds.csv")[0]["share_reached"]) == pytest.approx(5, abs=0.3)
    user.type("450", user.step.threshold)
    user.click("Count")
    user.wait()
    assert float(table(results / "lipids-thresholds.csv")[0]["threshold"]) == 450
    assert "<b>" in user.step.table.toPlainText()
    user.choose(user.step.comparison.unit, "Each worm")
    assert "<b>" not in user.step.table.toPlainText()

    user.drop(results)
    user.click("Lipids")
    assert (user.step.threshold.text(), user.step.comparison.design()["unit"]) == ("450", "worm")
    user.click("Export")
    reports = {path.name for path in results.glob("[!.]*")} - before
    assert {"report.html", "lipids.html"} <= reports
    user.click("Review")
    user.press("Down", "X")
    user.app.close()
    assert {path.name for path in (results / "outdated").iterdir()} == reports
    assert not any((results / name).exists() for name in reports)


def test_scribbles_give_a_live_preview_and_then_a_model(user, tmp_path):
    (tmp_path / "stain").mkdir()
    for number in range(2):
        tifffile.imwrite(tmp_path / "stain" / f"worms {number}.tif", scene.picture(number))
    user.drop(tmp_path / "stain")
    user.click("Open without")
    user.wait()
    user.click("Scribble")
    user.drag(LONE.midline[20:80:5])
    assert "background" in user.step.state.text() and not user.step.use.isEnabled()
    user.press("B")
    user.drag([(20, 200), (500, 200), (500, 100), (20, 100)])
    user.drag(np.add(LONE.midline[10:90:5], (0, 13)))
    user.wait()
    assert match(user.step.worms, LONE)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert not user.step.worms
    user.press("Ctrl+Y", "Ctrl+Y", "Right")
    user.click("The method")
    user.click("Match the brightness")
    user.wait()
    assert user.step.model.settings.preparation.levels.mean == float(user.step.method.mean.text())
    user.click("Compare methods")
    user.wait()
    assert "two images" in user.message
    user.click("Use it for all")
    user.wait()
    assert user.app.project.model.file.kind == "tree"
    assert all(match(record.worms, LONE) for record in user.app.project.folder.records())
    assert len(user.app.project.folder.names()) == 2


def test_conditions_start_from_subfolders_and_are_remembered(tmp_path):
    names = [f"{day}/{strain}/one.tif" for strain in ("N2", "dpy") for day in ("monday", "tuesday")]
    conditions = Conditions(tmp_path, names)
    conditions.paint(names[:1], " N2 ", "0,5 mM", "")
    entry = next(e for e in Conditions(tmp_path, names).layout.entries if e.image == names[0])
    assert (entry.condition, str(entry.dose)) == ("N2", "0.5 mM")
    with pytest.raises(WormsightError, match="differ only in case"):
        conditions.paint(names[1:2], "n2", "", "")


def test_a_layout_file_is_laid_over_the_images(tmp_path):
    (tmp_path / "mine.csv").write_text("well;condition;dose (mM)\nb2;drug;1,5\n", encoding="utf-8")
    conditions = Conditions(tmp_path, ["B02_s1.tif", "B02_s2.tif", "B03_s1.tif"])
    conditions.load(tmp_path / "mine.csv")
    again = Conditions(tmp_path, list(conditions.places))
    assert ([group.label for group in again.groups], again.unassigned) == (["drug, 1.5 mM"], 1)
