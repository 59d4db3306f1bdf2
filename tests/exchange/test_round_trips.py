import csv
import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from roifile import roiread

from wormsight.errors import WormsightError
from wormsight.evaluation.evaluate import evaluate
from wormsight.exchange.coco import read_coco
from wormsight.exchange.exporting import FORMATS, export_labels
from wormsight.exchange.importing import import_labels
from wormsight.geometry.mask import Mask
from wormsight.images.discover import propose_fields
from wormsight.images.field import Field
from wormsight.images.read import read_field
from wormsight.measure.field import measure_field
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.segment.flags import flagged
from wormsight.segment.maps import MapEdits, Maps, Stroke
from wormsight.train.pixels.labelled import _marks_of
from wormsight.train.pixels.rows import UNMARKED
from wormsight.worm import Flag, Worm


def results(bench, **changes):
    folder = ResultsFolder.create(bench.root / "results")
    rejected = replace(bench.worms[0], number=99, rejected=True)
    found = propose_fields([bench.root / "images"])
    for source in (*found.sources, *found.spares):
        field = read_field(source)
        folder.save(Record(source, field.shape, (*bench.worms, rejected), reviewed=True, **changes), field)
    return folder


def exported(bench, format):
    out = bench.root / ("labels.json" if format == "coco" else "labels")
    return out, export_labels(results(bench), format, out)


@pytest.mark.parametrize("format", FORMATS)
def test_masks_survive_every_format(format, bench):
    names = ["a.tif", "a.tiff", "x/a.tif", "x/roi_1.2 [é].tif"]
    for name in names:
        bench.image(name)
    pieces = bench.masks[1]
    pieces[:, 40] = pieces[50, 80] = False
    bench.worms[1] = replace(bench.worms[1], mask=Mask.of(pieces), flags=frozenset({Flag.EDGE}))
    out, outcome = exported(bench, format)
    assert (outcome.images, outcome.worms, len(outcome.notes)) == (4, 12, format not in ("coco", "rois"))
    records = bench.imported(out)
    assert list(records) == names
    for record in records.values():
        assert bench.has_the_worms(record) and [worm.number for worm in record.worms] == [2, 5, 300]
        if format in ("coco", "rois", "segbio"):
            assert [worm.head_is_sure and worm.midline[0, 0] < 50 for worm in record.worms[::2]] == [
                True,
                True,
            ]


@pytest.mark.parametrize("format", FORMATS)
def test_overlaps_are_kept_or_their_loss_is_told(format, bench):
    bench.worms.append(replace(Worm.from_clicks([(60, 5), (70, 110)], 8, bench.pixels.shape), number=301))
    out, outcome = exported(bench, format)
    record = bench.imported(out)["a.tif"]
    is_told = any("cannot hold overlaps" in note for note in outcome.notes)
    assert bench.has_the_worms(record) == (format in ("coco", "rois")) != is_told
    assert not record.worms[-1].head_is_sure


@pytest.mark.parametrize("format", FORMATS)
def test_an_image_without_worms(format, bench):
    bench.worms[:] = [replace(bench.worms[0], rejected=True)]
    assert bench.imported(exported(bench, format)[0])["a.tif"].worms == ()


def test_rois_keep_their_names(bench):
    bench.worms[:2] = [replace(worm, origin="imported", note="old/sick") for worm in bench.worms[:2]]
    export_labels(results(bench), "rois", bench.root / "set.zip")
    assert [roi.name for roi in roiread(bench.root / "set.zip")] == ["old/sick", "old/sick", "worm 300"]


def test_a_training_folder_needs_no_other_image_and_is_never_overwritten(bench):
    out, _ = exported(bench, "segbio")
    import_labels(out, None, bench.root / "again")
    record = ResultsFolder.open(bench.root / "again").read("a")
    assert bench.has_the_worms(record)
    assert np.corrcoef(record.read_field().image.ravel(), bench.pixels.ravel())[0, 1] > 0.99
    assert "overwrite the image" in export_labels(bench.root / "again", "segbio", out).problems[0]


@pytest.mark.parametrize("out", ["images/a.tif", "results/wormsight.json"])
def test_an_export_spares_images_and_results(out, bench):
    with pytest.raises(WormsightError, match="choose another name"):
        export_labels(results(bench), "coco", bench.root / out)


def test_the_editors_layers_are_the_models_with_the_strokes(bench):
    left_half = np.tile(np.arange(80) < 40, (60, 1)).astype(np.float32)
    model = SimpleNamespace(
        file=SimpleNamespace(digest="m"), predict=lambda *_: Maps(left_half, left_half, 0 * left_half)
    )
    strokes = Stroke("boundary", ((20, 20),), 6, erase=True), Stroke("seed", ((120, 90),), 6)
    folder = results(bench, model="m", guidance=MapEdits(strokes))
    export_labels(folder, "editor", bench.root, model=model)
    boundary, seed = (cv2.imread(str(bench.root / f"a_{name}.png"), 0) for name in ("boundary", "seed"))
    assert boundary[(20, 60, 60), (20, 20, 120)].tolist() == [0, 255, 0] and seed[
        (90, 20), (120, 20)
    ].tolist() == [255, 0]
    rows = list(csv.DictReader((bench.root / "a_sizes.csv").read_text().splitlines()))
    assert [float(row["Lengths"]) for row in rows] == pytest.approx([w.length for w in bench.worms], abs=0.01)
    model.file.digest = "other"
    assert "--model" in export_labels(folder, "editor", bench.root, model=model).problems[0]


def test_the_rafts_score_perfectly_after_a_round_trip(shared, tmp_path):
    truth = shared / "data/rafts/truth.json"
    import_labels(truth, truth.with_name("images"), tmp_path / "out")
    export_labels(tmp_path / "out", "coco", tmp_path / "a.json")
    scores = json.loads(
        subprocess.check_output([sys.executable, shared / "tools/score.py", truth, tmp_path / "a.json"])
    )
    assert (scores["pq"], scores["heads"]) == (1, 1)
    before, after = (
        {image.name: image.complete for image in read_coco(p)} for p in (truth, tmp_path / "a.json")
    )
    assert before == after


def test_segbios_own_files_give_the_published_labels(shared, tmp_path):
    outcome = import_labels(shared / "data/segbio-files", None, tmp_path)
    assert (outcome.images, outcome.worms, outcome.problems) == (4, 44, [])
    truth = {image.name[:5]: image for image in read_coco(shared / "data/rafts/truth.json")}
    heads = []
    for record in ResultsFolder.open(tmp_path).records():
        image = truth[record.source.name.split("/")[1][:5]]
        assert record.complete == image.complete
        for true in image.worms():
            worm = max(record.worms, key=lambda worm: worm.mask.iou(true.mask))
            assert worm.mask.iou(true.mask) > 0.99
            heads += [np.allclose(worm.midline, true.midline, atol=3)] * (
                worm.head_is_sure and true.head_is_sure
            )
    assert len(heads) >= 25 and all(heads)


def test_worm_aligns_midlines(shared, tmp_path):
    import_labels(shared / "data/unlabelled/worm-align/ABR16_001_ROIs.zip", None, tmp_path)
    (record,) = ResultsFolder.open(tmp_path).records()
    assert record.source.name == "Ch3_ABR16_001.tif" and len(record.source.channels) == 3
    assert [390 < worm.length < 440 and 20 < worm.width < 40 for worm in record.worms] == [True] * 4


def test_ignored_regions_and_cut_worms_last_and_count_neither_way(bench):
    path, _ = exported(bench, "coco")
    coco = json.loads(path.read_text())
    first, crowd, boxed = coco["annotations"]
    first["cut"], crowd["iscrowd"] = True, 1
    coco["annotations"].remove(boxed)
    coco["images"][0]["ignore"] = [[10, 80, 500, 115]]
    path.write_text(json.dumps(coco))
    bench.imported(path)
    export_labels(bench.root / "out", "coco", bench.root / "again.json")
    record = bench.imported("again.json", "again")["a.tif"]
    assert [region.area for region in record.ignored] == [150 * 36, bench.worms[1].mask.area]
    (worm,) = flagged(record.worms, record.shape, record.settings.limits)
    assert worm.exclusion == "edge"
    (row,) = csv.DictReader((bench.root / "again/worms.csv").read_text("utf-8-sig").splitlines())
    assert row["worms_in_image"] == ""
    for truth in (path, bench.root / "again"):
        scores = evaluate(bench.root / "results", truth, pictures=False).images["a.tif"]
        assert (scores["tp"], scores["fp"], scores["fn"], scores["pixel_f1"]) == (1, 0, 0, 1)
    image = np.where(record.ignored[0].full(record.shape), 20, 10).astype(np.uint8)
    (row,) = measure_field(Field({"gfp": image}), bench.worms[2:], ignored=record.ignored).worms
    assert row["gfp_background"] == 10


@pytest.mark.parametrize("format", ["coco", "rois"])
def test_a_worm_comes_back_as_it_was(format, bench):
    hairpin = Worm.from_clicks([(20, 20), (70, 20), (78, 24), (70, 27), (35, 27)], 10, bench.pixels.shape)
    assert Worm.from_mask(hairpin.mask).length < 0.85 * hairpin.length
    bench.worms[0] = replace(hairpin, number=2, excluded="burst \\ µ", note="two\nlines", head_confidence=0.7)
    bench.worms[1] = replace(bench.worms[1], flags=frozenset({Flag.LIMIT}), head_set_by="marker")
    bench.worms[2] = replace(bench.worms[2], flags=frozenset({Flag.EDGE}), restored=True)
    out = bench.root / ("labels.json" if format == "coco" else "labels")
    export_labels(results(bench, complete=False), format, out)
    record = bench.imported(out)["a.tif"]
    assert not record.complete
    for old, new in zip(bench.worms, record.worms, strict=True):
        kept = "exclusion", "note", "head_confidence", "head_set_by"
        assert [getattr(new, name) for name in kept] == [getattr(old, name) for name in kept]
        assert (new.length, new.width) == pytest.approx((old.length, old.width), abs=0.01)


def test_an_outline_changed_in_imagej_is_measured_anew_and_stays_excluded(bench):
    bench.worms[:] = [replace(bench.worms[1], excluded="burst")]
    export_labels(results(bench), "rois", bench.root / "set.zip")
    (roi,) = roiread(bench.root / "set.zip")
    roi.integer_coordinates[:, 0] //= 2
    roi.tofile(bench.path("a.roi"))
    (worm,) = bench.imported()["a.tif"].worms
    assert worm.exclusion == "burst" and worm.length < 0.6 * bench.worms[0].length


def test_an_ignored_region_is_not_taught_as_background(bench):
    record = replace(results(bench).read("a.tif"), ignored=(Mask(75, 60, np.ones((10, 30), bool)),))
    marks = _marks_of(record, False, record.read_field())
    assert (marks[record.ignored[0].box] == UNMARKED).all() and marks[2, 2] != UNMARKED
