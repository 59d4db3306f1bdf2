import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.geometry.curves import normals
from wormsight.geometry.mask import coverage
from wormsight.measure.known_background import surely_empty
from wormsight.segment.tracing.strip import Strip
from wormsight.simulate.field import simulate_field
from wormsight.train.tracing.finder_targets import finder_targets
from wormsight.train.tracing.prompts import guide_on
from wormsight.train.tracing.scenes import SIZE, simulated_scene
from wormsight.train.tracing.tracer_targets import tracer_targets
from wormsight.train.tracing.warp import Warp

seeds = st.integers(0, 10_000)


@given(seeds)
def test_a_warp_moves_pixels_and_points_alike(seed):
    rng = np.random.default_rng(seed)
    warp = Warp.random(rng, np.array([300.0, 200.0]), 0.7, 64, change=1)
    y, x = rng.integers(64, size=(2, 10))
    assert warp(warp.sources()[y, x]) == pytest.approx(np.column_stack([x, y]), abs=0.01)


@given(seeds)
def test_the_tracers_targets_lead_back_to_the_worm(seed):
    rng = np.random.default_rng(seed)
    scene = simulated_scene(rng, [], 14)
    assert np.isfinite(scene.image).all() and finder_targets(scene).shape == (5, SIZE // 2, SIZE // 2)
    for body in scene.bodies[:3]:
        prompt = guide_on(rng, scene, body)
        strip = prompt and Strip.along(prompt[0])
        if targets := prompt and tracer_targets(strip, body, prompt[1], scene.image.shape):
            reached, offsets, _ = targets[0]
            centres = (strip.curve[::2] + strip.curve[1::2]) / 2
            points = (centres + normals(centres) * offsets[:, None] * strip.width)[reached > 0.9]
            gaps = np.linalg.norm(points[:, None] - body.midline, axis=2).min(axis=1)
            assert (gaps < 0.25 * body.width).sum() >= 0.9 * len(gaps)


@pytest.mark.parametrize("channel", ["bright", "gfp"])
def test_unlabelled_worms_are_never_taught_as_background(channel):
    field, worms = simulate_field(3)
    labelled, unlabelled = (
        coverage([w.mask for w in part], field.shape) > 0 for part in (worms[:3], worms[3:])
    )
    empty = surely_empty(field.channels[channel], labelled, 16)
    assert not (empty & unlabelled).any()
    assert empty.mean() > 0.5
