from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from wormsight.exchange.coco import read_coco
from wormsight.geometry.mask import Mask, coverage
from wormsight.images.field import ChannelSource, Field, FieldSource
from wormsight.images.outside import outside_of
from wormsight.images.read import read_field
from wormsight.measure.field import measure_field
from wormsight.segment.flags import flagged
from wormsight.segment.settings import Limits
from wormsight.worm import Worm

SHAPE = (400, 400)
RADIUS = np.hypot(*(np.indices(SHAPE) - 200))
WHOLE = Worm.from_clicks([(150, 45), (200, 38), (250, 45)], 10, SHAPE)
LONG = Worm.from_clicks([(290, 200), (395, 200)], 10, SHAPE)


def cut_to(visible):
    return Worm.from_mask(Mask.of(LONG.mask.full(SHAPE) & visible))


def picture(background, signal, worms=(WHOLE, LONG), noise=3):
    body = cv2.GaussianBlur((coverage((w.mask for w in worms), SHAPE) > 0).astype(np.float32), (0, 0), 0.5)
    return np.random.default_rng(0).normal(background + signal * body, noise)


def measured(field, worms):
    if isinstance(field, np.ndarray):
        field = Field({"a": field.clip(0).round().astype(np.uint16)})
    return measure_field(field, flagged(worms, SHAPE, Limits(), outside_of(field, worms))).worms


def read(path):
    return read_field(FieldSource(path.name, (ChannelSource("a", path),)))


@pytest.mark.parametrize(
    ("background", "signal", "blur", "offset"), [(200, -120, 0, 0), (60, 2000, 0, 0), (900, -500, 2.5, 100)]
)
def test_a_mask_or_a_field_stop_cuts_a_worm_and_is_no_background(background, signal, blur, offset):
    light = (RADIUS < 175).astype(np.float32)
    light = cv2.GaussianBlur(light, (0, 0), blur) if blur else light
    dark = np.random.default_rng(1).normal(offset, offset / 30, SHAPE)
    whole, cut = measured(picture(background, signal) * light + dark, [WHOLE, cut_to(RADIUS < 174)])
    assert (whole["exclusion"], cut["exclusion"]) == ("", "edge")
    assert whole["a_background"] == pytest.approx(background + offset, rel=0.01)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize(("background", "signal"), [(190, -120), (20, 150)])
def test_a_white_mask_cuts_a_worm_and_is_no_background(background, signal, suffix, tmp_path):
    pixels = np.where(RADIUS < 175, picture(background, signal), 255).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(path := tmp_path / f"masked{suffix}", quality=90)
    whole, cut = measured(read(path), [WHOLE, cut_to(RADIUS < 174)])
    assert (whole["exclusion"], cut["exclusion"]) == ("", "edge")
    assert whole["a_background"] == pytest.approx(background, abs=1)


def test_overexposure_is_no_mask():
    raft = [Worm.from_clicks([(100, y), (300, y)], 16, SHAPE) for y in range(130, 270, 10)]
    for image, worms in [
        (picture(300, -250), [WHOLE, LONG]),
        (picture(300, -250, raft), raft),
        (picture(300, -250, [WHOLE]) - 150 * (RADIUS < 140), [WHOLE]),
        (picture(100, -70) * (1 + np.arange(400) / 180), [WHOLE, LONG]),
    ]:
        assert not outside_of(Field({"a": image.clip(0, 255).astype(np.uint8)}), worms)


def test_a_clipped_background_a_glowing_raft_or_lawn_and_a_vignette_are_no_mask():
    raft = [Worm.from_clicks([(100, y), (300, y)], 16, SHAPE) for y in range(130, 270, 10)]
    vignette = picture(200, -100) * np.cos(np.minimum(RADIUS / 150, np.pi / 2)) ** 0.8
    for image, worms in [
        (picture(-20, 500), [WHOLE, LONG]),
        (picture(-1, 500) + 60 * np.exp(-((RADIUS / 90) ** 2)), [WHOLE, LONG]),
        (picture(-20, 500, raft), raft),
        (picture(0, 500, [WHOLE]) + 300 * (RADIUS < 140), [WHOLE]),
        (vignette, [WHOLE, LONG]),
    ]:
        assert not outside_of(Field({"a": image.clip(0).astype(np.uint16)}), worms)
    assert {row["a_background"] for row in measured(picture(-20, 500, raft), raft)} == {0}


@pytest.mark.parametrize("background", [3, 300])
def test_unscanned_tiles_of_a_mosaic_are_outside_the_image(background, czi_files):
    scanned = np.zeros(SHAPE, bool)
    scanned[25:400, 0:350] = scanned[0:100, 350:400] = True
    field = read(czi_files / "mosaic.czi")
    assert np.array_equal(field.image, scanned * np.arange(1, 401)[:, None])
    image = picture(background, 1000, noise=1).round().clip(0).astype(np.uint16)
    field = replace(field, channels={"a": image * scanned})
    assert np.array_equal(field.hidden[0].full(SHAPE), ~scanned)
    whole, cut = measured(field, [WHOLE, cut_to(scanned)])
    assert (whole["exclusion"], cut["exclusion"]) == ("", "edge")
    assert whole["a_background"] == pytest.approx(background, abs=0.2)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize(("plane", "paint"), [(1, (255, 0, 0)), (0, (255, 255, 255)), (2, (255, 255, 0))])
def test_a_burnt_in_bar_and_caption_change_no_measurement(plane, paint, suffix, tmp_path):
    rgb = np.zeros((*SHAPE, 3), np.uint8)
    rgb[..., plane] = picture(4, 30, noise=1).clip(0)
    marked = cv2.putText(rgb.copy(), "100 um", (40, 360), 0, 0.7, paint, 2, cv2.LINE_AA)
    marked[370:378, 30:130] = marked[200:206, 330:390] = paint
    for name, pixels in (("plain", rgb), ("marked", marked)):
        Image.fromarray(pixels).save(tmp_path / f"{name}{suffix}", quality=90)
    (plain, _), (clear, covered) = (
        measured(read(tmp_path / f"{name}{suffix}"), [WHOLE, replace(LONG)]) for name in ("plain", "marked")
    )
    assert clear["a_mean_corrected"] == plain["a_mean_corrected"] > 15
    assert clear["included"] and not covered["included"]


@pytest.mark.parametrize(
    ("folder", "least_cut", "most_whole"),
    [
        ("labs/train/wrmxpress-wells", 8, 1),
        ("labs/validation/bbbc012", 0, 0),
        ("labs/validation/liuxin-darkfield", 0, 0),
    ],
)
def test_real_worms_are_at_the_edge_as_their_labels_say(folder, least_cut, most_whole, shared):
    found = []
    for image in read_coco(shared / "data" / folder / "truth.json"):
        field, labels = read(shared / "data" / folder / "images" / image.name), image.worms()
        worms = [replace(worm, cut=False) for worm in labels]
        before, after = (flagged(worms, field.shape, Limits(), o) for o in ((), outside_of(field, worms)))
        found += [
            w.cut for w, a, b in zip(labels, before, after, strict=True) if a.included and not b.included
        ]
    assert found.count(True) >= least_cut and found.count(False) <= most_whole
