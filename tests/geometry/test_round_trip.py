import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask
from wormsight.geometry.taper import ADULT_TAPER, mean_taper
from wormsight.worm import Worm

SHAPE = (1400, 1400)


def drawn(width, angle, turn, wave=0.0, **options):
    along = np.linspace(0, 1, 12)
    headings = angle + turn * along + wave * np.sin(7 * along)
    clicks = np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0) * width * 1.3
    return Worm.from_clicks(clicks - clicks.min(axis=0) + width + 0.3, width, SHAPE, **options)


@given(st.floats(12, 70), st.floats(0, 6.3), st.floats(-3.5, 3.5), st.floats(0, 0.9))
def test_a_drawn_worm_is_measured_back_from_its_mask(width, angle, turn, wave):
    truth = drawn(width, angle, turn, wave)
    found = Worm.from_mask(truth.mask, head=truth.midline[0])
    assert found.length == pytest.approx(truth.length, rel=0.015)
    assert found.width == pytest.approx(width, rel=0.05)
    assert np.linalg.norm(found.midline - truth.midline, axis=1).max() < 0.2 * width


def test_a_tight_hairpin_is_followed_round_its_bend():
    clicks = [(50, 50), (150, 50), (250, 50), (275, 70), (250, 90), (150, 90), (50, 90)]
    truth = Worm.from_clicks(clicks, 26, SHAPE)
    assert Worm.from_mask(truth.mask).length == pytest.approx(truth.length, rel=0.015)


def test_a_worm_that_touches_its_own_tail_is_opened_there():
    angles = np.linspace(0, 2 * np.pi + 0.02, 14)
    truth = Worm.from_clicks(100 + 60 * np.column_stack([np.cos(angles), np.sin(angles)]), 24, SHAPE)
    assert Worm.from_mask(truth.mask).length == pytest.approx(truth.length, rel=0.08)


def test_a_taper_derived_from_masks_is_the_one_they_were_drawn_with():
    club = tuple(np.linspace(0.3, 1, len(ADULT_TAPER)) * np.r_[np.ones(21), 0.8, 0.6, 0.3])
    worms = [drawn(40, angle, 0.5, taper=club) for angle in range(5)]
    derived = mean_taper(Worm.from_mask(worm.mask, head=worm.midline[0]).widths for worm in worms)
    assert np.abs(np.array(derived) - np.array(club) / max(club))[1:-1].max() < 0.05


def test_a_disc_has_no_midline():
    disc = Worm.from_mask(Mask.of(np.hypot(*np.mgrid[-20:21, -20:21]) < 15))
    assert disc.midline is None
    assert disc.width == pytest.approx(30, rel=0.02)


@given(st.integers(0, 1000))
def test_any_scrap_of_pixels_gives_a_worm_with_finite_sizes(seed):
    rng = np.random.default_rng(seed)
    pixels = rng.random(rng.integers(1, 30, 2)) < rng.random()
    pixels[0, 0] = True
    worm = Worm.from_mask(Mask.of(pixels))
    assert np.isfinite(worm.width)
    assert worm.midline is None or np.isfinite(worm.midline).all()


@pytest.mark.parametrize(
    ("clicks", "width"),
    [([(5, 5)], 4), ([(5, 5), (5, 5)], 4), ([(5, 5), (50, 5)], 0), ([(-90, -9), (-50, -9)], 4)],
)
def test_clicks_that_make_no_worm_are_refused(clicks, width):
    with pytest.raises(WormsightError):
        Worm.from_clicks(clicks, width, SHAPE)
