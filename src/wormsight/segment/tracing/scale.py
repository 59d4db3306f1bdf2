"""Running the finder at every scale at which there may be worms."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import Pyramid, resized
from wormsight.segment.maps import Maps
from wormsight.segment.network import Network, sigmoid
from wormsight.segment.tracing.guides import guides_in
from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.patches import Box, patches
from wormsight.segment.tracing.strip import Guide

SEED, FOREGROUND = 0.45, 0.3  # the probabilities from which the maps give guides
BEST_WIDTH = 13.0  # pixels across a worm, as the finder sees it
_GOOD_WIDTHS = (8.5, 20.0)
_FIRST_PIXELS = 384 * 288
_STEP = 2.5  # from one scale to the next, at most
_MOST_ENLARGEMENT = 1.5
_NEARLY_FULL = 0.55  # from here, a worm that full size would show is at least glimpsed
_LEAST_LENGTH = 3  # of a guide that says something about the scale; in widths
_MOST_PROBES = 10
_ENOUGH_WORMS = 3
# From this scale on, all but the faintest thin worms leave some foreground, so closer looks skip the rest.
_GLIMPSING_SCALE, _GLIMPSE = 0.35, 0.005
_CELL = 32  # pixels: the unit of what is skipped, and the margin that the finder sees around the rest
_NO_WORM = -12  # a logit


def finder_maps(
    finder: Network, image: Pyramid, worm_width: float | None, probe: Callable[[Guide, Maps], Verdict]
) -> Maps:
    """The maps of the scale that shows most worm, with those of the other scales beside them.

    The search starts from a thumbnail and looks ever closer. Only what `probe` takes for worms can end it,
    so that no rim or pick does.
    """
    if worm_width:
        return maps_at(finder, image, min(BEST_WIDTH / worm_width, _MOST_ENLARGEMENT))
    scale: float | None = min(1.0, float(np.sqrt(_FIRST_PIXELS / np.prod(image.shape))))
    scales: list[Maps] = []
    glimpsed = None
    while scale:
        scales.append(maps := maps_at(finder, image, scale, glimpsed))
        glimpsed = maps.foreground > _GLIMPSE if scale > _GLIMPSING_SCALE else None
        midlines = (maps.seed > SEED) & (maps.foreground > FOREGROUND)
        guides = guides_in(midlines, maps.extra["width"], image.shape, _LEAST_LENGTH)
        widest = max((guide.width for guide in guides), default=0)
        if len(scales) == 1 and widest * scale > _GOOD_WIDTHS[1]:
            scales.insert(0, maps_at(finder, image, BEST_WIDTH / widest))
        scale = _closer(scale, guides, lambda guide: probe(guide, scales[-1]))
    best = max(scales, key=lambda maps: _worms_worth(maps, image.shape))
    return replace(best, other_scales=tuple(maps for maps in scales if maps is not best))


def maps_at(finder: Network, image: Pyramid, scale: float, where: np.ndarray | None = None) -> Maps:
    """With the worms' greatest width, in pixels of the image. `where` is a boolean map of any size."""
    # Even sides, so that the half-size maps span exactly the image.
    height, width = (2 * max(1, round(side * scale / 2)) for side in image.shape)
    pixels = resized(image.level(scale), (height, width))[None]
    maps = np.full((4, height // 2, width // 2), _NO_WORM, np.float32)
    for box in [(0, 0, height, width)] if where is None else _boxes_around(where, height, width):
        top, left, bottom, right = box
        above, before = min(top, _CELL), min(left, _CELL)
        seen = pixels[:, top - above : bottom + _CELL, left - before : right + _CELL]
        inner = finder.tiled(seen, multiple=16, stride=2)[:, above // 2 :, before // 2 :]
        target = maps[:, top // 2 : bottom // 2, left // 2 : right // 2]
        target[:] = inner[:, : target.shape[1], : target.shape[2]]
    maps[:3] = sigmoid(maps[:3])
    maps[3] = np.exp(np.clip(maps[3], 0, 5)) / scale
    return Maps(maps[0], maps[1], maps[2], {"width": maps[3]})


def misfit(maps: Maps, shape: Shape, width: float | np.ndarray) -> np.ndarray:
    """How far a worm of this width is from the size that the finder sees best, as a logarithm."""
    return np.abs(np.log(width * 2 * maps.seed.shape[1] / shape[1] / BEST_WIDTH))


def _boxes_around(where: np.ndarray, height: int, width: int) -> list[Box]:
    """In pixels of an image of that size."""
    cells = np.zeros((-(-height // _CELL), -(-width // _CELL)), bool)
    rows, columns = cv2.dilate(where.view(np.uint8), np.ones((3, 3))).nonzero()
    cells[rows * height // (where.shape[0] * _CELL), columns * width // (where.shape[1] * _CELL)] = True
    return [(a * _CELL, b * _CELL, c * _CELL, d * _CELL) for a, b, c, d in patches(cells)]


def _closer(scale: float, guides: list[Guide], probe: Callable[[Guide], Verdict]) -> float | None:
    """The next scale; None once several worms are in plain view and none is too thin to be seen well."""
    thin = [guide for guide in guides if guide.width * scale < _GOOD_WIDTHS[0]]
    if seen := next((guide for guide in thin[:_MOST_PROBES] if probe(guide).whole > 0.7), None):
        # Enlarging helps only with the very thinnest worms.
        closer = min(BEST_WIDTH / seen.width, _STEP * scale, _MOST_ENLARGEMENT if seen.width < 7 else 1)
    elif scale < 1:
        others = [guide for guide in guides if guide not in thin][:_MOST_PROBES]
        worms = list(islice((guide for guide in others if probe(guide).right > 0.8), _ENOUGH_WORMS))
        near_enough = worms and (
            scale > _NEARLY_FULL or min(g.width for g in worms) * scale > _GOOD_WIDTHS[1]
        )
        if len(worms) == _ENOUGH_WORMS or near_enough:
            return None
        closer = min(_STEP * scale, 1)
    else:
        return None
    return closer if closer > 1.15 * scale else None


def _worms_worth(maps: Maps, shape: Shape) -> float:
    """The length of midline in worm widths, of the worms that are seen well."""
    widths = maps.extra["width"][maps.seed > 0.5]
    return float(
        (np.exp(-2 * misfit(maps, shape, widths) ** 2) * (shape[1] / maps.seed.shape[1] / widths) ** 2).sum()
    )
