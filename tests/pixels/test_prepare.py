import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.errors import WormsightError
from wormsight.pixels.prepare import Levels, prepared, resized

NOISE = np.random.default_rng(0).integers(50, 150, (40, 60)).astype(np.uint8)


@pytest.mark.parametrize(("width", "height"), [(48, 48), (40, 37)])
def test_scaling_is_imagejs(shared, width, height):
    reference = np.load(shared / "reference/weka/families.npz")
    np.testing.assert_array_equal(
        resized(reference["image"], (height, width)), reference[f"resized_{width}x{height}"]
    )


@given(st.integers(1, 200), st.integers(0, 9000))
def test_adjusting_reaches_the_levels_whatever_the_gain_and_offset(gain, offset):
    raw = NOISE.astype(np.uint16) * gain + offset
    untouched = raw.copy()
    result = prepared(raw, raw.shape, Levels(100, 20))
    assert (result.mean(), result.std()) == pytest.approx((100, 20), abs=0.1)
    np.testing.assert_array_equal(result, prepared(NOISE, raw.shape, Levels(100, 20)))
    np.testing.assert_array_equal(raw, untouched)


def test_a_blank_image_takes_the_mean():
    assert (prepared(np.zeros((4, 4), np.uint16), (2, 2), Levels(30, 9)) == 30).all()


def test_levels_from_a_reference_or_its_region():
    assert Levels.of(NOISE) == Levels(NOISE.mean(), NOISE.std(ddof=1))
    assert Levels.of(NOISE, (10, 5, 30, 8)) == Levels.of(NOISE[5:13, 10:40])
    with pytest.raises(WormsightError, match="inside the 60 x 40 image"):
        Levels.of(NOISE, (50, 5, 30, 8))
    with pytest.raises(WormsightError, match="no contrast"):
        Levels.of(NOISE * 0)


def test_one_small_worm_is_not_lost_in_clipping():
    image = np.random.default_rng(0).normal(100, 2, (200, 200))
    image[:4, :40], image[4:8, :40] = 400, 160
    result = prepared(image, image.shape, Levels.suiting([image]))
    assert result[8:].max() < result[4:8, :40].min() <= result[4:8, :40].max() < result[:4, :40].min()
