"""Possible worms: traces with the judge's verdict, and the worms that they become."""

from dataclasses import dataclass, replace

import numpy as np

from wormsight.geometry.curves import tangents
from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.tube import tube_mask
from wormsight.segment.network import sigmoid
from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.strip import within
from wormsight.segment.tracing.trace import Trace
from wormsight.worm import Flag, Worm

INCLUDED = 0.65  # the probability from which an outline counts
_LEAST_LISTED = 0.45  # and from which it is in the tables with a flag
_LEAST_ON_A_WORM = 0.15  # the same, if it surely lies on a worm
_SURELY_WORM = 0.1  # the most that "no worm" may then have
_LEAST_CUT = 0.33  # less is asked of a cut worm, which shows less and is never included


@dataclass(frozen=True, eq=False)
class Candidate:
    trace: Trace
    mask: Mask
    verdict: Verdict
    forced: bool = False  # by a person's stroke

    @property
    def listed(self) -> bool:
        verdict = self.verdict
        least = _LEAST_ON_A_WORM if verdict.nothing <= _SURELY_WORM else _LEAST_LISTED
        return self.forced or verdict.right >= least or verdict.cut >= _LEAST_CUT

    def as_worm(self, rejected: bool = False) -> Worm:
        """A doubtful one is flagged with what it most probably is instead."""
        verdict = self.verdict
        worm = replace(traced_worm(self.trace, self.mask), confidence=verdict.whole, rejected=rejected)
        if self.forced or verdict.whole >= INCLUDED:
            return worm
        doubts = {Flag.FRAGMENT: verdict.fragment, Flag.MERGE: verdict.merge, Flag.TANGLE: verdict.nothing}
        if verdict.cut > max(verdict.fragment, verdict.merge, verdict.whole):
            return replace(worm, cut=True)
        return replace(worm, flags=frozenset({max(doubts, key=doubts.__getitem__)}))


def traced_worm(trace: Trace, mask: Mask) -> Worm:
    sureness = float(sigmoid(np.abs(trace.head_logit)))
    worm = Worm(mask, trace.midline, trace.widths, confidence=trace.quality, head_confidence=sureness)
    return worm if trace.head_logit >= 0 else worm.flipped()


def mask_of(trace: Trace, shape: Shape) -> Mask:
    """A worm that runs up to the image's edge is drawn on through it, so that the border rule sees it."""
    midline, widths = trace.midline, trace.widths
    for _ in range(2):
        if not within(midline[-1], shape, margin=1 + 0.4 * widths[-1]):
            midline = np.vstack([midline, midline[-1] + tangents(midline)[-1] * (2 + 2 * widths[-1])])
            widths = np.append(widths, widths[-1])
        midline, widths = midline[::-1], widths[::-1]
    return tube_mask(midline, widths, shape)
