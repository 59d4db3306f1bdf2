"""Which traces are believed, given the finder's maps and the other worms."""

import numpy as np
import pytest

from wormsight import Worm
from wormsight.segment.maps import Maps
from wormsight.segment.tracing.candidates import Candidate
from wormsight.segment.tracing.leftovers import Leftovers
from wormsight.segment.tracing.merges import Merges
from wormsight.segment.tracing.trace import Trace
from wormsight.segment.tracing.verdict import doubts, is_scrap
from wormsight.worm import Flag

SHAPE = (200, 400)


def candidate(length, score):
    worm = Worm.from_clicks([(20, 100), (20 + length, 100)], 12, SHAPE)
    return Candidate(Trace(worm.midline, worm.widths, score, 0), worm.mask, score)


def leftovers(rows=slice(0), columns=slice(0)):
    unexplained = np.zeros(SHAPE, bool)
    unexplained[rows, columns] = True
    ones = np.ones(SHAPE, np.float32)
    return Leftovers(unexplained, Maps(ones, 0 * ones, 0 * ones, {"width": 12 * ones}), SHAPE)


@pytest.mark.parametrize(("length", "score", "scrap"), [(70, 0.5, True), (70, 0.9, False), (150, 0.5, False)])
def test_only_what_is_both_short_and_doubtful_is_dirt(length, score, scrap):
    assert is_scrap(candidate(length, score), 150) == scrap
    assert not is_scrap(candidate(length, score), Merges().length)


def test_a_doubtful_trace_beside_unexplained_body_is_a_fragment():
    beside, apart = leftovers(slice(106, 146), slice(90, 102)), leftovers(slice(130, 170), slice(90, 102))
    assert doubts(candidate(150, 0.7), Merges(), beside) == {Flag.FRAGMENT}
    assert not doubts(candidate(150, 0.9), Merges(), beside)
    assert not doubts(candidate(150, 0.7), Merges(), apart)


def test_great_length_excludes_only_a_doubtful_trace():
    usual = Merges(150, 150 / 12)
    assert doubts(candidate(280, 0.7), usual, leftovers()) == {Flag.MERGE}
    assert not doubts(candidate(280, 0.9), usual, leftovers())


def test_only_a_worms_worth_of_leftovers_is_a_tangle():
    assert leftovers(slice(10, 30), slice(10, 30)).tangles() == []
    (tangle,) = leftovers(slice(10, 60), slice(10, 60)).tangles()
    assert tangle.mask.area == 2500 and not tangle.included
