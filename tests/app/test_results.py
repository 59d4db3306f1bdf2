"""Step 4 beyond the plain comparison, on outlines that are known."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tifffile
from qtpy.QtCore import QPoint

from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.worm import Worm

SHAPE = (100, 120)
GLOWING = {"A": 0, "B": 2, "C": 4}  # of a well's four worms, by row
LAYOUT = "well,strain,Auxin\n" + "".join(
    f"{row}{n},{strain},{auxin}\n"
    for row, strain, auxin in (("A", "N2", ""), ("B", "mut", ""), ("C", "mut", "IAA"))
    for n in (1, 2, 3)
)


@pytest.fixture
def results(tmp_path):
    rng, outlines = np.random.default_rng(0), {}
    (tmp_path / "images").mkdir()
    for well in (f"{row}0{n}" for row in GLOWING for n in (1, 2, 3)):
        lines = [[(rng.uniform(8, 30), y), (rng.uniform(90, 112), y)] for y in (15, 38, 61, 84)]
        worms = [replace(Worm.from_clicks(line, 7, SHAPE), number=n) for n, line in enumerate(lines, start=1)]
        planes = rng.normal([[[900]], [[100]]], 4, (2, *SHAPE))
        for worm in worms:
            planes[0][worm.mask.box] -= 400 * worm.mask.pixels
            planes[1][worm.mask.box] += (
                rng.normal(300 if worm.number <= GLOWING[well[0]] else 60, 8) * worm.mask.pixels
            )
        tifffile.imwrite(
            tmp_path / f"images/{well}.tif", planes.astype(np.uint16), imagej=True, metadata={"axes": "CYX"}
        )
        outlines[f"{well}.tif"] = tuple(worms)
    folder = ResultsFolder.create(tmp_path / "monday")
    with folder.writing():
        for source in find_fields([tmp_path / "images"], ReadOptions("bright=1,gfp=2")).sources:
            folder.save(Record(source, SHAPE, outlines[source.name], reviewed=True), read_field(source))
    (tmp_path / "layout.csv").write_text(LAYOUT)
    return folder.path


def spot(plot, axes, x, y=0.5):
    """`y` is a share of the axes' height."""
    across, up = axes.transData.transform((x, 0))[0], axes.transAxes.transform((0, y))[1]
    return plot.mapTo(plot.window(), QPoint(round(across), round(plot.height() - up)))


def test_from_a_layouts_question_through_a_gate_to_the_figure(user, results):
    user.drop(results)
    user.drop(results.with_name("layout.csv"))
    assert "\u201cAuxin\u201d varies" in user.texts() and not user.step.conditions.groups
    user.click("Yes, compare")
    user.click("See the results")
    step = user.step
    user.choose(step.comparison.control, "N2")

    user.click("Gate")
    user.wait()
    plot = step.gate.plot
    user.drag([spot(plot, plot.axes, x) for x in (80, 120, 180)])
    user.wait()
    values = [portrait[1] for portrait in plot.tiles.values()]
    assert values == sorted(values) and values[5] < 100 < step.gate.gate.limit < 250 < values[6]
    tile, (sample, _, _) = list(plot.tiles.items())[6]
    user.click(spot(plot, tile, 100))
    assert (user.current.editor.name, user.current.selected) == (sample.image, sample.worm.number)
    assert user.main.canvas.layers["gfp"].visible
    user.type("lit", step.gate.name)
    user.click("Count them")
    user.wait()
    assert step.measure.currentText() == "lit (% of worms)" and "50.0" in step.table.toPlainText()

    user.click("New measure")
    user.type("bad = gfp / blue", step.formula)
    user.press("Return")
    assert "no measure 'blue'" in user.message
    user.type("slim = length / width", step.formula)
    user.press("Return")
    user.wait()
    assert step.measure.currentText() == "slim"
    user.click("New measure")

    user.click("Statistics")
    user.type("mut IAA vs mut", step.pairs)
    user.press("Return")
    assert "mut IAA vs mut" in step.table.toPlainText()
    user.choose(step.positive, "mut IAA")
    user.click("Hits")
    assert "Z\u2032" in step.table.toPlainText()
    other = shutil.copytree(results, results.with_name("tuesday"))
    user.pick_file("Add a results folder", other)
    user.click("Statistics")

    user.click("Names, colours")
    user.type("Wild type", step.styles.title)
    user.press("Return")
    user.wait()
    user.choose(step.styles.colour, "Green")
    user.click("Move right")
    user.wait()
    user.click("Groups")
    assert [text.get_text() for text in step.plot.axes.get_xticklabels()] == ["mut", "Wild type", "mut IAA"]

    user.choose(step.measure, "lit (")
    user.press("Return")
    user.wait()
    row = pd.read_csv(results / "combined/comparisons.csv").iloc[0]
    assert row[["measure", "versus", "n", "mean", "difference"]].tolist() == ["lit", "mut", 6, 100, 50]
    assert "#009e73" in (results / "combined/figures/lit.svg").read_text(encoding="utf-8")
