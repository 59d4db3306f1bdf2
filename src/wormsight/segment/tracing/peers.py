"""Weighing each verdict against the image's plainest worms.

The judge sees one outline at a time. The tracks and scratches that fool it are mostly fainter or thinner.
The weights are those of a logistic regression, which `benchmarks/peer_weights.py` fits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wormsight.geometry.scaling import Pyramid
from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.strip import straightened

WEIGHTS = np.array([1.12, -1.59, -1.59, -0.3])  # of the terms of `Look.terms`
_ACROSS = np.linspace(-1.2, 1.2, 17)  # in widths
_GLOW_LEEWAY = 1.5  # worms absorb about alike, but a reporter's light varies among them
_MOST_FAINTNESS, _MOST_THINNESS = 2.5, 0.7  # what is under half as wide is simply another stage


class Look(NamedTuple):
    log_contrast: float
    log_width: float
    glows: float  # 1 if it is brighter than the ground

    @classmethod
    def of(cls, image: Pyramid, midline: np.ndarray, width: float) -> Look:
        values = straightened(image, midline[10:-10:3], _ACROSS * width, 8 / width)
        body = values[5:12] - np.median(values[[0, 1, 2, -3, -2, -1]], axis=0)
        contrast = float(np.median(np.abs(body).max(axis=0))) + 2e-3
        return cls(np.log(contrast), np.log(width), float(body.mean() > 0.3 * contrast))

    @classmethod
    def plainest(cls, looks: Sequence[Look], probabilities: Sequence[float]) -> Look:
        """The mean of an image's worms, in which those that are probable, strong and broad count most."""
        values = np.array(looks)
        plainness = _logit(np.array(probabilities)) + 1.5 * values[:, 0] + values[:, 1]
        return cls(*np.average(values, axis=0, weights=np.exp(plainness - plainness.max())))

    def terms(self, right: float, plainest: Look) -> np.ndarray:
        faintness = plainest.log_contrast - self.log_contrast - _GLOW_LEEWAY * (plainest.glows > 0.5)
        thinness = plainest.log_width - self.log_width
        return np.array(
            [
                _logit(np.array(right)),
                np.clip(faintness, 0, _MOST_FAINTNESS),
                np.clip(thinness, 0, _MOST_THINNESS),
                1,
            ]
        )


def among_peers(verdict: Verdict, look: Look, plainest: Look) -> Verdict:
    """What the probability loses by the comparison goes to `nothing`."""
    terms = look.terms(verdict.right, plainest)
    alone, right = (1 / (1 + np.exp(-float(WEIGHTS @ x))) for x in (terms * (1, 0, 0, 1), terms))
    share, rest = right / max(verdict.right, 1e-9), (1 - alone) / max(sum(verdict[2:]), 1e-9)
    return Verdict(
        verdict.whole * share,
        verdict.cut * share,
        verdict.fragment * rest,
        verdict.merge * rest,
        verdict.nothing * rest + alone - right,
    )


def _logit(probability: np.ndarray) -> np.ndarray:
    return np.log((probability + 2e-4) / (1 + 2e-4 - probability))
