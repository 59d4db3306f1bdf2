import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from wormsight.geometry.mask import coverage
from wormsight.geometry.scaling import resized
from wormsight.segment.maps import MapEdits, Maps, Stroke
from wormsight.segment.watershed.parts import with_part
from wormsight.segment.watershed.settings import Part, SplitSettings
from wormsight.segment.watershed.split import split_regions
from wormsight.worm import Worm

SHAPE, MAP_SHAPE = (240, 480), (120, 160)
RAFT = [Worm.from_clicks([(40, y), (240, y + 10), (440, y)], 32, SHAPE) for y in (80, 108, 136)]
SEEDLESS = SplitSettings(unseeded_pieces=True)


def split_worms(maps, map_edits, shape, settings=SplitSettings(), keep=()):
    return [
        mask for mask, basis in split_regions(maps, map_edits, shape, settings, keep) if basis != "unseeded"
    ]


def maps_of(worms, boundary=True, seed=True):
    planes = np.zeros((3, *SHAPE), np.float32)
    for worm in worms:
        body = worm.mask.full(SHAPE)
        depth = cv2.distanceTransform(body.view(np.uint8), cv2.DIST_L2, 5)
        planes = np.maximum(planes, [body, body & (depth <= 5) & boundary, (depth > 10) & seed])
    return Maps(*(resized(plane, MAP_SHAPE) for plane in planes))


def best_ious(worms, masks):
    return [max(worm.mask.iou(mask) for mask in masks) for worm in worms]


def strokes(layer, *lines, erase=False):
    return MapEdits(tuple(Stroke(layer, tuple(line), 4, erase) for line in lines))


@pytest.mark.parametrize("surface", ["distance", "probability"])
@pytest.mark.parametrize("thin", [True, False])
def test_touching_worms_are_parted(surface, thin):
    masks = split_worms(maps_of(RAFT), MapEdits(), SHAPE, SplitSettings(surface=surface, thin_boundary=thin))
    assert len(masks) == 3
    assert min(best_ious(RAFT, masks)) > 0.92


@pytest.mark.parametrize("surface", ["distance", "probability"])
def test_no_worm_flows_round_its_neighbours_through_faint_foreground(surface):
    maps = maps_of(RAFT)
    np.maximum(maps.foreground, 0.3 * cv2.dilate(maps.foreground, np.ones((7, 7))), out=maps.foreground)
    maps.boundary[:42, 75:85] = 0
    masks = split_worms(maps, MapEdits(), SHAPE, SplitSettings(foreground_threshold=0.1, surface=surface))
    assert len(masks) == 3 and all(mask.bottom - mask.top < 56 for mask in masks)


def test_outline_is_finer_than_the_maps():
    (mask,) = split_worms(maps_of(RAFT[:1]), MapEdits(), SHAPE)
    assert mask.iou(RAFT[0].mask) > 0.97


def test_unseeded_foreground_is_an_object_only_on_request():
    maps = maps_of(RAFT, boundary=False, seed=False)
    assert split_worms(maps, MapEdits(), SHAPE) == []
    assert [r.basis for r in split_regions(maps, MapEdits(), SHAPE, SplitSettings(), ())] == ["unseeded"]
    assert len(split_worms(maps, MapEdits(), SHAPE, SEEDLESS)) == 1


def test_small_pieces_are_cleaned_away():
    maps = maps_of(RAFT[:1])
    maps.foreground[5:8, 5:8] = maps.seed[5:8, 5:8] = 1
    assert len(split_worms(maps, MapEdits(), SHAPE)) == 2
    for settings in (SplitSettings(min_foreground=10), SplitSettings(min_seed=10)):
        assert len(split_worms(maps, MapEdits(), SHAPE, settings)) == 1


@pytest.mark.parametrize("seed", [True, False])
def test_a_boundary_stroke_cuts_and_takes_no_area(seed):
    cut = strokes("boundary", [(200, 40), (280, 140)])
    masks = split_worms(maps_of(RAFT[:1], seed=seed), cut, SHAPE, SEEDLESS)
    assert len(masks) == 2
    assert sum(mask.area for mask in masks) == pytest.approx(RAFT[0].mask.area, rel=0.02)


def test_a_seed_stroke_forces_a_worm_even_on_background():
    settings = SplitSettings(min_foreground=500, min_seed=500)
    (mask,) = split_worms(maps_of([]), strokes("seed", [(20, 200), (60, 200)]), SHAPE, settings)
    assert mask.contains(np.array([[22, 200], [58, 200]])).all()


def test_seed_strokes_join_and_split_seeds():
    maps = maps_of(RAFT[:1])
    two = strokes("seed", [(150, 87), (200, 89)], [(280, 89), (330, 87)])
    assert len(split_worms(maps, two, SHAPE)) == 2
    maps.seed[:, 78:82], maps.boundary[:, 78:82] = 0, 1
    assert len(split_worms(maps, MapEdits(), SHAPE)) == 2
    assert len(split_worms(maps, strokes("seed", [(200, 90), (280, 90)]), SHAPE)) == 1


def test_an_erased_seed_starts_no_worm():
    erased = MapEdits((Stroke("seed", ((0, 85), (480, 85)), 30, erase=True),))
    assert split_worms(maps_of(RAFT[:1]), erased, SHAPE) == []


def test_the_threshold_can_be_overruled():
    maps = maps_of(RAFT[:1])
    maps.foreground[:] *= 0.4
    assert split_worms(maps, MapEdits(), SHAPE) == []
    assert len(split_worms(maps, MapEdits(foreground_threshold=0.2), SHAPE)) == 1


@pytest.mark.parametrize("seed", [True, False])
def test_a_kept_worm_is_not_found_again(seed):
    thinner = Worm.from_clicks(RAFT[1].clicks, 28, SHAPE)
    masks = split_worms(maps_of(RAFT, seed=seed), MapEdits(), SHAPE, SEEDLESS, [thinner])
    assert len(masks) == 2
    assert min(best_ious(RAFT[::2], masks)) > 0.85


@given(st.integers(0, 999), st.tuples(st.integers(1, 90), st.integers(1, 90)), st.booleans())
def test_masks_of_any_maps_lie_in_the_image_and_apart(seed, shape, unseeded):
    noise = np.random.default_rng(seed).random((3, 30, 30), np.float32)
    maps = Maps(*(cv2.blur(plane, (3, 3)) for plane in noise))
    map_edits = strokes("boundary", [(0, 0), (seed % 90, 50)])
    masks = split_worms(maps, map_edits, shape, replace(SEEDLESS, unseeded_pieces=unseeded))
    assert all(m.area and m.bottom <= shape[0] and m.right <= shape[1] for m in masks)
    assert coverage(masks, shape).max() <= 1


@pytest.mark.parametrize("worm", [RAFT[0], RAFT[0].flipped()])
def test_a_front_stretch_gives_a_centroid_and_the_head(worm):
    head = np.zeros(MAP_SHAPE, np.float32)
    head[:, 127:] = 0.9
    found = with_part(worm, Part("head", (0, 0.15)), head, SHAPE)
    assert found.head_is_sure and found.midline[0, 0] > 430
    assert found.parts["head"] == pytest.approx((405, 82), abs=4)
    assert with_part(worm, Part("head", (0, 0.15)), 0 * head, SHAPE).parts == {}
