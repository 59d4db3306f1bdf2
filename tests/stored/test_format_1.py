"""What release 0.1.0 stored opens whole, and can be worked on. make_format_1.py says what it holds."""

import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import wormsight as ws
from wormsight.app.control.project import Project
from wormsight.editing.resegment import Resegmenter, by_hand
from wormsight.progress import unwatched
from wormsight.segment.maps import Stroke

NAMES = ["B02_w1.tif", "B03_w1.tif", "C02_w1.tif", "C03_w1.tif"]
AREAS = [[727, 795, 811], [817, 664, 810], [751, 742, 774], [821, 686, 712]]


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return tmp_path


@pytest.fixture
def folder(stored):
    return ws.ResultsFolder.open(stored / "results")


def assert_keeps_the_persons_work(folder):
    edited, stroked, reviewed = map(folder.read, NAMES[:3])
    assert [[worm.mask.area for worm in r.worms] for r in (edited, stroked, reviewed)] == AREAS[:3]
    excluded, headed, redrawn = edited.worms
    assert (excluded.exclusion, headed.note, redrawn.origin) == ("burst", "coiled µ", "corrected")
    assert headed.head_is_sure and headed.midline[0] == pytest.approx([22.52, 109.26], abs=0.01)
    assert len(edited.model_worms) == 3 and redrawn.width == pytest.approx(9)
    assert [(stroke.layer, len(stroke.points)) for stroke in stroked.guidance.strokes] == [("seed", 6)]
    assert [(s.edited, s.reviewed) for s in folder.index().values()] == [
        (True, False), (True, False), (False, True), (False, False),
    ]  # fmt: skip


def test_the_folder_opens_whole(folder):
    assert folder.names() == NAMES and folder.manifest.settings.limits.min_length == 30
    assert_keeps_the_persons_work(folder)
    field = folder.read(NAMES[3]).read_field()
    assert (list(field.channels), field.pixel_size) == (["bright", "gfp"], 9)


def test_a_head_that_a_person_set_is_still_known_as_theirs(folder):
    edited, untouched = folder.read(NAMES[0]), folder.read(NAMES[3])
    assert by_hand(replace(edited.worms[1], note=""))
    assert not any(by_hand(worm) for worm in untouched.worms)


def test_its_tables_come_out_as_they_were(folder):
    kept = ["image", "worm", "area_px", "length_um", "included", "exclusion", "gfp_mean"]
    before = pd.read_csv(folder.path / "worms.csv")[kept]
    folder.write_tables()
    pd.testing.assert_frame_equal(pd.read_csv(folder.path / "worms.csv")[kept], before)


def test_it_is_analysed_with_its_painted_layout(folder):
    ws.analyze(folder, folder.path / "painted-layout.csv", "vehicle", measures=["area_px"])
    means = pd.read_csv(folder.path / "comparisons.csv").set_index("condition")["mean"]
    assert means["vehicle"] == pytest.approx(((795 + 811) / 2 + (751 + 742 + 774) / 3) / 2)


@pytest.mark.parametrize("format", ["coco", "labels", "rois", "segbio", "editor"])
def test_it_is_exported(format, folder, stored):
    outcome = ws.export_labels(folder.path, format, stored / ("out.json" if format == "coco" else "out"))
    assert (outcome.images, outcome.worms, outcome.problems) == (4, 12, [])


def test_a_rerun_keeps_the_persons_work(folder, stored):
    options = ws.ReadOptions(channels="bright=w1,gfp=w2", pixel_size=9.0)
    run = ws.segment_images(stored / "images", folder, options=options, settings=ws.SegmentSettings(9))
    assert (run.problems, run.segmented, run.kept) == ([], 1, 3)
    assert_keeps_the_persons_work(folder)


def test_it_has_places_remembers_its_options_and_keeps_typing(folder, stored):
    assert [place.well for place in folder.places().values()] == ["B02", "B03", "C02", "C03"]
    (folder.path / "app.json").unlink()
    table = folder.path / "worms.csv"
    table.write_bytes(typed := table.read_bytes().replace(b"true", b"false", 1))
    ws.segment_images(stored / "images", folder)
    assert (folder.path / "worms (changed by hand).csv").read_bytes() == typed
    assert not (folder.path / "images (changed by hand).csv").exists()
    assert set(pd.read_csv(folder.path / "images.csv")["pixel_size_um"]) == {9}
    assert folder.read(NAMES[3]).settings.limits.min_length == 30


def test_the_app_corrects_and_segments_it_with_the_shipped_model(folder):
    project = Project.reopen(folder.path)
    assert not project.lacks_model and project.model.file.digest == ws.load_model().file.digest
    editor = ws.Editor(project.folder, NAMES[3])
    (x, y), others = editor.record.worms[0].midline[50], [worm.mask.area for worm in editor.record.worms[1:]]
    cut = Stroke("boundary", ((x - 5, y - 5), (x + 5, y + 5), (x + 5, y - 5), (x - 5, y + 5)), 2)
    editor.apply(Resegmenter(project.model, editor.field).stroke, cut)
    areas = [worm.mask.area for worm in editor.record.real_worms]
    assert set(others) <= set(areas) and max(set(areas) - set(others), default=0) < 0.8 * AREAS[3][0]
    editor.undo()
    assert not project.segment(project.folder.manifest.settings, unwatched, threading.Event()).problems
    assert_keeps_the_persons_work(project.folder)
    project.close()


@pytest.mark.parametrize(("kind", "areas"), [("tree", [833, 696, 730]), ("watershed", [697, 603, 594])])
def test_a_model_finds_the_worms_that_it_found(kind, areas, folder, stored):
    worms = ws.find_worms(folder.read(NAMES[3]).read_field(), ws.load_model(stored / f"{kind}.model"))
    assert [worm.mask.area for worm in worms if worm.included] == pytest.approx(areas, rel=0.02)
