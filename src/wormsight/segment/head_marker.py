"""Telling the head from a channel that lights up there, such as a fluorescent pharynx."""

from collections.abc import Sequence

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.body import body_pixels
from wormsight.geometry.mask import coverage
from wormsight.images.field import Field
from wormsight.worm import Worm

_END_SHARE = 0.22  # of the length; the pharynx lies within it
_BRIGHTEST = 90  # percentile: the pharynx fills only part of the head
_NOISE_MARGIN = 3


def headed_by_marker(worms: Sequence[Worm], field: Field, channel: str) -> list[Worm]:
    """Each worm with its brighter end first. The head is sure if that end outshines the other fourfold.

    A head that a person set stays.
    """
    if channel not in field.channels:
        raise WormsightError(
            f"There is no channel {channel!r} to mark heads, only {', '.join(field.channels)}."
        )
    marker = field.channels[channel]
    covered = coverage([worm.mask for worm in worms if not worm.rejected], field.shape)
    return [_headed(worm, marker.ravel(), covered) for worm in worms]


def _headed(worm: Worm, marker: np.ndarray, covered: np.ndarray) -> Worm:
    if worm.midline is None or worm.widths is None or worm.head_set_by == "person":
        return worm
    at = body_pixels(worm.midline, worm.widths, covered.shape, margin=0)
    # A neighbour's pharynx may lie across this worm's tail.
    own = (at.depth > 0) & (covered.ravel()[at.index] <= 1)
    values, along = marker[at.index[own]].astype(float), at.along[own]
    ends = values[along < _END_SHARE], values[along > 1 - _END_SHARE]
    if not all(len(end) for end in ends):
        return worm.with_head_near(worm.midline[0], 0.5, "marker")
    floor = np.percentile(values, 25)
    noise = _NOISE_MARGIN * (np.median(values) - floor) + 1e-9
    first, last = (max(np.percentile(end, _BRIGHTEST) - floor, 0) + noise for end in ends)
    return worm.with_head_near(
        worm.midline[0 if first >= last else -1], float(max(first, last) / (first + last)), "marker"
    )
