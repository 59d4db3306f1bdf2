"""Weighing each verdict against the image's other outlines.

The judge sees one outline at a time. The tracks and scratches that fool it are mostly fainter or thinner than
the plainest worms, and have many doubtful likenesses; a doubtful worm has sure ones. The weights are those of
two logistic regressions, which `benchmarks/peer_weights.py` fits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wormsight.geometry.curves import curve_length
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import sigmoid
from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.strip import straightened

# Of `terms_of`. The first five say whether it lies on a worm, the last two whether it is then right.
WEIGHTS = np.array([0.36, -1.86, -1.68, 2.71, -0.18, 1.76, -0.2])
_ACROSS = np.linspace(-1.2, 1.2, 17)  # in widths
_GLOW_LEEWAY = 1.5  # worms absorb about alike, but a reporter's light varies among them
_MOST_FAINTNESS, _MOST_THINNESS = 2.5, 0.7  # what is under half as wide is simply another stage
_ALIKE = (0.6, 0.3, 0.4)  # by how much the first three of a look differ among things of one kind


class Look(NamedTuple):
    log_contrast: float
    log_width: float
    log_length: float
    glows: float  # 1 if it is brighter than the ground

    @classmethod
    def of(cls, image: Pyramid, midline: np.ndarray, width: float) -> Look:
        values = straightened(image, midline[10:-10:3], _ACROSS * width, 8 / width)
        body = values[5:12] - np.median(values[[0, 1, 2, -3, -2, -1]], axis=0)
        contrast = float(np.median(np.abs(body).max(axis=0))) + 2e-3
        sizes = np.log([contrast, width, curve_length(midline) + 1])
        return cls(*sizes.tolist(), float(body.mean() > 0.3 * contrast))  # type: ignore[call-arg]


class Peers:
    """An image's chosen outlines, and the probability that each is right."""

    def __init__(self, looks: Sequence[Look], right: Sequence[float]) -> None:
        self.looks, self.right = np.array(looks), np.array(right)
        # Those that are probable, strong and broad count most.
        plainness = _logit(self.right) + 1.5 * self.looks[:, 0] + self.looks[:, 1]
        self.plainest = Look(*np.average(self.looks, axis=0, weights=np.exp(plainness - plainness.max())))

    def terms_of(self, verdict: Verdict, look: Look, itself: Sequence[int]) -> np.ndarray:
        """`itself` numbers the peers that lie on the same pixels, and so are no witnesses."""
        likeness = np.exp(-(((self.looks[:, :3] - look[:3]) / _ALIKE) ** 2).sum(axis=1) / 2)
        likeness[list(itself)] = 0
        leeway = _GLOW_LEEWAY * (self.plainest.glows > 0.5)
        return np.array(
            [
                _logit(1 - verdict.nothing),
                min(max(self.plainest.log_contrast - look.log_contrast - leeway, 0), _MOST_FAINTNESS),
                min(max(self.plainest.log_width - look.log_width, 0), _MOST_THINNESS),
                _logit((likeness @ self.right + 0.5) / (likeness.sum() + 1)),
                1,
                _logit(verdict.right / max(sum(verdict[:4]), 1e-9)),
                1,
            ]
        )


def probabilities(terms: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """That an outline lies on a worm, and that it is right if it does."""
    return sigmoid(terms[..., :5] @ weights[:5]), sigmoid(terms[..., 5:] @ weights[5:])


def weighed(verdict: Verdict, terms: np.ndarray) -> Verdict:
    on_a_worm, right = map(float, probabilities(terms, WEIGHTS))
    whole = verdict.whole / max(verdict.right, 1e-9)
    fragment = verdict.fragment / max(verdict.fragment + verdict.merge, 1e-9)
    shares = right * whole, right * (1 - whole), (1 - right) * fragment, (1 - right) * (1 - fragment)
    return Verdict(*(on_a_worm * share for share in shares), 1 - on_a_worm)  # type: ignore[call-arg]


def _logit(probability: float | np.ndarray) -> np.ndarray:
    return np.log((probability + 2e-4) / (1 + 2e-4 - probability))
