"""Worm-like matter that no outline explains: the sign that the model has failed."""

from collections.abc import Sequence

import cv2
import numpy as np

from wormsight.geometry.mask import Mask, Shape, masks_of_labels, pieces_of
from wormsight.geometry.scaling import rescaled_mask
from wormsight.segment.maps import Maps
from wormsight.segment.tracing.candidates import Candidate
from wormsight.segment.tracing.scale import misfit

_CLEAR_FOREGROUND = 0.6
_LEAST_AREA = 8  # square widths: a stout worm
_MOST_MISFIT = 0.9  # the finder cannot be trusted with what is far too thin or too broad for its scale
_LIKELY_WORM = 0.1  # less probable things are too many on rough ground to mean anything
_LEAST_RIGHT = 0.05  # if it lies on a worm: along a well's wall are worm-like stretches, but no whole one
_MOST_MISSED, _MOST_MISSED_SHARE = 0.4, 0.1  # worms, and of the count


def leftovers(
    unexplained: np.ndarray, maps: Maps, shape: Shape, tried: Sequence[Candidate], least_width: float = 0
) -> list[Mask]:
    """The pieces of foreground as large as a worm, but for those that the judge took for something else."""
    clear = unexplained & (maps.foreground > _CLEAR_FOREGROUND)
    pieces, cells = pieces_of(cv2.morphologyEx(clear.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2))))
    on = pieces > 0
    widths = np.bincount(pieces[on], maps.extra["width"][on], len(cells)) / np.maximum(cells, 1) + 1e-3
    large = cells * np.prod(shape) / clear.size > _LEAST_AREA * np.maximum(widths, least_width) ** 2
    large &= misfit(maps, shape, widths) < _MOST_MISFIT
    masks = masks_of_labels(pieces * large[pieces]) if large.any() else []
    return [mask for mask in (rescaled_mask(m, on.shape, shape) for m in masks) if _is_worm_like(mask, tried)]


def probably_missed(unlisted: Sequence[Candidate], counted: Sequence[Mask]) -> list[Mask]:
    """Outlines that are each too doubtful to count, if together they make the count doubtful."""
    likely = [
        candidate
        for candidate in unlisted
        if 1 - candidate.verdict.nothing > _LIKELY_WORM
        and (candidate.verdict.right > _LEAST_RIGHT * (1 - candidate.verdict.nothing) or not counted)
        and sum(map(candidate.mask.shared_area, counted)) < candidate.mask.area / 2
    ]
    expected = sum(1 - candidate.verdict.nothing for candidate in likely)
    return [c.mask for c in likely] if expected > _MOST_MISSED + _MOST_MISSED_SHARE * len(counted) else []


def _is_worm_like(mask: Mask, tried: Sequence[Candidate]) -> bool:
    shared = np.array([mask.shared_area(candidate.mask) for candidate in tried])
    return not shared.any() or np.average([c.verdict.nothing for c in tried], weights=shared) < 0.5
