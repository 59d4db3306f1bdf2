from dataclasses import replace

import cv2
import numpy as np
import pytest
from pixels.scenes import SHAPE, field_of, scribbles_on, worm_at

from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.pixels.bank import FilterBank
from wormsight.pixels.filters import entropy
from wormsight.pixels.regions import stands_out
from wormsight.segment.maps import MapEdits, Stroke
from wormsight.segment.model import load_model, model_of
from wormsight.segment.pipeline import find_worms
from wormsight.segment.settings import SegmentSettings
from wormsight.segment.tree_model import TreeModel, maps_of
from wormsight.train.pixels.recipe import PRESETS, TreeRecipe
from wormsight.train.pixels.training import ScribbleTrainer
from wormsight.worm import Flag, Worm

WORMS = [worm_at(30, 40), worm_at(60, 100), worm_at(150, 150)]
FIELD = field_of(WORMS)


@pytest.fixture(scope="module")
def model():
    return ScribbleTrainer([FIELD]).train([scribbles_on(WORMS)])


def real_worms(field, model, **settings):
    return [worm for worm in find_worms(field, model, SegmentSettings(**settings)) if not worm.rejected]


def decoded(model, worms, *strokes, keep=()):
    maps = maps_of(np.any([worm.mask.full(SHAPE) for worm in worms], axis=0).astype(np.float32))
    return model.decode(field_of(worms), maps, MapEdits(strokes), keep)


def test_a_saved_tree_finds_the_worms_of_a_new_dimmer_image(model, tmp_path):
    model.file.write(tmp_path / "tree")
    loaded, truth = load_model(tmp_path / "tree"), [worm_at(100, 50), worm_at(40, 130)]
    found = real_worms(field_of(truth, seed=5, gain=0.4), loaded)
    assert loaded.file.digest == model.file.digest
    assert [worm.mask.iou(true.mask) > 0.6 for worm, true in zip(found, truth, strict=True)] == [True] * 2
    assert all(worm.included and worm.length > 100 for worm in found)


@pytest.mark.parametrize("field", [field_of([], seed=3), Field({"red": np.zeros(SHAPE, np.uint8)})])
def test_an_empty_frame_has_no_worms_whatever_the_tree_says(model, field):
    maps = maps_of(WORMS[0].mask.full(SHAPE).astype(np.float32))
    assert [worm.rejected for worm in model.decode(field, maps, MapEdits())] == [True]
    assert real_worms(field, model) == []


def test_a_dim_well_does_not_become_one_worm():
    def well(worms, brightness):
        random, glow = np.random.default_rng(0), np.pad(np.full((170, 270), 12.0), 15)
        bodies = np.any([worm.mask.full(SHAPE) for worm in worms], axis=0)
        return Field({"red": (random.normal(100, 2, SHAPE) + glow + brightness * bodies).astype(np.uint16)})

    recipe = TreeRecipe(FilterBank(("Gaussian_blur",), 1, 1))
    marks = scribbles_on(WORMS)
    marks[:190][marks[:190] == 2] = 0
    marks[170:174] = 2
    model, dim = ScribbleTrainer([well(WORMS, 400)], recipe).train([marks]), well(WORMS[:1], 60)
    (found,) = real_worms(dim, model)
    assert found.included and found.mask.iou(WORMS[0].mask) > 0.6
    stored = replace(model.settings, preparation=replace(model.settings.preparation, noise=None))
    assert [worm.is_unexplained for worm in real_worms(dim, TreeModel.of(model.tree, stored))] == [True]


def test_another_magnification_is_met_by_pixel_size_or_worm_width():
    model = ScribbleTrainer([replace(FIELD, pixel_size=4.0)]).train([scribbles_on(WORMS)])
    large = Field({"red": cv2.resize(FIELD.image, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)})
    assert model.predict(replace(large, pixel_size=2.0)).foreground.shape == SHAPE
    assert model.predict(large, 2 * model.settings.sizes.typical_width).foreground.shape == SHAPE
    with pytest.raises(WormsightError, match="enlarged"):
        model.predict(large, 0.1)


def test_the_papers_preset_scales_to_694_by_520():
    field = Field({"red": np.random.default_rng(0).integers(0, 255, (1040, 1388), np.uint8)})
    assert PRESETS["paper"].preparation([field]).apply(field).shape == (520, 694)


def test_the_size_filter_keeps_a_region_of_exactly_its_limit(model):
    for extra, rejected in (0, False), (1, True):
        sizes = replace(model.settings.sizes, min_area=WORMS[0].mask.area + extra)
        strict = TreeModel.of(model.tree, replace(model.settings, sizes=sizes))
        assert [worm.rejected for worm in decoded(strict, WORMS[:1])] == [rejected]


def test_touching_worms_are_flagged_until_a_stroke_parts_them(model):
    pair = [worm_at(10, 60), worm_at(128, 60)]
    assert [worm.flags for worm in decoded(model, pair)] == [{Flag.MERGE}]
    parted = decoded(model, pair, Stroke("boundary", ((129, 40), (129, 80)), 1))
    assert [(worm.flags, worm.rejected) for worm in parted] == [(frozenset(), False)] * 2


def test_a_small_worm_across_another_is_flagged_by_the_limb(model):
    across = Worm.from_clicks([(90, 15), (90, 80)], 8, SHAPE)
    (worm,) = decoded(model, [WORMS[0], across])
    assert worm.mask.area < 1.5 * model.settings.sizes.typical_area and Flag.MERGE in worm.flags


def test_a_seed_forces_a_worm_and_kept_worms_are_not_returned(model):
    found = decoded(model, WORMS[:2], Stroke("seed", ((200, 20), (215, 20)), 2), keep=WORMS[:1])
    assert len(found) == 2 and not any(
        worm.rejected or worm.mask.shared_area(WORMS[0].mask) for worm in found
    )
    assert any(worm.mask.contains(np.array([[207, 20]]))[0] for worm in found)


def test_retraining_and_previews_filter_nothing_again(monkeypatch):
    trainer = ScribbleTrainer([FIELD, field_of([])])
    expected = trainer.train([scribbles_on(WORMS), None]).predict(FIELD)
    monkeypatch.setattr(entropy, "entropy", None)
    preview = trainer.preview(trainer.train([scribbles_on(WORMS), None]), 0)
    np.testing.assert_array_equal(preview.foreground, expected.foreground)


@pytest.mark.parametrize(("lost", "name"), [(1, "worm"), (2, "background")])
def test_a_class_without_scribbles_is_named(lost, name):
    marks = scribbles_on(WORMS)
    with pytest.raises(WormsightError, match=f"Nothing is marked as {name}"):
        ScribbleTrainer([FIELD]).train([marks * (marks != lost)])


@pytest.mark.parametrize("damage", [{"members": {}}, {"members": {"tree.json": b"{"}}, {"settings": {}}])
def test_a_damaged_model_is_refused(model, damage):
    with pytest.raises(WormsightError, match="damaged"):
        model_of(replace(model.file, **damage))


@pytest.mark.parametrize("blur", [0.1, 3, 8])
def test_a_faint_or_glowing_worm_stands_out(blur):
    glow = cv2.GaussianBlur(WORMS[0].mask.full(SHAPE).astype(float), (0, 0), blur)
    assert stands_out(WORMS[0].mask, field_of([]).image + glow * (8 + 20 * blur))
