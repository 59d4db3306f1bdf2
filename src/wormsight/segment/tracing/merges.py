"""Two worms that meet tip to tip can be traced as one: noticing that, and parting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import Pyramid
from wormsight.geometry.taper import narrowing
from wormsight.segment.network import Network
from wormsight.segment.tracing.candidates import CLEAR
from wormsight.segment.tracing.strip import Guide, within
from wormsight.segment.tracing.trace import Trace, trace

_SLIGHT_WAIST, _SUSPECT_WAIST, _PROBABLE_WAIST = 0.9, 0.75, 0.6  # of the width on either side
_SUSPECT_EXCESS, _PROBABLE_EXCESS = 1.3, 1.55
_LONGEST_HALF = 0.75  # of the whole


@dataclass(frozen=True)
class Merges:
    """Judges a trace by its waist, and against the image's typical worm where there are enough."""

    length: float = np.inf
    slenderness: float = np.inf

    @classmethod
    def among(cls, traces: Sequence[Trace], shape: Shape) -> "Merges":
        whole = [found for found in traces if within(found.midline, shape, found.width / 2).all()]
        sizes = [(found.length, found.length / found.width) for found in whole]
        return cls(*np.median(sizes, axis=0)) if len(sizes) >= 3 else cls()

    def suspect(self, found: Trace) -> bool:
        return _waist(found)[1] < _SUSPECT_WAIST or self._excess(found) > _SUSPECT_EXCESS

    def probable(self, found: Trace, score: float) -> bool:
        share = _waist(found)[1]
        if self._excess(found) > _PROBABLE_EXCESS:
            # Size alone is no proof: a wild-type worm may lie among dumpy ones.
            return share < _SLIGHT_WAIST or score < CLEAR
        return share < _PROBABLE_WAIST

    def _excess(self, found: Trace) -> float:
        """An adult among larvae is long but no more slender; two worms in a row are both."""
        return min(found.length / self.length, found.length / found.width / self.slenderness)


def halves(tracer: Network, image: Pyramid, whole: Trace) -> list[Trace]:
    """The worms at each end of a trace, if the tracer or a waist says that it is two; else none."""
    waist, share = _waist(whole)
    found = []
    for line, joint in ((whole.midline, waist), (whole.midline[::-1], len(whole.midline) - 1 - waist)):
        half = trace(tracer, image, Guide(line[3:33], whole.width))
        if not (half and half.length < _LONGEST_HALF * whole.length) and share < _SUSPECT_WAIST:
            wall = partial(_near, line[joint + 5 :], whole.width / 2)
            half = trace(tracer, image, Guide(line[3 : joint - 2], whole.width), wall)
        if half and half.length < _LONGEST_HALF * whole.length:
            found.append(half)
    return found


def _waist(found: Trace) -> tuple[int, float]:
    """The station where the body narrows most between two wider parts, and its width as a share of theirs."""
    shares = narrowing(found.widths)[20:-20]
    return int(shares.argmin()) + 20, float(shares.min())


def _near(curve: np.ndarray, reach: float, points: np.ndarray) -> np.ndarray:
    return np.abs((points @ (1, 1j))[:, None] - curve @ (1, 1j)).min(axis=1) < reach
