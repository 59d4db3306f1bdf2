"""Whole runs. Each export of a network costs seconds, so the tests share one trained model."""

import csv
import shutil
from dataclasses import replace

import pytest
from train.labelled import discs, labelled_folder, settings
from typer.testing import CliRunner

from wormsight import extras
from wormsight.cli import build_cli
from wormsight.errors import WormsightError
from wormsight.results.folder import ResultsFolder
from wormsight.segment.model import load_model, model_of
from wormsight.segment.model_file import ModelFile
from wormsight.segment.pipeline import find_worms
from wormsight.segment.settings import SegmentSettings
from wormsight.train.comparison import scores_of
from wormsight.train.examples import reviewed_examples
from wormsight.train.paper.recipe import PaperRecipe
from wormsight.train.run import Cancelled, train

HEADED = {"more_channels": ["marker"], "parts": [{"name": "head", "stretch": [0, 0.15]}]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return labelled_folder(tmp_path_factory.mktemp("worms"))


@pytest.fixture(scope="module")
def trained(folder):
    return train([folder], folder.parent / "paper.model", settings(HEADED, steps=120))


@pytest.fixture
def no_export(monkeypatch):
    monkeypatch.setattr(PaperRecipe, "model_file", lambda self: ModelFile("watershed", {}, {}))


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_the_paper_recipe_learns_worms_and_heads(trained, folder):
    assert trained.before is None and trained.after["pq"] > 0.7 and trained.after["heads"] == 1
    assert len(trained.set_aside) == 1 and trained.set_aside[0] not in trained.learnt_from
    record = ResultsFolder.open(folder).read(trained.set_aside[0])
    found = find_worms(record.read_field(), load_model(trained.model), SegmentSettings())
    for worm, true in zip(found[:3], record.worms, strict=True):
        assert worm.included and worm.parts["head"] == pytest.approx(true.midline[9], abs=6)


def test_a_run_leaves_its_log_plot_and_scores(trained):
    log = rows(trained.journal / "log.csv")
    assert float(log[-1]["validation_loss"]) < float(log[0]["validation_loss"]) / 2
    assert float(log[-1]["dice_head"]) > 0.5
    assert [float(log[i]["learning_rate"]) for i in (0, -1)] == [0.02, 0.01]
    assert (trained.journal / "loss.png").read_bytes().startswith(b"\x89PNG")
    assert float(rows(trained.journal / "scores.csv")[0]["pq"]) == trained.after["pq"]


def test_a_worm_that_fails_the_models_limit_is_kept_and_flagged(trained, folder):
    file = ModelFile.read(trained.model)
    strict = model_of(replace(file, settings=file.settings | {"limits": {"min_ratio": 30}}))
    field = next(ResultsFolder.open(folder).records()).read_field()
    found = [worm for worm in find_worms(field, strict, SegmentSettings()) if not worm.rejected]
    assert len(found) == 3 and all("limits" in worm.exclusion for worm in found)
    with pytest.raises(WormsightError, match="channel called 'marker'"):
        strict.predict(replace(field, channels={"bright": field.image}))


def test_fine_tuning_reports_before_and_after_and_keeps_the_replaced_model(trained, folder, tmp_path):
    out, toml = shutil.copy(trained.model, tmp_path), tmp_path / "settings.toml"
    toml.write_text("[paper]\nlearning_rate = 1e-5\naugmentation.copies = 1\n", encoding="utf-8-sig")
    words = ["train", folder, "--out", out, "--from", out, "--steps", 2, "--settings", toml]
    printed = CliRunner().invoke(build_cli(), list(map(str, words)), catch_exceptions=False).stdout
    before, after = next(line for line in printed.splitlines() if "Panoptic" in line).split()[-2:]
    assert before == f"{trained.after['pq']:.3f}" and float(after) > 0.5
    assert (tmp_path / "paper.model.training/previous.model").read_bytes() == trained.model.read_bytes()


def test_scoring_stops_when_its_time_is_up(trained, folder):
    file, examples = ModelFile.read(trained.model), reviewed_examples([folder])
    assert [len(scores_of(file, examples, seconds)) for seconds in (-1, 1e9)] == [1, 5]


def test_a_cancelled_run_resumes_where_it_stopped(folder, tmp_path, no_export):
    out, seen, chosen = tmp_path / "m.model", [], settings(steps=10, validation_share=0)
    with pytest.raises(Cancelled):
        train(
            [folder], out, chosen, progress=lambda *done: seen.append(done), cancelled=lambda: len(seen) == 4
        )
    assert not out.exists()
    with pytest.raises(WormsightError, match="other recipe settings"):
        train([folder], out, settings({"filters": 4}, steps=10, validation_share=0), resume=True)
    outcome = train([folder], out, chosen, resume=True, progress=lambda *done: seen.append(done))
    assert len(seen) == 11 and seen == sorted(seen) and seen[-1] == (100, 100)
    assert [int(row["step"]) for row in rows(outcome.journal / "log.csv")] == list(range(1, 11))
    assert outcome.after is None and len(outcome.learnt_from) == 5


def test_minutes_end_a_run_and_a_failure_in_scoring_loses_no_model(folder, tmp_path, no_export):
    with pytest.raises(WormsightError, match="damaged"):
        train([folder], tmp_path / "m.model", settings(minutes=0.002, steps=10**9))
    assert ModelFile.read(tmp_path / "m.model").kind == "watershed"


def test_round_objects_are_recognised_and_have_no_midline(tmp_path):
    folder = labelled_folder(tmp_path, 3, discs)
    chosen = settings(recipe="auto", steps=60, round={"batch": 4, "crop": 64, "learning_rate": 0.004})
    outcome = train([folder], tmp_path / "m.model", chosen)
    assert outcome.recipe == "round" and outcome.after["pq"] > 0.7
    field = next(ResultsFolder.open(folder).records()).read_field()
    assert {worm.midline for worm in find_worms(field, load_model(outcome.model), SegmentSettings())} == {
        None
    }


def test_refusals_name_their_cause(folder, tmp_path, monkeypatch):
    out, notes, tree = tmp_path / "m.model", tmp_path / "notes.txt", tmp_path / "tree.model"
    notes.write_text("mine")
    ModelFile("tree", {}, {}).write(tree)
    for message, run in {
        "no model file": lambda: train([folder], notes),
        "no image is reviewed": lambda: train([labelled_folder(tmp_path, 1, reviewed=False)], out),
        "cannot start from a tree": lambda: train([folder], out, start=tree),
        "no run to resume": lambda: train([folder], out, settings(), resume=True),
        "called 'x'": lambda: train([folder], out, settings(validation_images=["x"])),
        "none is left": lambda: train([folder], out, settings(validation_images=["*"])),
    }.items():
        with pytest.raises(WormsightError, match=message):
            run()
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(WormsightError, match=r'pip install .*"torch>='):
        train([folder], out)
    assert notes.read_text() == "mine" and not out.exists()
