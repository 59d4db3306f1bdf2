"""Turning candidates into worms, and saying which of them are probably not one whole worm."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wormsight.geometry.mask import Mask, neighbour_pairs
from wormsight.segment.network import sigmoid
from wormsight.segment.tracing.candidates import CLEAR, Candidate, has_blunt_tip
from wormsight.segment.tracing.leftovers import Leftovers
from wormsight.segment.tracing.merges import Merges
from wormsight.segment.tracing.trace import Trace
from wormsight.worm import Flag, Worm

_DOUBTFUL = 0.58  # below this score a trace is more often wrong than right
_SCRAP_LENGTH = 0.75  # of the usual one
_MISSED_SHARE = 0.1  # of a worm's area
_LEAST_REJECT = 0.1


def worm_of(candidate: Candidate, flags: frozenset[Flag] = frozenset()) -> Worm:
    confidence = min(candidate.score, _DOUBTFUL) if flags else candidate.score
    return replace(traced_worm(candidate.trace, candidate.mask), confidence=confidence, flags=flags)


def traced_worm(trace: Trace, mask: Mask) -> Worm:
    sureness = float(sigmoid(np.abs(trace.head_logit)))
    worm = Worm(mask, trace.midline, trace.widths, confidence=trace.quality, head_confidence=sureness)
    return worm if trace.head_logit >= 0 else worm.flipped()


def is_scrap(candidate: Candidate, usual_length: float) -> bool:
    """A larva is short and a dim worm is doubtful, but what is both is nearly always dirt."""
    short = candidate.trace.length < _SCRAP_LENGTH * usual_length < np.inf
    return short and candidate.score < _DOUBTFUL and not candidate.forced


def doubts(candidate: Candidate, merges: Merges, leftovers: Leftovers) -> frozenset[Flag]:
    if candidate.forced:
        return frozenset()
    if merges.probable(candidate.trace, candidate.score):
        return frozenset({Flag.MERGE})
    if _is_fragment(candidate, leftovers):
        return frozenset({Flag.FRAGMENT})
    return frozenset({Flag.TANGLE} if candidate.score < _DOUBTFUL else ())


def _is_fragment(candidate: Candidate, leftovers: Leftovers) -> bool:
    trace, score = candidate.trace, candidate.score
    return (
        leftovers.run_on_from(trace)
        or (score < CLEAR and leftovers.area_beside(trace) > _MISSED_SHARE * candidate.mask.area)
        or (score < _DOUBTFUL and has_blunt_tip(trace, leftovers.shape))
    )


def rejects_among(
    candidates: Sequence[Candidate], picked: Sequence[Candidate], kept: Sequence[Mask]
) -> list[Worm]:
    """Objects too unlike a worm to count, kept so that a person can restore them. None repeats another."""
    others = sorted(set(candidates) - set(picked), key=lambda c: (-c.score, c.mask.top, c.mask.left))
    others = [candidate for candidate in others if candidate.score > _LEAST_REJECT]
    masks = [*kept, *(candidate.mask for candidate in [*picked, *others])]
    shared = np.zeros(len(masks))
    for i, j in neighbour_pairs(masks):
        if j >= len(masks) - len(others):
            shared[j] += masks[i].shared_area(masks[j]) / masks[j].area
    shares = shared[len(masks) - len(others) :]
    return [
        replace(worm_of(c), rejected=True) for c, share in zip(others, shares, strict=True) if share < 0.4
    ]
