"""Weighing each verdict against the image's other outlines.

The judge sees one outline at a time, but things that look alike in one image are mostly of one kind. The
tracks that fool it have many doubtful likenesses, and a doubtful worm has sure ones. What fools it is also
mostly fainter or thinner than the plainest worms. `benchmarks/peer_weights.py` fits the weights.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import sigmoid
from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.strip import straightened
from wormsight.segment.tracing.trace import Trace

WEIGHTS = np.array([4.01, -1.05, -2.1, -1.97])  # of `terms_of`, for the logit that an outline lies on a worm
_ACROSS = np.linspace(-1.2, 1.2, 17)  # in widths
_GLOW_LEEWAY = 1.5  # worms absorb about alike, but a reporter's light varies among them
_MOST_FAINTNESS, _MOST_THINNESS = 2.5, 0.7  # what is under half as wide is simply another stage
# By how much things of one kind differ.
_CONTRAST_SPREAD, _WIDTH_SPREAD, _FEATURE_SPREAD = 1.25, 0.62, 0.19
_SUREST = 5.5  # a logit, so that no one outline decides for its kind


class Appearance(NamedTuple):
    log_contrast: float
    log_width: float
    glows: bool
    features: np.ndarray  # the judge's

    @classmethod
    def of(cls, image: Pyramid, trace: Trace, features: np.ndarray) -> Appearance:
        values = straightened(image, trace.midline[10:-10:3], _ACROSS * trace.width, 8 / trace.width)
        body = values[5:12] - np.median(values[[0, 1, 2, -3, -2, -1]], axis=0)
        contrast = float(np.median(np.abs(body).max(axis=0))) + 2e-3
        return cls(np.log(contrast), np.log(trace.width), body.mean() > 0.3 * contrast, features)

    @property
    def position(self) -> np.ndarray:
        """Things of one kind lie within about 1 of each other."""
        sizes = self.log_contrast / _CONTRAST_SPREAD, self.log_width / _WIDTH_SPREAD
        return np.append(self.features / _FEATURE_SPREAD, sizes)


class Peers:
    """An image's chosen outlines, and the judge's verdicts on them."""

    def __init__(self, judged: Sequence[tuple[Verdict, Appearance]]) -> None:
        verdicts, appearances = zip(*judged, strict=True)
        self._positions = np.array([appearance.position for appearance in appearances])
        self._votes = np.array([_vote(verdict) for verdict in verdicts])
        traits = np.array([appearance[:3] for appearance in appearances])
        # The plainest are those that are probable, strong and broad.
        plainness = _logit(np.array([verdict.right for verdict in verdicts])) + traits[:, :2] @ (1.5, 1)
        weights = np.exp(plainness - plainness.max())
        contrast, self._plain_width, glowing = np.average(traits, axis=0, weights=weights)
        self._plain_contrast = contrast - _GLOW_LEEWAY * (glowing > 0.5)

    def terms_of(self, verdict: Verdict, appearance: Appearance, itself: Sequence[int]) -> np.ndarray:
        """`itself` numbers the peers that lie on the same pixels, and so are no witnesses."""
        likeness = np.exp(-((self._positions - appearance.position) ** 2).sum(axis=1) / 2)
        likeness[list(itself)] = 0
        # The mean of its kind, with its own vote and two undecided ones.
        kind = (likeness @ self._votes + _vote(verdict)) / (likeness.sum() + 3)
        faintness = min(max(self._plain_contrast - appearance.log_contrast, 0), _MOST_FAINTNESS)
        thinness = min(max(self._plain_width - appearance.log_width, 0), _MOST_THINNESS)
        return np.array([kind, faintness, thinness, 1])


def weighed(verdict: Verdict, terms: np.ndarray) -> Verdict:
    """Peers say only whether it lies on a worm. A merge of two sure worms looks just like them."""
    on_a_worm, shares = float(sigmoid(terms @ WEIGHTS)), np.array(verdict[:4]) + 1e-12
    return Verdict(*(on_a_worm * shares / shares.sum()).tolist(), 1 - on_a_worm)  # type: ignore[call-arg]


def _vote(verdict: Verdict) -> float:
    """For its kind being worms. Pieces of track pass for parts of worms, so being right counts too."""
    return float(_logit(np.array([verdict.right, 1 - verdict.nothing])).clip(-_SUREST, _SUREST).mean())


def _logit(probability: float | np.ndarray) -> np.ndarray:
    return np.log((probability + 2e-4) / (1 + 2e-4 - probability))
