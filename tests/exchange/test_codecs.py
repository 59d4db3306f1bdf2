import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as reference
from skimage.measure import points_in_poly

from wormsight.exchange import polygons, rle
from wormsight.geometry.mask import Mask

pictures = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=24), fill=st.nothing())


@given(pictures)
def test_run_lengths_agree_with_pycocotools(pixels):
    compressed = reference.encode(np.asfortranarray(pixels, np.uint8))
    assert np.array_equal(rle.decode(compressed["counts"].decode(), pixels.shape).full(pixels.shape), pixels)
    runs = rle.encode(Mask.of(pixels), pixels.shape)
    assert reference.frPyObjects({"size": pixels.shape, "counts": runs}, *pixels.shape) == compressed


def test_long_compressed_runs():
    pixels = np.zeros((900, 700), np.uint8, order="F")
    pixels[:, 300:305] = pixels[5:700, 600] = pixels[-1, -1] = 1
    assert np.array_equal(
        rle.decode(reference.encode(pixels)["counts"].decode(), (900, 700)).full((900, 700)), pixels
    )


@given(pictures)
def test_outlines_give_back_any_mask(pixels):
    rings = polygons.rings_of(Mask.of(pixels)) if pixels.any() else []
    assert np.array_equal(polygons.filled(rings, pixels.shape).full(pixels.shape), pixels)


@given(st.integers(0, 1000))
def test_a_polygon_holds_the_pixels_whose_centres_are_inside(seed):
    ring = np.random.default_rng(seed).uniform(-10, 40, (7, 2))
    centres = np.argwhere(np.ones((25, 30)))[:, ::-1] + 0.5
    assert np.array_equal(
        polygons.filled([ring], (25, 30)).full((25, 30)).ravel(), points_in_poly(centres, ring)
    )
