"""The shipped model, on simulated images that it has never seen."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
import tifffile

from wormsight import Field, Worm, find_worms, load_model
from wormsight.evaluation.scores import score_image
from wormsight.geometry.curves import normals, resample
from wormsight.segment.maps import MapEdits, Maps, Stroke
from wormsight.segment.model import model_of
from wormsight.segment.tone import TonedPyramid
from wormsight.segment.tracing import trace
from wormsight.segment.tracing.outline import outlined
from wormsight.simulate.field import simulate_field
from wormsight.simulate.noise import blurred, mottle
from wormsight.worm import Flag

SHAPE = (360, 480)


@pytest.fixture(scope="module")
def model():
    return load_model(threads=1)


def found_in(image, model):
    return [worm for worm in find_worms(Field({"image": image}), model) if not worm.rejected]


def drawn(*lines, width=16, shape=SHAPE):
    """Plain dark worms, made without the simulator that the model was trained with."""
    worms = [
        Worm.from_clicks(line, w, shape)
        for line, w in zip(lines, np.broadcast_to(width, len(lines)), strict=True)
    ]
    image = np.full(shape, 200, np.float32)
    for worm in worms:
        image[worm.mask.full(shape)] *= 0.45
    return blurred(image, 0.8) + np.random.default_rng(0).normal(0, 2, shape), worms


def best_ious(truth, found):
    return [max(worm.mask.iou(other.mask) for other in found) for worm in truth]


@pytest.mark.parametrize(("width", "channel"), [(8, "bright"), (16, "gfp"), (40, "bright"), (120, "bright")])
def test_worms_of_any_size_are_found_and_measured(model, width, channel):
    field, truth = simulate_field(1, shape=(24 * width, 30 * width), count=3, width=width)
    found = found_in(field.channels[channel], model)
    assert score_image(truth, found, field.shape)["pq"] > 0.85
    assert np.mean([w.length for w in found]) == pytest.approx(np.mean([w.length for w in truth]), rel=0.03)


def test_heads_come_first(model):
    field, truth = simulate_field(2, count=8, width=20)
    found = found_in(field.image, model)
    right = [min(np.linalg.norm(w.midline[0] - t.midline[0]) for w in found) < 20 for t in truth]
    assert sum(right) >= len(truth) - 1


def test_crossing_worms_are_whole_and_share_pixels(model):
    image, truth = drawn([(100, 150), (220, 170), (340, 200)], [(130, 240), (220, 170), (310, 80)])
    found = found_in(image, model)
    assert len(found) == 2 and min(best_ious(truth, found)) > 0.85
    assert found[0].mask.shared_area(found[1].mask) > 150
    assert all(Flag.OVERLAP in worm.flags and worm.included for worm in found)


def test_worms_that_meet_tip_to_tip_are_two(model):
    image, truth = drawn([(20, 150), (130, 170), (240, 180)], [(236, 180), (350, 185), (460, 160)])
    found = found_in(image, model)
    assert len(found) == 2 and min(best_ious(truth, found)) > 0.85


def test_a_larva_is_found_beside_an_adult(model):
    lines = [(100, 200), (500, 300), (900, 250)], [(400, 600), (490, 620), (580, 590)]
    image, truth = drawn(*lines, width=[56, 11], shape=(800, 1000))
    found = found_in(image, model)
    assert len(found) == 2 and min(best_ious(truth, found)) > 0.8


def test_a_large_thing_does_not_set_the_scale(model):
    lines = [[(x, y), (x + 60, y + 25), (x + 120, y + 5)] for x, y in ((500, 500), (900, 620), (700, 850))]
    image, truth = drawn(*lines, width=9, shape=(1300, 1600))
    y, x = np.indices(image.shape)
    image[np.abs(np.hypot(x - 800, y - 650) - 600) < 25] *= 0.3
    found = [worm for worm in found_in(image, model) if worm.included]
    assert len(found) == 3 and min(best_ious(truth, found)) > 0.75


def test_dim_worms_are_found_beside_bright_ones(model):
    field, truth = simulate_field(4, count=8, width=14)
    light = sum(worm.mask.full(field.shape) * (50.0 if worm.number % 2 else 500.0) for worm in truth)
    image = np.random.default_rng(0).poisson(100 + blurred(light, 1))
    assert min(best_ious(truth, [worm for worm in found_in(image, model) if worm.included])) > 0.75


def test_a_closer_look_skips_empty_ground_and_still_finds_the_thinnest_worms(model, monkeypatch):
    lines = [(100, 100), (135, 112), (170, 100)], [(790, 620), (800, 655), (788, 690)]
    image, truth = drawn(*lines, width=5, shape=(720, 900))
    seen, tiled = [], model.networks.finder.tiled
    monkeypatch.setattr(model.networks.finder, "tiled", lambda x, **k: seen.append(x.size) or tiled(x, **k))
    assert min(best_ious(truth, [worm for worm in found_in(image, model) if worm.included])) > 0.6
    assert sum(seen) < image.size / 2


@pytest.mark.parametrize("has_an_older_judge", [False, True])
def test_a_model_without_a_fitting_judge_takes_the_shipped_one(model, has_an_older_judge):
    members = dict(model.file.members)
    judge = onnx.load_from_string(members.pop("judge.onnx"))
    if has_an_older_judge:
        del judge.graph.output[1]
        members["judge.onnx"] = judge.SerializeToString()
    image, truth = drawn([(100, 150), (220, 190), (340, 160)])
    (found,) = found_in(image, model_of(replace(model.file, members=members), threads=1))
    assert found.confidence > 0.9 and found.mask.iou(truth[0].mask) > 0.85


def test_a_worm_cut_by_the_edge_is_not_included(model):
    image, _ = drawn([(-70, 100), (50, 130), (160, 110)], [(200, 250), (310, 270), (420, 240)])
    assert [worm.exclusion for worm in found_in(image, model)] == ["edge", ""]


@pytest.mark.parametrize("width_factor", [0.85, 1.15])
def test_the_outliner_takes_widths_and_tips_from_the_image(model, width_factor):
    image, (worm,) = drawn([(100, 150), (220, 190), (340, 160)])
    rough = trace.Trace(resample(worm.midline[2:-2] + 1, 101), worm.widths * width_factor, 0.9, 0)
    found = outlined(model.networks.outliner, TonedPyramid(image), rough)
    assert found.width == pytest.approx(worm.width, rel=0.05)
    assert found.length == pytest.approx(worm.length, rel=0.02)


def test_empty_frames_hold_no_worms(model):
    rng = np.random.default_rng(0)
    agar = 150 + 15 * mottle(rng, SHAPE, 200) + 2 * mottle(rng, SHAPE, 8) + rng.normal(0, 2, SHAPE)
    for image in (
        agar,
        rng.poisson(3, SHAPE),
        np.zeros(SHAPE),
        np.full(SHAPE, 255),
        np.zeros((1, 1)),
        agar[:3],
    ):
        assert found_in(image, model) == []


def test_hopeless_maps_take_a_bounded_number_of_passes(model, monkeypatch):
    passes, once = [], trace.trace_once
    monkeypatch.setattr(trace, "trace_once", lambda *arguments: passes.append(1) or once(*arguments))
    ones = np.ones((180, 240), np.float32)
    seeds = ones * (np.arange(180)[:, None] % 3 == 0) * (np.arange(240) % 20 > 1)
    field = Field({"image": np.random.default_rng(0).normal(0, 1, SHAPE)})
    worms = model.decode(field, Maps(ones, 0 * ones, seeds, {"width": 8 * ones}), MapEdits())
    assert len(passes) < 400
    assert worms and not any(worm.included for worm in worms)


class TestCorrections:
    @pytest.fixture
    def scene(self, model):
        image, truth = drawn([(40, 80), (160, 110), (280, 90)], [(150, 250), (270, 280), (390, 260)])
        field = Field({"image": image})
        return field, model.predict(field), truth

    def test_a_boundary_stroke_cuts_a_worm_in_two(self, model, scene):
        field, maps, (upper, lower) = scene
        across = upper.midline[50] + np.outer([-20, 20], normals(upper.midline)[50])
        map_edits = MapEdits((Stroke("boundary", tuple(map(tuple, across)), 3),))
        halves = [worm for worm in model.decode(field, maps, map_edits, keep=[lower]) if not worm.rejected]
        assert [worm.length / upper.length for worm in halves] == pytest.approx([0.5, 0.5], abs=0.06)

    @pytest.mark.parametrize("stations", [[40], [30, 45, 60]])
    def test_a_seed_forces_a_worm_that_the_maps_miss(self, model, scene, stations):
        field, maps, (upper, lower) = scene
        seen = np.arange(len(maps.seed))[:, None] > len(maps.seed) / 2
        blind = replace(maps, foreground=maps.foreground * seen, seed=maps.seed * seen, other_scales=())
        assert model.decode(field, blind, MapEdits(), keep=[lower]) == []
        map_edits = MapEdits((Stroke("seed", tuple(map(tuple, upper.midline[stations])), 3),))
        (forced,) = model.decode(field, blind, map_edits, keep=[lower])
        assert forced.mask.iou(upper.mask) > 0.85

    def test_one_click_proposes_the_whole_worm(self, model, scene):
        field, _, (upper, _) = scene
        assert model.propose(field, [tuple(upper.midline[35])]).mask.iou(upper.mask) > 0.85


def test_a_real_raft_is_the_same_in_any_number_format(model, shared):
    image = tifffile.imread(shared / "data/rafts/images/scr 1.tif")
    plain = found_in(image, model)
    assert len(plain) == 13
    for other in (image.astype(np.uint16) * 16 + 100, image / np.float32(255)):
        found = found_in(other, model)
        assert len(found) == len(plain) and min(best_ious(plain, found)) == 1
