"""Labels as people and other programs really save them."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image
from roifile import ROI_TYPE, ImagejRoi, roiwrite

from wormsight.exchange import polygons
from wormsight.exchange.coco import read_coco
from wormsight.exchange.exporting import export_labels
from wormsight.exchange.importing import import_labels
from wormsight.exchange.lines import width_of_line
from wormsight.images.field import Field
from wormsight.results.folder import ResultsFolder
from wormsight.worm import Flag, Worm


def layer(mask, paint, hidden):
    return np.where(mask[..., None], np.uint8([*paint, 255]), np.uint8([*hidden, 0]))


def soft(mask):
    return cv2.GaussianBlur(mask * np.uint8(255), (3, 3), 0.6)


MASKS = {
    "black on a transparent layer": lambda mask: layer(mask, (0, 0, 0), (0, 0, 0)),
    "white on transparent white": lambda mask: layer(mask, (255, 255, 255), (255, 255, 255)),
    "soft edges": soft,
    "soft edges, black on white": lambda mask: 255 - soft(mask),
    "a numbered background": lambda mask: np.where(mask, 1, 2).astype(np.uint8),
}


@pytest.mark.parametrize("kind", MASKS)
def test_every_way_of_saving_a_mask_gives_its_worms(kind, bench):
    Image.fromarray(MASKS[kind](np.any(bench.masks, axis=0))).save(bench.path("a_Simple Segmentation.png"))
    found = bench.imported()["a.tif"].worms
    assert len(found) == 3 and all(worm.included for worm in found)
    assert all(max(worm.mask.iou(other.mask) for other in found) > 0.98 for worm in bench.worms)


def test_a_palette_whose_first_entry_is_a_worm(bench):
    entries = np.select(bench.masks, [0, 1, 2], 3).astype(np.uint8)
    Image.fromarray(entries).convert("P").save(bench.path("a.png"))
    assert bench.has_the_worms(bench.imported()["a.tif"])


def test_a_tangle_stays_out_of_the_statistics_through_coco(bench):
    tifffile.imwrite(bench.path("a.tif"), np.select(bench.masks, [1, 2, 3]).astype(np.uint8))
    record, folder = bench.imported()["a.tif"], ResultsFolder.open(bench.root / "out")
    tangle = replace(record.worms[0], flags=frozenset({Flag.TANGLE}))
    folder.save(replace(record, worms=(tangle, *record.worms[1:])))
    export_labels(folder, "coco", bench.root / "a.json")
    assert [worm.exclusion for worm in bench.imported("a.json", "again")["a.tif"].worms] == ["tangle", "", ""]


def test_classes_are_not_taken_for_worms(bench):
    classes = (bench.masks[0] | bench.masks[2]).astype(np.uint8)
    classes[58:64, 5:10] = 2
    tifffile.imwrite(bench.path("a.tif"), classes)
    outcome = import_labels(bench.path("a.tif"), bench.root / "images", bench.root / "out")
    assert outcome.worms == 0 and "classes and not worms" in outcome.problems[0]


def test_a_worm_under_another_stays_one_but_a_clump_is_excluded(bench):
    labels = bench.masks[1].astype(np.uint8)
    labels[Worm.from_clicks([(80, 5), (85, 115)], 9, labels.shape).mask.full(labels.shape)] = 2
    tifffile.imwrite(bench.path("a.tif"), labels)
    assert [worm.included for worm in bench.imported()["a.tif"].worms] == [True, True]
    tifffile.imwrite(bench.path("a.tif"), (labels > 0) * np.uint8(255))
    (clump,) = bench.imported()["a.tif"].worms
    assert "several worms" in clump.exclusion and clump.mask.area == np.count_nonzero(labels)


def test_a_repeated_roi_and_a_patch_of_background_do_not_count(bench):
    outlines = [
        ImagejRoi.frompoints(polygons.rings_of(worm.mask)[0], name=f"0{number}-0100")
        for number, worm in enumerate([*bench.worms, bench.worms[0]])
    ]
    patch = ImagejRoi(roitype=ROI_TYPE.OVAL, left=60, top=70, right=80, bottom=85, name="0077-0070")
    named = ImagejRoi(roitype=ROI_TYPE.RECT, left=5, top=2, right=90, bottom=9, name="BG 1")
    roiwrite(bench.path("a.zip"), [*outlines, patch, named])
    worms = bench.imported()["a.tif"].real_worms
    assert [(worm.note, worm.included) for worm in worms] == [
        ("00-0100", True), ("01-0100", True), ("02-0100", True), ("0077-0070", False),
    ]  # fmt: skip


def test_a_worms_egg_or_head_is_no_worm(bench):
    names = ["dead worm", "C. elegans egg", "worm_head"]
    content = {
        "images": [{"id": 1, "file_name": "a.tif", "height": 120, "width": 160}],
        "categories": [{"id": number, "name": name} for number, name in enumerate(names)],
        "annotations": [
            {"image_id": 1, "category_id": number, "segmentation": [ring.ravel().tolist()]}
            for number, worm in enumerate(bench.worms)
            for ring in polygons.rings_of(worm.mask)[:1]
        ],
    }
    bench.path("a.json").write_text(json.dumps(content))
    (worm,) = bench.imported()["a.tif"].worms
    assert worm.mask.iou(bench.worms[0].mask) > 0.99


def test_flags_as_labelme_saves_them(bench):
    ring = polygons.rings_of(bench.worms[0].mask)[0]
    content = {
        "images": [{"id": 1, "file_name": "a.tif", "height": 120, "width": 160}],
        "annotations": [{"image_id": 1, "segmentation": [ring.ravel().tolist()], "flags": {}}],
    }
    bench.path("a.json").write_text(json.dumps(content))
    assert len(bench.imported()["a.tif"].worms) == 1


@pytest.mark.parametrize(("orientation", "worms"), [(1, 3), (6, 3), (3, 0)])
def test_labels_of_a_turned_photograph_line_up_or_are_refused(orientation, worms, bench):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray((bench.pixels >> 4).astype(np.uint8)).save(bench.root / "images" / "b.jpg", exif=exif)
    labels = np.select(bench.masks, [1, 2, 3]).astype(np.uint16)
    tifffile.imwrite(bench.path("b_mask.tif"), labels)
    outcome = import_labels(bench.path("b_mask.tif"), bench.root / "images", bench.root / "out")
    assert outcome.worms == worms and ("EXIF" in "".join(outcome.problems)) == (not worms)
    tifffile.imwrite(bench.path("b_labels.tif"), labels)  # as `export` names them
    assert bench.has_the_worms(bench.imported("labels/b_labels.tif")["b.jpg"])


def test_a_line_gets_the_bodys_width_in_fluorescence(shared):
    wells = shared / "data/bbbc010/train"
    labelled = read_coco(wells / "truth-fluorescence.json")[0]
    field = Field({"stain": tifffile.imread(wells / "fluorescence" / labelled.name)})
    ratios = [width_of_line(field, worm.midline) / worm.width for worm in labelled.worms()[:7]]
    assert np.median(ratios) == pytest.approx(1, abs=0.15)
