import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
import torch
from hypothesis import given
from hypothesis import strategies as st
from train.labelled import SHAPE, labelled_folder, settings

from wormsight.errors import WormsightError
from wormsight.geometry.scaling import resized
from wormsight.train.examples import reviewed_examples, split
from wormsight.train.map_loss import map_loss
from wormsight.train.paper.augmentation import augmented
from wormsight.train.paper.recipe import PaperRecipe
from wormsight.train.paper.settings import Augmentation, PaperSettings, PartSettings
from wormsight.train.paper.targets import targets_of
from wormsight.train.paper.unet import UNet
from wormsight.train.settings import read_settings

HEAD = PartSettings("head", (0, 0.15))


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return reviewed_examples([labelled_folder(tmp_path_factory.mktemp("worms"))])


def targets(example, paper=PaperSettings(), **changes):
    maps, known = targets_of(replace(example.record, **changes), example.read().image, paper)
    return [np.stack([resized(plane, SHAPE) for plane in stack]) for stack in (maps, known)]


def along(plane, worm):
    x, y = np.rint(worm.midline).astype(int).T
    return plane[y, x]


def test_the_targets_are_the_papers(examples):
    record = examples[0].record
    (foreground, boundary, seed, head), known = targets_of(
        record, np.zeros(SHAPE), PaperSettings(parts=(HEAD,))
    )
    assert known.all() and (boundary <= foreground).all() and not (boundary * seed).any()
    assert (boundary[:, 256].sum(), seed[:, 256].sum()) == pytest.approx((3 * 2 * 4, 3 * 3), abs=1)
    assert seed.any(axis=0).sum() / foreground.any(axis=0).sum() == pytest.approx(0.7, abs=0.03)
    on_midline = along(resized(head, SHAPE), record.worms[0])
    assert (on_midline[3:14] > 0.5).all() and not on_midline[17:].any()


def test_distance_seeds_are_soft_and_peak_on_the_midline(examples):
    seed = targets(examples[0], PaperSettings(seed="distance"))[0][2]
    assert along(seed, examples[0].record.worms[0])[50] > 0.85 and ((seed > 0.3) & (seed < 0.7)).sum() > 500


def test_unlabelled_worms_and_unknown_heads_teach_nothing(examples):
    headless, unlabelled, excluded = examples[0].record.worms
    worms = replace(headless, head_confidence=0.5), replace(excluded, excluded="sick")
    maps, known = targets(examples[0], PaperSettings(parts=(HEAD,)), worms=worms, complete=False)
    assert not known[:, unlabelled.mask.full(SHAPE)].any()
    assert along(known[0], headless)[5:-5].all() and not along(known[3], headless)[5:-5].any()
    assert along(maps[0], excluded)[5:-5].all()


def test_a_part_can_come_from_label_images(examples, tmp_path):
    labels = np.zeros(SHAPE, np.uint16)
    labels[20:30, 70:90] = 300
    tifffile.imwrite(tmp_path / "0-bright.tiff", labels)
    (tmp_path / "parts.toml").write_text('[[paper.parts]]\nname = "vulva"\nlabels = "."')
    paper = read_settings(tmp_path / "parts.toml").paper
    assert np.array_equal(targets(examples[0], paper)[0][3] > 0.5, labels > 0)
    assert not targets(examples[1], paper)[1][3].any()
    with pytest.raises(WormsightError, match="'vulva' is in none"):
        PaperRecipe(paper, examples[1:2], [], None)


@given(st.integers(0, 999))
def test_augmentation_moves_image_and_targets_together(seed):
    square = np.zeros((1, 64, 64), np.float32)
    square[:, 14:30, 20:44] = 1
    sample = {"image": 0.2 + 0.5 * square, "maps": square, "known": 1 - square}
    moved = augmented(sample, Augmentation(), np.random.default_rng(seed))
    assert np.corrcoef(moved["image"].ravel(), moved["maps"].ravel())[0, 1] > 0.98
    assert np.allclose(moved["maps"] + moved["known"], 1, atol=1e-5)
    assert (0.75 * 0.94) ** 2 < moved["maps"].sum() / square.sum() < (0.9 * 1.06) ** 2


def test_a_step_holds_several_different_copies_and_the_rate_falls_in_steps(examples):
    recipe = PaperRecipe(
        settings({"batch": 5, "augmentation": {}, "rate_step": 20}).paper, examples, [], None
    )
    images = np.concatenate(
        [batch["image"] for batch in next(recipe.batches.steps(np.random.default_rng(0)))]
    )
    assert len(np.unique(images, axis=0)) == 25 and recipe.steps == 100
    assert [recipe.rate_factor(step, step / 100) for step in (0, 19, 20, 60, 99)] == [
        1,
        1,
        1 / 2,
        1 / 8,
        1 / 16,
    ]


def test_the_loss_by_hand_and_without_gradient_where_unknown():
    logits = torch.zeros(1, 1, 1, 3, requires_grad=True)
    truth, known = torch.tensor([[[[1.0, 0, 0]]]]), torch.tensor([[[[1.0, 1, 0]]]])
    loss, dice = map_loss(logits, truth, known, [6], [4], 0.5)
    assert dice.item() == pytest.approx(2 / 3) and loss.item() == pytest.approx(7 * np.log(2) / 3 + 0.5 / 3)
    loss.backward()
    assert (logits.grad.ravel().sign() == torch.tensor([-1, 1, 0])).all()


@pytest.mark.parametrize("pools", [True, False])
def test_the_network_takes_any_size_and_shape(pools):
    paper = PaperSettings(
        depth=3, filters=3, more_channels=("gfp",), parts=(HEAD,), pools_before_bottleneck=pools
    )
    assert UNet(paper)(torch.zeros(1, 2, 37, 50)).shape == (1, 4, 37, 50)


@given(st.integers(1, 5), st.sampled_from([0, 0.01, 0.2, 1]), st.integers(0, 99))
def test_a_split_shares_no_image_and_leaves_some_to_learn_from(examples, count, share, seed):
    taught, aside = split(examples[:count], share, (), seed)
    assert taught and len({*taught, *aside}) == len(taught) + len(aside) == count
    assert bool(aside) == (share > 0 and count > 1)


def test_a_picture_in_two_folders_is_on_one_side_of_the_split(examples):
    twice = [replace(e, record=replace(e.record, checksums=(e.record.source.name,))) for e in examples * 2]
    taught, aside = ({e.record.source.name for e in part} for part in split(twice, 0.1, (), 0))
    assert len(aside) == 1 and len(taught) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("minute = 3", "unknown field `minute`"),
        ("[paper]\ndepth = 1", "paper.depth"),
        ("[paper]\ndepth = 6\nsize = 64", "at least 128"),
        ('[[paper.parts]]\nname = "head"', "either"),
        ("[paper", "settings.toml"),
    ],
)
def test_bad_settings_name_their_cause(tmp_path, text, cause):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(WormsightError, match=cause):
        read_settings(tmp_path / "settings.toml")


def test_options_replace_the_file_and_are_checked(tmp_path):
    (tmp_path / "settings.toml").write_text("minutes = 3\nsteps = 7")
    chosen = read_settings(tmp_path / "settings.toml", minutes=5.0, steps=None)
    assert (chosen.minutes, chosen.steps) == (5, 7)
    for minutes in (0, -1, np.nan, np.inf):
        with pytest.raises(WormsightError, match="minutes"):
            read_settings(minutes=minutes)


def test_the_manual_states_the_true_defaults(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    general, paper = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)[:2]
    (tmp_path / "settings.toml").write_text(general + paper)
    assert read_settings(tmp_path / "settings.toml") == read_settings()
