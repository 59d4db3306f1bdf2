from dataclasses import replace

import numpy as np
import pytest

from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.segment.flags import flagged
from wormsight.segment.head_marker import headed_by_marker
from wormsight.segment.settings import Limits
from wormsight.worm import Flag, Worm

SHAPE = (300, 400)


def worm(y, start=40, stop=240, width=14):
    return replace(Worm.from_clicks([(start, y), (stop, y)], width, SHAPE), head_confidence=1)


def test_a_plain_worm_has_no_flag_and_a_cut_one_is_left_out():
    plain, cut = flagged([worm(50), worm(100, -30, 170)], SHAPE, Limits())
    assert (plain.flags, plain.included) == (set(), True)
    assert (cut.flags, cut.exclusion) == ({Flag.EDGE}, "edge")
    assert replace(cut, restored=True).included
    assert flagged([cut], SHAPE, Limits(border=None))[0].included


def test_dumpy_worms_and_larvae_are_results_until_a_limit_is_set():
    worms = [worm(30), worm(60), worm(90), worm(140, stop=130, width=20), worm(200, stop=100, width=4)]
    *_, dumpy, larva = flagged(worms, SHAPE, Limits())
    assert (dumpy.flags, larva.flags) == ({Flag.ODD_SHAPE}, {Flag.ODD_SIZE})
    assert dumpy.included and larva.included
    assert [w.included for w in flagged(worms, SHAPE, Limits(min_length=80))] == [True] * 4 + [False]
    assert [w.included for w in flagged(worms, SHAPE, Limits(min_ratio=5))] == [True] * 3 + [False, True]


def test_crossing_worms_are_flagged_and_kept_but_a_rejected_object_crosses_nothing():
    across = Worm.from_clicks([(140, 20), (150, 220)], 14, SHAPE)
    assert all(Flag.OVERLAP in w.flags and w.included for w in flagged([worm(100), across], SHAPE, Limits()))
    assert not flagged([worm(100), replace(across, rejected=True)], SHAPE, Limits())[0].flags


def test_a_correction_clears_the_decoders_doubt():
    doubted = replace(worm(50), origin="model", flags=frozenset({Flag.MERGE}))
    assert not flagged([doubted], SHAPE, Limits())[0].included
    assert flagged([replace(doubted, origin="corrected")], SHAPE, Limits())[0].included


def test_a_marker_decides_the_head_and_says_when_it_cannot():
    marker = np.random.default_rng(0).normal(100, 3, SHAPE)
    marker[46:55, 210:230] += 200
    field = Field({"bright": np.zeros(SHAPE), "pharynx": marker})
    lit, dark = headed_by_marker([worm(50), worm(150)], field, "pharynx")
    assert lit.head_is_sure and lit.midline[0, 0] > 200
    assert not dark.head_is_sure
    with pytest.raises(WormsightError, match="bright, pharynx"):
        headed_by_marker([lit], field, "red")
