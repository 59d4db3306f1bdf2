import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image
from roifile import ROI_TYPE, ImagejRoi, roiwrite

from wormsight.errors import WormsightError
from wormsight.exchange import polygons, rle
from wormsight.exchange.importing import import_labels
from wormsight.results.folder import ResultsFolder


def numbered(bench):
    return sum(mask * number for number, mask in enumerate(bench.masks, start=1)).astype(np.uint8)


def palette(labels):
    image = Image.fromarray(labels).convert("P")
    image.putpalette([255, 255, 255, 9, 9, 9, 9, 9, 9, 200, 0, 0])
    return image


PICTURES = {
    "a.png": Image.fromarray,
    "a_mask.png": lambda labels: Image.fromarray((labels > 0) * np.uint8(255)),
    "a-mask.bmp": lambda labels: Image.fromarray(labels == 0),
    "masks/A.png": palette,
    "a_cp_masks.tif": lambda labels: Image.fromarray(labels * np.int32(70_000)),
    "a.tif_labels.tif": lambda labels: Image.fromarray(labels.astype(np.float32)),
    "label_a.png": lambda labels: Image.fromarray(
        np.uint8([[0, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, 9]])[labels]
    ),
}


@pytest.mark.parametrize("name", PICTURES)
def test_label_images(name, bench):
    bench.image("b.tif")
    PICTURES[name](numbered(bench)).save(bench.path(name))
    records = bench.imported()
    assert list(records) == ["a.tif"] and bench.has_the_worms(records["a.tif"]) and records["a.tif"].reviewed


def test_labels_beside_their_images(bench):
    Image.fromarray(numbered(bench)).save(bench.root / "images/a_mask.png")
    assert list(bench.imported("images")) == ["a.tif"]


def test_many_round_labels_keep_their_numbers_and_get_no_midline(bench):
    labels = np.kron(np.arange(1, 301).reshape(15, 20), np.pad(np.ones((6, 4)), ((1, 1), (2, 2))))
    tifffile.imwrite(bench.path("a.tif"), labels.astype(np.uint16))
    worms = bench.imported()["a.tif"].worms
    assert [(w.number, w.mask.area, w.midline) for w in worms] == [(n, 24, None) for n in range(1, 301)]


@pytest.mark.parametrize("template", ["a_{}.png", "a/masks/x{}.png", "B07_0{}_ground_truth.png", "pages"])
def test_one_mask_for_each_worm(template, bench):
    bench.image(other := "plate_B07_w2.tif")
    bench.worms.append(type(bench.worms[0]).from_clicks([(60, 5), (70, 110)], 8, bench.pixels.shape))
    if template == "pages":
        tifffile.imwrite(bench.path("a.tif"), np.uint8(bench.masks) * 255, photometric="minisblack")
    else:
        for number, mask in enumerate(bench.masks):
            Image.fromarray(mask).save(bench.path(template.format(number)))
    assert bench.has_the_worms(bench.imported()[other if "B07" in template else "a.tif"])


def coco(bench, names=("a.tif",), **changes):
    height, width = bench.pixels.shape
    outlines = [{"size": [height, width], "counts": rle.encode(w.mask, (height, width))} for w in bench.worms]
    outlines[0] = [ring.ravel().tolist() for ring in polygons.rings_of(bench.worms[0].mask)]
    content = {
        "images": [
            {"id": n, "file_name": name, "height": height, "width": width} for n, name in enumerate(names)
        ],
        "annotations": [
            {"image_id": n, "category_id": 1, "segmentation": outline} | changes
            for n in range(len(names))
            for outline in outlines[n:]
        ]
        + [{"image_id": 0, "category_id": 2, "segmentation": [[1, 1, 5, 1, 5, 5]]}],
        "categories": [{"id": 1, "name": "Worm", "keypoints": ["tail", "head"]}, {"id": 2, "name": "egg"}],
    }
    path = bench.path("_annotations.json")
    path.write_text(json.dumps(content), encoding="utf-8-sig")
    return path


def test_coco_polygons_categories_and_keypoints(bench):
    (bench.root / "images/unlisted.tif").write_text("broken")
    record = bench.imported(coco(bench, ["C:\\data\\a.png"], keypoints=[0, 0, 0, 160, 50, 2]))["a.tif"]
    assert bench.has_the_worms(record)
    assert all(worm.head_is_sure and worm.midline[0, 0] > 130 for worm in record.worms)


def test_equal_names_are_told_apart_by_their_folders(bench):
    bench.image("x/b.tif"), bench.image("y/b.tif")
    records = bench.imported(coco(bench, ["old/y/b.tif", "x/b.tif"]))
    assert {name: len(record.worms) for name, record in records.items()} == {"x/b.tif": 2, "y/b.tif": 3}
    with pytest.raises(WormsightError, match="fits several images"):
        bench.imported(coco(bench, ["b.tif"]))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"segmentation": []}, "a box is not enough"),
        ({"segmentation": {"size": [120, 160], "counts": [5, 10**12]}}, "do not add up"),
        ({"segmentation": {"size": [10**5, 10**5], "counts": [10**10]}}, "100000 x 100000"),
        ({"segmentation": [[1, 2, 3]]}, "damaged"),
    ],
)
def test_bad_annotations_are_named(changes, cause, bench):
    (problem,) = import_labels(coco(bench, **changes), bench.root / "images", bench.root / "out").problems
    assert cause in problem and "_annotations.json" in problem


def test_a_missing_image_is_named_and_the_others_are_done(bench):
    outcome = import_labels(coco(bench, ["gone.tif", "a.tif"]), bench.root / "images", bench.root / "out")
    assert outcome.images == 1 and "gone.tif" in outcome.problems[0]
    assert len((bench.root / "out/worms.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("name", ["a.json", "a.zip", "a.roi", "a.npy", "a_measures.mat", "a.png", "a.txt"])
@pytest.mark.parametrize("content", [b"", b"no labels" * 30])
def test_files_that_are_no_labels(name, content, bench):
    bench.path(name).write_bytes(content)
    with pytest.raises(WormsightError, match=name):
        outcome = import_labels(bench.path(name), bench.root / "images", bench.root / "out")
        raise WormsightError(*outcome.problems)


def test_a_photograph_is_no_label_image(bench):
    tifffile.imwrite(bench.path("a.tif"), bench.pixels)
    assert (
        "photograph"
        in import_labels(bench.path("a.tif"), bench.root / "images", bench.root / "out").problems[0]
    )


def test_a_second_import_replaces_the_first_but_never_a_correction(bench):
    bench.imported(coco(bench))
    bench.worms.pop()
    record = bench.imported(coco(bench))["a.tif"]
    assert len(record.worms) == 2
    folder = ResultsFolder.open(bench.root / "out")
    folder.save(replace(record, worms=record.worms[:1]))
    assert "stays as it is" in import_labels(coco(bench), bench.root / "images", folder.path).problems[0]
    assert len(folder.read("a.tif").worms) == 1


def test_imagej_outlines_and_lines(bench):
    line = ImagejRoi.frompoints([(15, 20), (70, 30), (140, 15)], name="long one")
    line.roitype, line.stroke_width = ROI_TYPE.POLYLINE, 9
    box = ImagejRoi(roitype=ROI_TYPE.RECT, left=10, top=60, right=90, bottom=68, name="box")
    oval = ImagejRoi(roitype=ROI_TYPE.OVAL, left=10, top=80, right=110, bottom=100, name="oval")
    point = ImagejRoi.frompoints([(3, 3)], name="point")
    point.roitype = ROI_TYPE.POINT
    roiwrite(bench.path("RoiSet.zip"), [line, box, oval, point])
    record = bench.imported()["a.tif"]
    assert [worm.note for worm in record.worms] == ["long one", "box", "oval"] and not record.complete
    assert record.worms[0].mask.iou(bench.worms[0].mask) == 1 and record.worms[1].mask.area == 640
    assert record.worms[2].mask.area == pytest.approx(np.pi * 500, rel=0.02)


def test_the_python_annotators_file(bench):
    worm = {
        "worm_id": 7,
        "centerline_points": [[140, 15], [70, 30], [15, 20]],
        "head_point": [17, 22],
        "max_width_px": 6,
        "width_multiplier": 1.5,
        "notes": "sick",
    }
    bench.path("a_annotations.json").write_text(
        json.dumps({"image_shape": [120, 160], "annotations": [worm]})
    )
    (found,) = bench.imported()["a.tif"].worms
    assert (found.number, found.note, found.head_is_sure) == (7, "sick", True)
    assert found.mask.iou(bench.worms[0].mask) == 1


def test_the_commands_need_no_library_of_another_format(bench):
    absent = ["imagecodecs", "nd2", "liffile", "czifile", "roifile"]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); from wormsight.cli import main; main()"
    )

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-c", script, *arguments], cwd=bench.root, capture_output=True, text=True
        )

    result = run("import", coco(bench, ["a.tif", "gone.tif"]), "--images", "images", "--out", "out")
    assert result.returncode == 1 and "gone.tif" in result.stderr and "Traceback" not in result.stderr
    assert "Exported 3 worms" in run("export", "out", "--format", "coco", "--out", "a.json").stdout
