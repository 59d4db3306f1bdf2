"""Turning candidates into worms, and saying which of them are probably not one whole worm."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.curves import tangents
from wormsight.geometry.mask import Mask, Shape, masks_of_labels, neighbour_pairs
from wormsight.geometry.scaling import rescaled_mask, rescaled_points
from wormsight.segment.maps import Maps
from wormsight.segment.network import sigmoid
from wormsight.segment.tracing.candidates import Candidate, has_blunt_tip
from wormsight.segment.tracing.merges import Merges
from wormsight.segment.tracing.trace import Trace
from wormsight.worm import Flag, Worm

_DOUBTFUL = 0.58  # below this score a trace is more often wrong than right
_LEAST_TANGLE = 10  # square widths: about one worm
_LEAST_REJECT = 0.1


def worm_of(candidate: Candidate, flags: frozenset[Flag] = frozenset()) -> Worm:
    confidence = min(candidate.score, _DOUBTFUL) if flags else candidate.score
    return replace(traced_worm(candidate.trace, candidate.mask), confidence=confidence, flags=flags)


def traced_worm(trace: Trace, mask: Mask) -> Worm:
    sureness = float(sigmoid(np.abs(trace.head_logit)))
    worm = Worm(mask, trace.midline, trace.widths, confidence=trace.quality, head_confidence=sureness)
    return worm if trace.head_logit >= 0 else worm.flipped()


def doubts(candidate: Candidate, merges: Merges, loose_seed: np.ndarray, shape: Shape) -> frozenset[Flag]:
    """`loose_seed` marks, on the maps, the midline that no worm explains."""
    trace = candidate.trace
    if candidate.forced:
        return frozenset()
    if merges.probable(trace):
        return frozenset({Flag.MERGE})
    if (candidate.score < _DOUBTFUL and has_blunt_tip(trace, shape)) or _goes_on(trace, loose_seed, shape):
        return frozenset({Flag.FRAGMENT})
    return frozenset({Flag.TANGLE} if candidate.score < _DOUBTFUL else ())


def _goes_on(trace: Trace, loose_seed: np.ndarray, shape: Shape) -> bool:
    """Whether loose midline runs on for a width beyond a tip, straight ahead or bending."""
    ahead = np.outer(np.exp(1j * np.linspace(-0.8, 0.8, 9)), np.linspace(0.5, 1.5, 5) * trace.width)
    for line in (trace.midline, trace.midline[::-1]):
        rays = line[-1] @ (1, 1j) + ahead * (tangents(line)[-1] @ (1, 1j))
        points = rescaled_points(
            np.column_stack([rays.real.ravel(), rays.imag.ravel()]), shape, loose_seed.shape
        )
        if Mask(0, 0, loose_seed).contains(points).reshape(ahead.shape).all(axis=1).any():
            return True
    return False


def tangles_in(unexplained: np.ndarray, maps: Maps, shape: Shape) -> list[Worm]:
    """Clear foreground, as much as a worm or more, that no trace explains. Each is one flagged object."""
    solid = cv2.morphologyEx(
        (unexplained & (maps.foreground > 0.8)).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))
    )
    count, pieces, boxes, _ = cv2.connectedComponentsWithStats(solid)
    cells = boxes[:, cv2.CC_STAT_AREA]
    widths = np.bincount(pieces[solid > 0], maps.extra["width"][solid > 0], count) / np.maximum(cells, 1)
    large = cells * np.prod(shape) / solid.size > _LEAST_TANGLE * widths**2
    large[0] = False
    masks = (
        [
            rescaled_mask(m, solid.shape, shape)
            for m in masks_of_labels(pieces * np.take(large, pieces.astype(int)))
        ]
        if large.any()
        else []
    )
    return [Worm(mask, confidence=0, flags=frozenset({Flag.TANGLE})) for mask in masks]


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
