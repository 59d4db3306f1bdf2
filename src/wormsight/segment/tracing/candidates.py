"""Possible worms: traces, weighed against the finder's maps."""

from dataclasses import dataclass

import numpy as np

from wormsight.geometry.curves import tangents
from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.scaling import rescaled_points
from wormsight.geometry.straighten import sample
from wormsight.geometry.tube import tube_mask
from wormsight.segment.maps import Maps
from wormsight.segment.tracing.cuts import Cuts
from wormsight.segment.tracing.strip import within
from wormsight.segment.tracing.trace import Trace

_FULL_SUPPORT = (0.68, 0.7, 0.8)  # mean seed, mean foreground, and traced width over the finder's
CLEAR = 0.8  # above this score, a blunt tip, a great length or leftovers beside it raise no doubt
_BLUNT = 0.7  # of the greatest width
_BLUNT_FACTOR = 0.72
_UNSETTLED = 0.9


@dataclass(frozen=True, eq=False)
class Candidate:
    trace: Trace
    mask: Mask
    score: float  # from 0 to 1: how far finder and tracer agree that this is one whole worm
    forced: bool = False  # by a person's seed stroke

    @classmethod
    def of(cls, trace: Trace, maps: Maps, cuts: Cuts, forced: bool = False) -> "Candidate":
        shape = cuts.image_shape
        score = trace.quality * (1 if forced else _support(trace, maps, shape))
        if not (forced or cuts) and score < CLEAR and has_blunt_tip(trace, shape):
            score *= _BLUNT_FACTOR
        mask = cuts.trimmed(mask_of(trace, shape), trace.midline)
        return cls(trace, mask, score if trace.settled else score * _UNSETTLED, forced)


def has_blunt_tip(trace: Trace, shape: Shape) -> bool:
    """Away from the image's edge, that suggests a piece of a worm, a fibre or a stretch of the well's rim."""
    ends = [0, -1]
    inside = within(trace.midline[ends], shape, trace.width)
    return bool((inside & (trace.widths[ends] > _BLUNT * trace.width)).any())


def _support(trace: Trace, maps: Maps, shape: Shape) -> float:
    """From 0 to 1. Sent along a seam or a gut, the tracer may see a worm where the finder has no seed."""
    x, y = rescaled_points(trace.midline[10:-10], shape, maps.seed.shape).T[:, None]
    seed, foreground = (sample(plane, x, y).mean() for plane in (maps.seed, maps.foreground))
    width_ratio = trace.width / np.median(sample(maps.extra["width"], x, y))
    return float(np.minimum(np.array([seed, foreground, width_ratio]) / _FULL_SUPPORT, 1).prod())


def mask_of(trace: Trace, shape: Shape) -> Mask:
    """A worm that runs up to the image's edge is drawn on through it, so that the border rule sees it."""
    midline, widths = trace.midline, trace.widths
    for _ in range(2):
        if not within(midline[-1], shape, margin=1 + 0.4 * widths[-1]):
            midline = np.vstack([midline, midline[-1] + tangents(midline)[-1] * (2 + 2 * widths[-1])])
            widths = np.append(widths, widths[-1])
        midline, widths = midline[::-1], widths[::-1]
    return tube_mask(midline, widths, shape)
