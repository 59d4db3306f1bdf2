import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import points_in_poly

from wormsight.geometry.body import body_pixels
from wormsight.geometry.curves import curve_length, smooth
from wormsight.geometry.mask import Mask, neighbour_pairs
from wormsight.geometry.polygons import polygon_mask
from wormsight.geometry.scaling import rescaled_mask
from wormsight.worm import Worm

seeds = st.integers(0, 10_000)


@given(seeds)
def test_a_polygon_covers_exactly_the_pixel_centres_inside_it(seed):
    corners = np.random.default_rng(seed).uniform(-10, 50, (3, 2))
    centres = np.argwhere(np.ones((30, 40)))[:, ::-1]
    expected = points_in_poly(centres, corners).reshape(30, 40)
    assert np.array_equal(polygon_mask(corners, (30, 40)).full((30, 40)), expected)


def test_a_worm_that_crosses_itself_has_no_hole_there():
    worm = Worm.from_clicks(
        [(20, 100), (150, 100), (180, 60), (130, 30), (100, 70), (100, 190)], 16, (220, 220)
    )
    assert worm.mask.contains(worm.midline[2:-2]).all()


@given(seeds)
def test_boxed_masks_overlap_as_full_ones_do(seed):
    rng = np.random.default_rng(seed)
    masks = [Mask.of(rng.random((9, 9)) < 0.5, *rng.integers(0, 20, 2)) for _ in range(5)]
    pairs = neighbour_pairs(masks)
    for i, j in zip(*np.triu_indices(5, 1), strict=True):
        shared = (masks[i].full((30, 30)) & masks[j].full((30, 30))).sum()
        assert masks[i].shared_area(masks[j]) == shared
        assert not shared or (i, j) in pairs


def test_a_mask_survives_enlarging_and_shrinking():
    mask = Mask.of(np.random.default_rng(0).random((7, 9)) < 0.5, 3, 5)
    large = rescaled_mask(mask, (20, 20), (60, 60))
    assert large.area == 9 * mask.area
    assert rescaled_mask(large, (60, 60), (20, 20)).iou(mask) == 1


def test_smoothing_removes_noise_and_keeps_the_length_of_a_bend():
    angles = np.linspace(0, np.pi, 100)
    arc = 50 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert curve_length(smooth(arc, 4)) == pytest.approx(curve_length(arc), rel=0.001)
    assert np.abs(smooth((-1.0) ** np.arange(101), 3)[20:-20]).max() < 0.05


def test_body_coordinates_agree_with_the_mask():
    worm = Worm.from_clicks([(20, 30), (90, 70), (170, 40)], 15, (100, 200))
    at = body_pixels(worm.midline, worm.widths, (100, 200), margin=2)
    inside = np.zeros(100 * 200, bool)
    inside[at.index[at.depth > 0]] = True
    assert Mask.of(inside.reshape(100, 200)).iou(worm.mask) > 0.98
