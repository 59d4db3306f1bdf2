from dataclasses import replace

import numpy as np
import pytest

from wormsight.errors import WormsightError
from wormsight.geometry.mask import coverage
from wormsight.images.field import Field
from wormsight.measure.assays import Assays
from wormsight.measure.field import measure_field, worm_columns
from wormsight.simulate.spotted import spotted_worm
from wormsight.worm import Worm

SHAPE = (120, 260)
ROD = replace(Worm.from_clicks([(29.5, 60.5), (229.5, 60.5)], 12, SHAPE, (1, 1)), head_confidence=0.9)
REGIONS = Assays.of("head=0-15, rest = 15 - 100 %")


def spots_in(image, worm, regions=()):
    return measure_field(Field({"gfp": image}, 2.0), [worm], assays=Assays.of(regions, "gfp"))


def test_regions_follow_the_head_and_share_out_the_worm():
    image = (100 + ROD.mask.full(SHAPE) * np.where(np.arange(SHAPE[1]) < 60, 500, 20)).astype(np.uint16)
    worms = ROD, ROD.flipped(), replace(ROD, head_confidence=0.6)
    found = [measure_field(Field({"gfp": image}), [worm], assays=REGIONS) for worm in worms]
    forward, backward, unsure = (measured.worms[0] for measured in found)
    assert (forward["gfp_head_mean_corrected"], forward["gfp_rest_mean_corrected"]) == (500, 20)
    assert backward["gfp_head_mean_corrected"] == 20
    assert (
        forward["gfp_head_sum_corrected"] + forward["gfp_rest_sum_corrected"] == forward["gfp_sum_corrected"]
    )
    assert unsure["gfp_head_mean_corrected"] is None and "head is unsure" in next(iter(found[2].blanks))
    assert set(forward) == set(worm_columns(found[0].setup)) and not found[0].blanks


@pytest.mark.parametrize(
    "text", ["head", "head=15-0", "head=0-150", "head=0-0.15", "=0-15", "a=0-5,A=5-9", "@x=0-9"]
)
def test_a_region_that_cannot_be_meant_is_refused(text):
    with pytest.raises(WormsightError, match="--region"):
        Assays.of(text)


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (0, {"glow": 0}),
        (0, {}),
        (60, {"peaks": (40, 40), "glow": 20}),
        (60, {"peaks": (150, 1500)}),
        (20, {"size": 2, "apart": 6, "solid": True, "width": 40}),
    ],
)
def test_spots_are_counted_and_placed(count, options):
    image, worm, truth = spotted_worm(5, count, **options)
    measured = spots_in(image, worm)
    assert measured.worms[0]["gfp_spots"] == len(measured.spots) == pytest.approx(count, rel=0.05)
    for spot in measured.spots:
        assert np.hypot(*(truth[:, :2] - (spot["x_px"], spot["y_px"])).T).min() < 1.5


def test_spots_have_their_size_brightness_and_region_whatever_the_gain():
    image, worm, _ = spotted_worm(1, 20, peaks=(600, 600))
    row, gained = (spots_in(i, worm, "front=0-50,back=50-100").worms[0] for i in (image, image * 16))
    assert row["gfp_spots_mean_area_um2"] == pytest.approx(4 * 2 * np.pi * np.log(2) * 1.5**2, rel=0.07)
    assert row["gfp_spots_sum"] == pytest.approx(20 * 2 * np.pi * 1.5**2 * 600, rel=0.07)
    assert row["gfp_front_spots"] + row["gfp_back_spots"] == row["gfp_spots"] == gained["gfp_spots"] == 20


@pytest.mark.parametrize(
    ("fault", "count", "options"),
    [("too_small", 20, {"size": 0.45, "peaks": (600, 600)}), ("too_dense", 300, {"apart": 0})],
)
def test_spots_that_cannot_be_counted_give_no_number(fault, count, options):
    measured = spots_in(*spotted_worm(0, count, **options)[:2])
    (row,) = measured.worms
    assert (row["gfp_spots"], row["gfp_spots_sum"], row[f"gfp_spots_{fault}"]) == (None, None, 1)
    assert measured.blanks and not measured.spots


def test_a_hot_pixel_is_no_spot():
    image, worm, _ = spotted_worm(2, 5)
    image[tuple(worm.midline[50, ::-1].astype(int))] += 5000
    assert spots_in(image, worm).worms[0]["gfp_spots"] == 5


def stained(dye, darkness, lamp):
    body = ROD.mask.full(SHAPE)[..., None]
    front = body * (np.arange(SHAPE[1]) < 130)[:, None]
    density = body * darkness + front * dye * np.array([0.25, 1.25, 1.1])
    colour = np.random.default_rng(0).normal(np.array(lamp) * 10.0**-density, 0.5).round().astype(np.uint8)
    return Field({"bright": colour.mean(axis=2)}, colour=colour)


@pytest.mark.parametrize("dye", [0, 0.2, 0.4])
@pytest.mark.parametrize(("darkness", "lamp"), [(0.05, (240, 240, 240)), (0.4, (230, 190, 140))])
def test_the_stain_is_unmixed_from_the_worms_darkness_and_the_lamp(dye, darkness, lamp):
    assays = Assays.of("front=0-45", stain="Oil Red O")
    (row,) = measure_field(stained(dye, darkness, lamp), [ROD], assays=assays).worms
    found = [row[name] for name in ("oro_mean", "oro_front_mean", "oro_stained_share")]
    assert found == pytest.approx([dye / 2, dye, 0.5 * bool(dye)], abs=0.003)
    assert row["oro_sum"] == pytest.approx(row["oro_mean"] * ROD.mask.area)


def test_a_stain_needs_a_lit_colour_picture_and_spots_a_channel():
    grey = (200 - 90 * ROD.mask.full(SHAPE)).astype(np.uint8)
    glow = (coverage([ROD.mask], SHAPE)[..., None] * (20, 200, 0)).astype(np.uint8)
    for colour, cause in [(None, "grey"), (np.dstack([grey] * 3), "grey"), (glow, "dark")]:
        with pytest.raises(WormsightError, match=cause):
            measure_field(Field({"a": grey}, colour=colour), [ROD], assays=Assays.of(stain="oil-red-o"))
    with pytest.raises(WormsightError, match="--spots red is none of the channels: gfp"):
        measure_field(Field({"gfp": grey}), [ROD], assays=Assays.of(spots="red"))
