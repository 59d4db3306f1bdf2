"""Running the finder at the scale that suits the worms, which is not known beforehand."""

import cv2
import numpy as np

from wormsight.geometry.scaling import Pyramid, resized
from wormsight.segment.network import Network, sigmoid

BEST_WIDTH = 13.0  # pixels across a worm, as the finder sees it
_GOOD_WIDTHS = (8.5, 19.0)
_WIDEST = 24
_FIRST_PIXELS = 384 * 288
_MOST_ENLARGEMENT = 1.5
_LEAST_SEED_LENGTH = 3  # widths; a shorter piece says nothing about the scale


def finder_maps(finder: Network, image: Pyramid, worm_width: float | None) -> np.ndarray:
    """Foreground, boundary and seed probabilities, and the worms' greatest width in pixels of the image.

    The search starts from a thumbnail and zooms in while it sees no worm, or mostly worms too small to see
    well. Larvae among adults need no pass of their own: a glimpse is enough for the tracer.
    """
    if worm_width:
        return _maps_at(finder, image, min(BEST_WIDTH / worm_width, _MOST_ENLARGEMENT))
    scale = min(1.0, float(np.sqrt(_FIRST_PIXELS / np.prod(image.shape))))
    maps = _maps_at(finder, image, scale)
    width = _typical_width(maps, scale)
    if width and width * scale > _GOOD_WIDTHS[1]:
        return _maps_at(finder, image, BEST_WIDTH / width)
    while not width or width * scale < _GOOD_WIDTHS[0]:
        finer = min(BEST_WIDTH / width if width else 1.0, 2.8 * scale, _largest_scale(width))
        if finer < 1.15 * scale:
            break
        maps, scale = _joined(maps, _maps_at(finder, image, finer), finer), finer
        width = _typical_width(maps, scale)
    return maps


def _largest_scale(width: float | None) -> float:
    """Enlarging helps only with the very thinnest worms."""
    return _MOST_ENLARGEMENT if width and width < 7 else 1.0


def _maps_at(finder: Network, image: Pyramid, scale: float) -> np.ndarray:
    # Even sides, so that the half-size maps span exactly the image.
    height, width = (2 * max(1, round(side * scale / 2)) for side in image.shape)
    maps = finder.tiled(resized(image.level(scale), (height, width))[None], multiple=16, stride=2)
    maps[:3] = sigmoid(maps[:3])
    maps[3] = np.exp(np.clip(maps[3], 0, 5)) / scale
    return maps


def _typical_width(maps: np.ndarray, scale: float) -> float | None:
    """The median width along the long pieces of seed; None if there are none."""
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats((maps[2] > 0.5).view(np.uint8))
    seeded = pieces > 0
    widths = np.bincount(pieces[seeded], maps[3][seeded], len(boxes))[1:] / boxes[1:, cv2.CC_STAT_AREA]
    extents = np.hypot(boxes[1:, cv2.CC_STAT_WIDTH], boxes[1:, cv2.CC_STAT_HEIGHT]) * 2 / scale
    long = extents > _LEAST_SEED_LENGTH * widths
    if not long.any():
        return None
    return float(np.quantile(widths[long], 0.5, weights=extents[long], method="inverted_cdf"))


def _joined(coarse: np.ndarray, fine: np.ndarray, fine_scale: float) -> np.ndarray:
    """The fine maps, but for the worms that are too large to be seen well in them."""
    too_large = (coarse[0] > 0.3) & (coarse[3] * fine_scale > _WIDEST)
    if too_large.any():
        grown = cv2.dilate(too_large.view(np.uint8), np.ones((3, 3), np.uint8))
        keep = resized(grown, fine.shape[1:]) > 0
        for plane, coarse_plane in zip(fine, coarse, strict=True):
            np.copyto(plane, resized(coarse_plane, plane.shape), where=keep)
    return fine
