import csv
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image
from pixels.scenes import SHAPE, field_of, scribbles_on, worm_at
from typer.testing import CliRunner

from wormsight.cli import build_cli
from wormsight.errors import WormsightError
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.pixels.prepare import Levels
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.segment.model import load_model
from wormsight.train.pixels import compare
from wormsight.train.pixels.commands import MarkedImages
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.rows import BACKGROUND, WORM, training_set

WORMS = (worm_at(30, 40), worm_at(60, 100), worm_at(150, 150))


def run(*arguments):
    result = CliRunner().invoke(build_cli(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def results(*changes):
    """A results folder with one image for each set of changes to a reviewed record of all three worms."""
    folder = ResultsFolder.create("labelled")
    for index, change in enumerate(changes):
        path = folder.path.absolute().parent / "images" / f"{index}.tif"
        source = FieldSource(path.name, (ChannelSource("red", path),))
        folder.save(replace(Record(source, SHAPE, WORMS, reviewed=True), **change))
    return folder.path


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "images/marks").mkdir(parents=True)
    for index in range(3):
        tifffile.imwrite(f"images/{index}.tif", field_of(WORMS, index).image)
    return tmp_path


def test_from_a_results_folder_to_measured_worms(here):
    run("pixels", "train", results({}, {}), "--out", "tree", "--rows", 8000)
    assert "Number of Leaves" in run("pixels", "show", "tree")
    run("segment", "images/2.tif", "--model", "tree", "--out", "found")
    areas = [float(row["area_px"]) for row in rows_of(here / "found/worms.csv")]
    assert areas == pytest.approx([worm.mask.area for worm in WORMS], rel=0.08)


def test_palette_and_plain_scribbles_give_one_tree(here):
    tifffile.imwrite("images/marks/1.tif", scribbles_on(WORMS).astype(np.int32))
    run("pixels", "train", "images", "--scribbles", "images/marks", "--out", "plain")
    (here / "images/marks/1.tif").unlink()
    picture = Image.fromarray(scribbles_on(WORMS))
    picture.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0])
    picture.save("images/marks/1.PNG")
    run("pixels", "train", "images", "--scribbles", "images/marks", "--out", "palette")
    assert (here / "plain").read_bytes() == (here / "palette").read_bytes()


@pytest.mark.parametrize(
    ("name", "marks", "cause"),
    [
        ("1.png", scribbles_on(WORMS) % 2, "Nothing is marked as background"),
        ("1.png", scribbles_on(WORMS) % 2 * 255, r"1\.png: .* not 255"),
        ("1.png", scribbles_on(WORMS)[:100], "300 x 100 pixels, but the image has 300 x 200"),
        ("7.png", scribbles_on(WORMS), r"7\.png: no image fits"),
    ],
)
def test_bad_scribbles_name_the_cause(here, name, marks, cause):
    Image.fromarray(marks).save(f"images/marks/{name}")
    with pytest.raises(WormsightError, match=cause):
        run("pixels", "train", "images", "--scribbles", "images/marks", "--out", "tree")
    assert not (here / "tree").exists()


def test_no_other_file_is_overwritten():
    with pytest.raises(WormsightError, match="exists and is no model file"):
        run("pixels", "train", results({}), "--out", "images/0.tif")


def test_options_reach_the_model(here):
    region, reference = (20, 20, 100, 60), tifffile.imread("images/2.tif")
    options = "--subset", 4, "--scale", 0.5, "--min-area", 77, "--reference", "images/2.tif", "--region"
    run("pixels", "train", results({}), "--out", "tree", *options, *region)
    settings = load_model(here / "tree").settings
    assert (settings.bank.families, settings.bank.min_sigma) == (("Entropy", "Variance"), 16)
    assert (settings.preparation.scale, settings.sizes.min_area) == (0.5, 77)
    assert settings.preparation.levels == Levels.of(reference, region)


def test_only_reviewed_images_teach_and_excluded_worms_are_worms():
    worms = (replace(WORMS[0], excluded="burst"), replace(WORMS[1], rejected=True))
    (image,), _ = MarkedImages([results({"worms": worms}, {"reviewed": False})]).images(TreeRecipe())
    np.testing.assert_array_equal(image.marks == WORM, WORMS[0].mask.full(SHAPE))


@pytest.mark.parametrize("others", [[], [{}]])
def test_a_dim_unlabelled_worm_is_not_background(others):
    glow = field_of(WORMS[:2]).image + 15 * WORMS[2].mask.full(SHAPE).astype(np.uint16)
    tifffile.imwrite("images/0.tif", glow)
    images, _ = MarkedImages([results({"worms": WORMS[:2], "complete": False}, *others)]).images(TreeRecipe())
    assert not (images[0].marks[WORMS[2].mask.full(SHAPE)] == BACKGROUND).any()
    assert (images[-1].marks == BACKGROUND).any()


def test_rank_puts_brightness_above_a_distant_neighbour(here):
    run("pixels", "rank", results({}), "--families", "neighbors", "--sigma", 32, 32, "--out", "ranks")
    first, *others = rows_of(here / "ranks/ranking.csv")
    assert first["attribute"] == "original" and len(others) == 8


def test_compare_writes_its_tables_and_histogram(here):
    run("pixels", "compare", results({}, {}), "--rows", 4000, "--cutoff", 9999, "--out", "out")
    classifiers, cutoffs = rows_of(here / "out/classifiers.csv"), rows_of(here / "out/cutoffs.csv")
    assert classifiers[0]["classifier"] == "J48" and float(classifiers[0]["mcc"]) > 0.9
    assert (len(classifiers), len(rows_of(here / "out/subsets.csv"))) == (10, 8)
    assert [(row["min_area"], float(row["f1"]) > 0.9) for row in cutoffs] == [("0", True), ("9999", False)]
    assert (here / "out/sizes.png").read_bytes().startswith(b"\x89PNG")


def test_folds_hold_out_whole_images_and_weights_restore_the_pixels():
    images, _ = MarkedImages([results({}, {}, {})]).images(TreeRecipe())
    table = training_set(images, TreeRecipe().bank, 900)
    assert [set(table.image[test]) for test in compare._folds(table, 2)] == [{0, 2}, {1}]
    assert table.weight.sum() == pytest.approx(3 * np.prod(SHAPE))
    with pytest.raises(WormsightError, match="two images"):
        compare.compare(images[:1], TreeRecipe(rows=100))
