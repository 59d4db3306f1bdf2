import json
import runpy
from dataclasses import replace

import cv2
import numpy as np
import pytest
from results.plates import Threshold, rows, write_image, write_images
from typer.testing import CliRunner

from wormsight.cli import build_cli
from wormsight.errors import WormsightError
from wormsight.evaluation.evaluate import evaluate
from wormsight.exchange.exporting import export_labels
from wormsight.exchange.importing import import_labels
from wormsight.results.batch import segment
from wormsight.results.folder import ResultsFolder


@pytest.fixture
def folder(tmp_path):
    return segment(write_images(tmp_path / "images", 3), tmp_path / "results", model=Threshold()).folder


def test_it_agrees_with_the_reference_scorer_on_a_published_prediction(shared, tmp_path):
    wells = shared / "data" / "bbbc010" / "test"
    import_labels(wells / "patchperpix.json", wells / "brightfield", tmp_path)
    arguments = ["evaluate", str(tmp_path), str(wells / "truth.json"), "--json", "--no-pictures"]
    ours = json.loads(CliRunner().invoke(build_cli(), arguments).stdout)
    theirs = runpy.run_path(shared / "tools" / "score.py")["score"](
        wells / "truth.json", wells / "patchperpix.json"
    )
    assert {key: ours[key] for key in theirs} == theirs


def test_it_agrees_on_heads_incomplete_images_and_absent_ones(shared, tmp_path):
    rafts = shared / "data" / "rafts"
    import_labels(rafts / "truth.json", rafts / "images", tmp_path / "results")
    folder = ResultsFolder.open(tmp_path / "results")
    folder.remove(folder.names()[0])
    for record in folder.records():
        worms = [replace(w, mask=replace(w.mask, left=w.mask.left - 4 * w.number)) for w in record.worms[1:]]
        folder.save(replace(record, worms=tuple(w if w.number % 3 else w.flipped() for w in worms)))
    export_labels(folder.path, "coco", tmp_path / "predicted.json")
    theirs = runpy.run_path(shared / "tools" / "score.py")["score"](
        rafts / "truth.json", tmp_path / "predicted.json"
    )
    ours = evaluate(folder, rafts / "truth.json", pictures=False)
    assert len(ours.images) == theirs.pop("images") and 0 < theirs["heads"] < 1
    assert {key: round(ours.summary[key].mean, 4) for key in theirs} == theirs
    assert "Absent from the results" in ours.notes[0]


def test_without_truth_the_model_is_scored_against_the_review(folder):
    with pytest.raises(WormsightError, match="both segmented and reviewed"):
        evaluate(folder)
    record = folder.read("A01.tif")
    worms = (replace(record.worms[0], rejected=True), *record.worms[1:])
    folder.save(replace(record, worms=worms, model_worms=record.worms, reviewed=True))
    folder.save(replace(folder.read("A02.tif"), reviewed=True))
    printed = CliRunner().invoke(build_cli(), ["evaluate", str(folder.path)]).stdout
    assert "0.9000" in next(line for line in printed.splitlines() if "(pq)" in line)
    scores = rows(folder.path / "evaluation" / "scores.csv")
    assert [(row["image"], row["fp"]) for row in scores] == [("A01.tif", "1"), ("A02.tif", "0")]
    picture = cv2.imread(str(folder.path / "evaluation" / "areas" / "A01.tif.jpg"))
    middles = [np.rint(worm.midline[50] * picture.shape[1] / record.shape[1]).astype(int) for worm in worms]
    assert [picture[y, x].argmax() for x, y in middles] == [2, 1, 1]  # false in red, found in green


def test_equal_file_names_are_told_apart_by_folder_or_refused(folder, tmp_path):
    for day in (1, 2):
        write_image(tmp_path / "days" / f"day{day}" / "A01.tif", day, worms=day)
    days = segment(tmp_path / "days", tmp_path / "by-day", model=Threshold()).folder
    export_labels(days.path, "coco", tmp_path / "days.json")
    export_labels(folder.path, "coco", tmp_path / "flat.json")
    assert evaluate(days, tmp_path / "days.json").summary["pq"][:2] == (1, 0)
    for results, truth in ((days, "flat.json"), (folder, "days.json")):
        with pytest.raises(WormsightError, match="Several images are called A01"):
            evaluate(results, tmp_path / truth)


def test_the_truth_may_be_a_reviewed_folder(folder, tmp_path):
    other = segment(tmp_path / "images", tmp_path / "other", model=Threshold()).folder
    with pytest.raises(WormsightError, match="None of the 0 labelled images"):
        evaluate(folder, other.path)
    record = other.read("A03.tif")
    other.save(replace(record, worms=record.worms[1:], reviewed=True))
    assert evaluate(folder, other.path).images["A03.tif"]["fp"] == 1
