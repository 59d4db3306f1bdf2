import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.geometry.curves import arc_lengths, normals
from wormsight.geometry.mask import coverage
from wormsight.geometry.scaling import Pyramid
from wormsight.measure.background import surely_empty
from wormsight.segment.model import load_model
from wormsight.segment.tracing.strip import Strip
from wormsight.segment.tracing.trace import Trace
from wormsight.simulate.field import simulate_field
from wormsight.simulate.painting import Body
from wormsight.train.tracing.bands import band_example
from wormsight.train.tracing.finder_targets import finder_targets
from wormsight.train.tracing.own_guides import own_prompt
from wormsight.train.tracing.prompts import guide_on
from wormsight.train.tracing.scenes import SIZE, Scene, simulated_scene
from wormsight.train.tracing.tracer_targets import tracer_targets
from wormsight.train.tracing.verdicts import true_verdict
from wormsight.train.tracing.warp import Warp
from wormsight.worm import Worm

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
        strip = prompt and Strip.along(prompt.guide)
        if targets := prompt and tracer_targets(strip, body, prompt.middle, scene.image.shape):
            reached, offsets, _ = targets[0]
            centres = (strip.curve[::2] + strip.curve[1::2]) / 2
            points = (centres + normals(centres) * offsets[:, None] * strip.width)[reached > 0.9]
            gaps = np.linalg.norm(points[:, None] - body.midline, axis=2).min(axis=1)
            assert (gaps < 0.25 * body.width).sum() >= 0.9 * len(gaps)


def test_a_tracers_own_guide_asks_for_the_worm_under_its_middle():
    rng, tracer, prompts = np.random.default_rng(0), load_model(threads=1).networks.tracer, []
    for scene in (simulated_scene(rng, [], 12) for _ in range(6)):
        firsts = filter(None, (guide_on(rng, scene, body) for body in scene.bodies))
        prompts += filter(None, (own_prompt(rng, tracer, scene, first.guide) for first in firsts))
    assert sum(prompt.body is not None for prompt in prompts) >= 5
    for guide, body, middle in (prompt for prompt in prompts if prompt.body):
        asked = body.midline[np.searchsorted(arc_lengths(body.midline), middle)]
        assert np.linalg.norm(guide.points[len(guide.points) // 2] - asked) < 0.6 * body.width


def test_the_judge_is_taught_what_an_outline_truly_is():
    shape = (SIZE, SIZE)
    lines = [(20, 100), (180, 100)], [(182, 100), (342, 100)], [(-60, 300), (100, 300)]
    worms = [Worm.from_clicks(line, 12, shape) for line in lines]
    bodies = [Body.place(worm.midline, worm.widths, True, shape) for worm in worms]
    known = np.broadcast_to(np.arange(SIZE) < 200, shape)
    scene = Scene(np.zeros(shape, np.float32), known, bodies, [], 12)

    def verdict(start, stop, y=100, width=12):
        worm = Worm.from_clicks([(start, y), (stop, y)], width, shape)
        truth = true_verdict(Trace(worm.midline, worm.widths, 0, 0), scene)
        return truth and truth._fields[np.argmax(truth)]

    assert verdict(22, 178) == "whole" and verdict(-60, 100, y=300) == "cut"
    assert verdict(20, 130) == verdict(20, 180, width=5) == "fragment"
    assert verdict(20, 342) == "merge"
    assert verdict(20, 180, y=200) == "nothing" and verdict(220, 380, y=200) is None


@given(seeds)
def test_the_outliners_target_lies_on_the_worm_in_its_band(seed):
    worm = Worm.from_clicks([(30, 60), (120, 90), (210, 50)], 15, (140, 240))
    image = Pyramid(worm.mask.full((140, 240)).astype(np.float32))
    example = band_example(np.random.default_rng(seed), image, worm.midline, worm.widths)
    (band,), body = example["band"], example["body"] > 0.5
    shown = band > (band.min() + band.max()) / 2
    assert (shown & body).sum() / (shown | body).sum() > 0.9


@pytest.mark.parametrize("channel", ["bright", "gfp"])
def test_unlabelled_worms_are_never_taught_as_background(channel):
    field, worms = simulate_field(3)
    labelled, unlabelled = (
        coverage([w.mask for w in part], field.shape) > 0 for part in (worms[:3], worms[3:])
    )
    empty = surely_empty(field.channels[channel], labelled, 16)
    assert not (empty & unlabelled).any()
    assert empty.mean() > 0.5
