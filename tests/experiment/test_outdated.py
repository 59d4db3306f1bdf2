import shutil
from dataclasses import replace

import pytest
from results.plates import Threshold, write_image, write_images
from typer.testing import CliRunner

from wormsight.cli import build_cli
from wormsight.cli.run_summary import summary_of
from wormsight.exchange.exporting import export_labels
from wormsight.exchange.importing import import_labels
from wormsight.experiment.analysis import analyze
from wormsight.experiment.lipids import lipids
from wormsight.experiment.tables_in import worm_table
from wormsight.results.batch import segment
from wormsight.results.folder import ResultsFolder


def files_in(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file() and path.parent.name != ".provenance")
    return {path.relative_to(folder).as_posix() for path in files}


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """An experiment's folder, and the files that `analyze` added to its results."""
    root = tmp_path_factory.mktemp("analysed")
    segment(write_images(root / "images", 2), root / "results", model=Threshold())
    export_labels(root / "results", "coco", root / "labels.json")
    before = files_in(root / "results")
    analyze(root / "results", measures=["length_px"])
    return root, files_in(root / "results") - before


@pytest.fixture
def copy(analysed, tmp_path):
    root = shutil.copytree(analysed[0], tmp_path / "copy")
    return root / "images", root / "results", analysed[1]


def test_a_rerun_that_changes_nothing_leaves_the_report(copy):
    images, out, made = copy  # the copy's files have new dates, so every record is stored anew
    assert segment(images, out, model=Threshold()).notes == []
    assert made <= files_in(out) and not (out / "outdated").exists()


@pytest.mark.parametrize("change", ["image", "bins"])
def test_a_rerun_that_changes_the_results_retires_it_and_says_so(copy, change):
    images, out, made = copy
    (out / "figures" / "mine.svg").write_text("edited")
    if change == "image":
        write_image(images / "A02.tif", 7)
    run = segment(images, out, model=Threshold(), profile_bins=5 if change == "bins" else 20)
    assert "report.html has moved into" in summary_of(run, out)
    assert files_in(out / "outdated") == made and files_in(out).isdisjoint(made)
    assert (out / "figures" / "mine.svg").read_text() == "edited"


def test_an_import_retires_it_unless_it_brings_the_same_worms(copy):
    images, out, made = copy
    arguments = ["import", out.parent / "labels.json", "--images", images, "--out", out]
    assert "report.html has moved into" in CliRunner().invoke(build_cli(), [*map(str, arguments)]).stdout
    assert files_in(out / "outdated") == made
    analyze(out, measures=["length_px"])
    assert not any("moved" in note for note in import_labels(out.parent / "labels.json", images, out).notes)
    assert (out / "report.html").exists()


def test_an_edit_by_a_script_retires_the_lipid_report_even_while_it_is_made(make_folder):
    folder = make_folder({"DMSO/a.tif": 100})
    before = files_in(folder.path) | {"worms.csv", "profiles.csv", "images.csv"}

    def edit(done, total):
        record = folder.read("DMSO/a.tif")
        folder.save(replace(record, worms=(replace(record.worms[0], excluded="dead"), *record.worms[1:])))

    lipids(folder, None, "DMSO", progress=edit)
    made = files_in(folder.path) - before
    worm_table(ResultsFolder.open(folder.path))
    assert "lipids.csv" in made and files_in(folder.path / "outdated") == made
    assert not list(folder.path.glob("lipids*"))
