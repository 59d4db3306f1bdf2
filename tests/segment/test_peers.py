"""Weighing a verdict against the image's other outlines, with no network involved."""

import numpy as np
import pytest

from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.peers import Appearance, Peers, weighed

WORM, TRACK = (Appearance(-1, 2.5, False, features) for features in np.eye(2))
SURE, DOUBTFUL, JUNK = (Verdict(whole=p, fragment=0.01, nothing=0.99 - p) for p in (0.98, 0.6, 0.03))


def among(others, verdict, appearance):
    peers = Peers([(verdict, appearance), *others])
    return weighed(verdict, peers.terms_of(verdict, appearance, [0]))


def test_a_doubtful_outline_follows_those_that_look_like_it():
    others = [(SURE, WORM)] * 5 + [(JUNK, TRACK)] * 30
    assert among(others, DOUBTFUL, WORM).whole > 0.9
    assert among(others, DOUBTFUL, TRACK).whole < 0.05


def test_junk_of_the_same_size_and_contrast_does_not_drag_a_worm_down():
    assert among([(JUNK, TRACK)] * 30, SURE, WORM).whole == pytest.approx(among([], SURE, WORM).whole)


def test_a_merge_among_sure_worms_stays_a_merge():
    assert among([(SURE, WORM)] * 20, Verdict(whole=0.1, merge=0.9), WORM).merge > 0.8


def test_a_lone_coil_still_lies_on_a_worm():
    assert among([], Verdict(whole=0.15, merge=0.845, nothing=0.005), WORM).nothing < 0.7


@pytest.mark.parametrize("seed", range(20))
def test_probabilities_add_up_whatever_the_order_of_the_peers(seed):
    rng = np.random.default_rng(seed)
    first, *others = [
        (
            Verdict(*rng.dirichlet([0.2] * 5)),
            Appearance(*rng.normal(0, 0.5, 2), seed % 2, rng.normal(0, 0.1, 4)),
        )
        for _ in range(rng.integers(1, 12))
    ]
    verdict = among(others, *first)
    assert min(verdict) >= 0 and sum(verdict) == pytest.approx(1)
    assert among(others[::-1], *first) == pytest.approx(verdict)
