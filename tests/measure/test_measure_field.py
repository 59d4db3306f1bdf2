from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask
from wormsight.images.field import Field
from wormsight.measure.acquisition import saturation_level
from wormsight.measure.declaration import Setup
from wormsight.measure.field import measure_field, profile_columns, worm_columns
from wormsight.worm import Flag, Worm

SHAPE = (300, 400)


def rod(start, end, width=12, **changes):
    return replace(Worm.from_clicks([start, end], width, SHAPE, taper=(1, 1)), **changes)


def painted(worms, levels, background=100):
    image = np.full(SHAPE, background, np.uint16)
    for worm, level in zip(worms, levels, strict=True):
        image[worm.mask.box][worm.mask.pixels] += level
    return image


def rows_of(image, worms, **options):
    return measure_field(Field({"gfp": image}, **options), worms).worms


def test_a_rod_has_the_sizes_of_a_cylinder():
    worm = rod((50.5, 100.5), (250.5, 100.5))
    (row,) = rows_of(painted([worm], [50]), [worm], pixel_size=2.0)
    expected = {
        "length_px": 200, "width_px": 12, "mean_width_px": 12, "area_px": 2400, "volume_px": np.pi * 36 * 200,
        "length_um": 400, "area_um2": 9600, "volume_um3": np.pi * 36 * 1600, "length_width_ratio": 200 / 12,
        "straightness": 1, "curvature": 0, "gfp_median": 150, "gfp_sum": 360_000, "gfp_background": 100,
        "gfp_mean_corrected": 50, "gfp_sum_corrected": 120_000, "gfp_saturated_share": 0, "head_x_px": 50.5,
    }  # fmt: skip
    assert {key: row[key] for key in expected} == pytest.approx(expected, abs=1e-6, rel=1e-6)
    assert set(row) == set(worm_columns(Setup(("gfp",), calibrated=True)))


def test_a_half_circle_turns_by_pi():
    angles = np.linspace(0, np.pi, 15)
    worm = Worm.from_clicks(np.column_stack([200 + 90 * np.cos(angles), 99 + 90 * np.sin(angles)]), 12, SHAPE)
    (row,) = rows_of(painted([worm], [50]), [worm])
    assert (row["curvature"], row["straightness"]) == pytest.approx((np.pi, 2 / np.pi), rel=0.01)


def test_shared_pixels_count_toward_neither_mean():
    worms = [rod((50, 150), (350, 150)), rod((60, 140), (340, 160), excluded="burst")]
    dim, bright = rows_of(painted(worms, [10, 1000]), worms)
    assert (dim["gfp_mean_corrected"], dim["gfp_median_corrected"]) == (10, 10)
    assert (bright["gfp_mean_corrected"], bright["included"], bright["exclusion"]) == (1000, False, "burst")
    assert dim["shared_px"] == worms[0].mask.shared_area(worms[1].mask) > 1000


def test_background_in_the_middle_of_a_glowing_raft():
    worms = [rod((80 + 12 * n, 60), (80 + 12 * n, 240), excluded="x" * (n % 2)) for n in range(20)]
    glow = cv2.GaussianBlur(painted(worms, [2000] * 20, 0).astype(np.float32), (0, 0), 4)
    image = np.random.default_rng(0).normal(glow + 100, 3).astype(np.float32)
    assert [row["gfp_background"] for row in rows_of(image, worms)] == pytest.approx([100] * 20, abs=1.5)


def test_background_is_local():
    worms = [rod((50, 60), (50, 240)), rod((350, 60), (350, 240))]
    image = painted(worms, [40, 40]) + np.arange(SHAPE[1], dtype=np.uint16)
    assert [row["gfp_mean_corrected"] for row in rows_of(image, worms)] == pytest.approx([40, 40], abs=1)


def test_a_frame_without_background_gives_no_corrected_value():
    (row,) = rows_of(np.full(SHAPE, 7, np.uint8), [Worm(Mask.of(np.ones(SHAPE)))])
    assert (row["gfp_mean"], row["gfp_background"], row["gfp_mean_corrected"]) == (7, None, None)


def test_rejected_objects_get_no_row_and_round_ones_no_profile():
    disc = Worm(Mask.of(np.hypot(*np.mgrid[-9:10, -9:10]) < 9, 20, 20), parts={"nucleolus": (28.0, 30.0)})
    worms = [disc, rod((50, 150), (350, 150), rejected=True)]
    measured = measure_field(Field({"gfp": painted(worms, [30, 30])}), worms)
    (row,) = measured.worms
    assert (row["length_px"], row["gfp_mean_corrected"], row["nucleolus_centroid_y_px"]) == (None, 30, 30)
    assert set(row) == set(worm_columns(measured.setup))
    assert measured.profiles == []


@given(st.floats(0, 2 * np.pi), st.sampled_from([5, 20]))
def test_a_profile_follows_a_ramp_from_the_head_at_any_angle(angle, bins):
    way = np.array([np.cos(angle), np.sin(angle)])
    worm = rod((200, 150) - 100 * way, (200, 150) + 100 * way)
    y, x = np.indices(SHAPE)
    image = (worm.mask.full(SHAPE) * ((x - 200) * way[0] + (y - 150) * way[1] + 100)).astype(np.float32)
    forward, backward = (
        measure_field(Field({"gfp": image}), [w], bins).profiles for w in (worm, worm.flipped())
    )
    centres = [200 * row["position"] for row in forward]
    assert [row["gfp_mean"] for row in forward] == pytest.approx(centres, abs=0.8)
    assert [row["gfp_mean"] for row in backward[::-1]] == pytest.approx(centres, abs=0.8)
    assert (forward[-1]["gfp_normalised"], forward[0]["width_px"]) == (1, 12)
    assert set(forward[0]) == set(profile_columns(Setup(("gfp",))))


def test_bins_are_limited():
    with pytest.raises(WormsightError, match="bins"):
        measure_field(Field({"gfp": np.zeros(SHAPE)}), [], bins=1000)


@pytest.mark.parametrize(
    ("ceiling", "dtype"),
    [(255, np.uint8), (4095, np.uint16), (65520, np.uint16), (4195, np.uint16), (1, "f4")],
)
def test_saturation_is_found_at_any_depth(ceiling, dtype):
    worm = rod((50.5, 100.5), (250.5, 100.5))
    ramp = worm.mask.full(SHAPE) * (np.arange(SHAPE[1]) - 50) * ceiling / 150
    ramp *= np.random.default_rng(0).normal(1, 0.01, SHAPE)
    (row,) = rows_of(np.minimum(ramp, ceiling).astype(dtype), [worm])
    assert row["gfp_saturated_share"] == pytest.approx(0.25, abs=0.01)


def test_a_bright_or_even_worm_is_not_saturated():
    even = painted([rod((50, 100), (250, 100))], [3000])
    noisy = np.random.default_rng(0).poisson(even).astype(np.uint16)
    assert saturation_level(even) == saturation_level(noisy) == np.inf


def test_worms_without_an_outline_are_no_background_and_leave_no_count():
    raft = [rod((50, y), (350, y)) for y in range(90, 210, 13)]
    image = painted(raft, [50] * len(raft))
    field = Field({"bright": painted(raft, range(300, 1300, 100)), "gfp": image})
    (row,) = measure_field(field, raft[4:5], complete=False).worms
    assert (row["gfp_mean_corrected"], row["worms_in_image"]) == (50, None)


@pytest.mark.parametrize("signal", [3, 10, 100])
def test_a_dim_image_with_worms_without_an_outline_has_a_background(signal):
    worms = [rod((50, y), (350, y)) for y in (60, 120, 180)]
    image = painted(worms, [signal] * 3) + np.random.default_rng(0).normal(0, 4, SHAPE)
    (row,) = measure_field(Field({"gfp": image}), worms[1:2], complete=False).worms
    assert row["gfp_mean_corrected"] == pytest.approx(signal, abs=0.6)


def test_a_recorded_depth_tells_a_ceiling_from_a_round_number_and_unexplained_matter_leaves_no_count():
    worm = rod((50, 100), (250, 100))
    image = painted([worm], [1023 - 100])
    assert rows_of(image, [worm])[0]["gfp_saturated_share"] == 1
    heap = Worm(Mask.of(np.ones((30, 30)), 200, 200), flags=frozenset({Flag.TANGLE}))
    row = rows_of(image, [worm, heap], acquisition={"gfp": {"bit_depth": 12}})[0]
    assert (row["gfp_saturated_share"], row["worms_in_image"]) == (0, None)
