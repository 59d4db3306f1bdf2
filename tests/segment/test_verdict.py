"""What follows from the judge's verdicts, with no network involved."""

import numpy as np
import pytest

from wormsight import Worm
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.flags import flagged
from wormsight.segment.maps import Maps
from wormsight.segment.settings import Limits
from wormsight.segment.tracing.candidates import Candidate
from wormsight.segment.tracing.choose import Choice
from wormsight.segment.tracing.judge import Verdict, evidence, mirrored
from wormsight.segment.tracing.leftovers import leftovers, probably_missed
from wormsight.segment.tracing.trace import Trace

SHAPE = (200, 400)
ONES = np.ones((100, 200), np.float32)
MAPS = Maps(ONES, 0 * ONES, 0 * ONES, {"width": 12 * ONES})


def candidate(start, stop, **verdict):
    worm = Worm.from_clicks([(start, 100), (stop, 100)], 12, SHAPE)
    return Candidate(Trace(worm.midline, worm.widths, 0.9, 0), worm.mask, Verdict(**verdict))


@pytest.mark.parametrize(
    ("verdict", "exclusion"),
    [
        ({"whole": 0.8, "fragment": 0.2}, ""),
        ({"whole": 0.3, "fragment": 0.6, "merge": 0.1}, "probable_fragment"),
        ({"whole": 0.3, "fragment": 0.1, "merge": 0.6}, "probable_merge"),
        ({"whole": 0.2, "cut": 0.7, "fragment": 0.1}, "edge"),
    ],
)
def test_the_probability_decides_and_the_flag_gives_the_reason(verdict, exclusion):
    (worm,) = flagged([candidate(20, 170, **verdict).as_worm()], SHAPE, Limits())
    assert (worm.confidence, worm.exclusion) == (verdict["whole"], exclusion)


@pytest.mark.parametrize(("whole", "halves", "count"), [(0.7, 0.4, 1), (0.3, 0.9, 2)])
def test_one_worm_or_two_follows_the_probabilities_in_any_order(whole, halves, count):
    options = [
        candidate(20, 320, whole=whole),
        candidate(20, 170, whole=halves),
        candidate(172, 320, whole=halves),
    ]
    for order in (options, options[::-1]):
        choice = Choice([])
        for option in order:
            choice.candidates.append(option)
            choice.best()
        assert len(choice.best()) == count


def test_a_kept_worm_is_not_found_again():
    choice = Choice([candidate(20, 170).mask])
    choice.candidates += [candidate(22, 170, whole=0.99), other := candidate(200, 350, whole=0.7)]
    assert choice.best() == [other]


def test_a_worms_worth_of_foreground_is_unexplained_unless_it_was_judged_to_be_no_worm():
    small, large = np.zeros((2, *ONES.shape), bool)
    small[45:55, 10:20] = large[40:65, 10:35] = True
    assert leftovers(small, MAPS, SHAPE, []) == []
    (tangle,) = leftovers(large, MAPS, SHAPE, [candidate(20, 70, merge=0.9, nothing=0.1)])
    assert tangle.area == 2500
    assert leftovers(large, MAPS, SHAPE, [candidate(20, 70, merge=0.1, nothing=0.9)]) == []


@pytest.mark.parametrize(
    ("nothing", "counted", "marked"), [(0.5, 0, 2), (0.5, 3, 2), (0.5, 20, 0), (0.85, 0, 0)]
)
def test_doubtful_outlines_withhold_the_count_if_they_could_change_it_much(nothing, counted, marked):
    doubtful = [candidate(x, x + 90, whole=0.1, merge=0.9 - nothing, nothing=nothing) for x in (10, 110)]
    assert len(probably_missed(doubtful, [candidate(250, 390).mask] * counted)) == marked


def test_what_is_surely_no_whole_worm_withholds_only_a_count_of_none():
    stretch = candidate(10, 100, merge=0.9, nothing=0.1)
    assert probably_missed([stretch], []) and not probably_missed([stretch], [candidate(250, 390).mask])


def test_a_doubtful_piece_of_a_counted_worm_leaves_the_count():
    assert probably_missed([candidate(60, 120, fragment=1)], [candidate(20, 170).mask]) == []


def test_evidence_turned_by_half_a_circle_is_that_of_the_reversed_trace():
    worm = Worm.from_clicks([(60, 60), (140, 110), (220, 90), (280, 130)], 14, SHAPE)
    image = Pyramid(worm.mask.full(SHAPE) + np.linspace(0, 1, SHAPE[1], dtype=np.float32))
    forwards, backwards = (
        evidence(image, MAPS, Trace(worm.midline[::k], worm.widths[::k], 1, 0)) for k in (1, -1)
    )
    for turned, expected in zip(mirrored(*forwards, along=True, across=True), backwards, strict=True):
        assert turned == pytest.approx(expected, abs=0.2)
