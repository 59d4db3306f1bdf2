"""Where a worm's body parts lie, and what they tell of its head."""

from dataclasses import replace

import numpy as np

from wormsight.geometry.mask import Shape, pieces_of
from wormsight.geometry.scaling import rescaled_points
from wormsight.segment.watershed.settings import Part
from wormsight.worm import Worm


def with_part(worm: Worm, part: Part, probability: np.ndarray, image_shape: Shape) -> Worm:
    """The centroid is that of the part's largest piece in the worm. Without any piece there is none."""

    def probability_at(points: np.ndarray) -> np.ndarray:
        x, y = np.rint(rescaled_points(points, image_shape, probability.shape)).astype(int).T
        return probability[y.clip(0, probability.shape[0] - 1), x.clip(0, probability.shape[1] - 1)]

    corner = np.array([worm.mask.left, worm.mask.top])
    marked = worm.mask.pixels.copy()
    marked[worm.mask.pixels] = probability_at(np.argwhere(marked)[:, ::-1] + corner) > 0.5
    if marked.any():
        pieces, areas = pieces_of(marked)
        x, y = (np.argwhere(pieces == areas.argmax()).mean(axis=0)[::-1] + corner).tolist()
        worm = replace(worm, parts={**worm.parts, part.name: (x, y)})
    if part.stretch is None or worm.midline is None:
        return worm
    along = probability_at(worm.midline)
    first, last = (round(share * (len(along) - 1)) for share in part.stretch)
    lead = float(along[first : last + 1].mean() - along[::-1][first : last + 1].mean())
    confidence = 0.5 + abs(lead) / 2
    if confidence <= worm.head_confidence:
        return worm
    return replace(worm if lead > 0 else worm.flipped(), head_confidence=confidence)
