"""From an image's worms to the maps that the network should give."""

import cv2
import numpy as np

from wormsight.geometry.mask import Shape, coverage
from wormsight.geometry.scaling import rescaled_points, resized
from wormsight.measure.background import surely_empty
from wormsight.results.record import Record
from wormsight.segment.watershed.pieces import depth_of, without_small
from wormsight.train.paper.parts import part_target
from wormsight.train.paper.settings import PAPER_SIZE, PaperSettings


def targets_of(record: Record, image: np.ndarray, settings: PaperSettings) -> tuple[np.ndarray, np.ndarray]:
    """Each map, and where it is known, from 0 to 1: two arrays of (maps, size, size)."""
    # Drawn at the paper's size at least, so that a smaller network gets the same maps, averaged.
    side = max(settings.size, PAPER_SIZE)
    foreground, boundary, seed = _maps(record, (side, side), settings)
    known = np.ones((side, side), bool)
    if not record.complete:
        known = foreground | _known_background(record, image, foreground)
    if record.ignored:
        known &= foreground | ~_squashed(coverage(record.ignored, record.shape) > 0, known.shape)
    pairs = [(plane, known) for plane in (foreground, boundary, seed)]
    for part in settings.parts:
        marked, part_known = (_squashed(plane, known.shape) for plane in part_target(record, part))
        pairs.append((marked, marked | (known & part_known)))
    shape = settings.size, settings.size
    maps, knowns = np.array(
        [[resized(plane.astype(np.float32), shape) for plane in pair] for pair in pairs]
    ).swapaxes(0, 1)
    return maps, knowns


def _maps(record: Record, shape: Shape, settings: PaperSettings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    scale = shape[0] / PAPER_SIZE
    foreground, boundary, seed = np.zeros(shape, bool), np.zeros(shape, bool), np.zeros(shape, np.float32)
    for worm in record.real_worms:
        body = _squashed(worm.mask.full(record.shape), shape)
        if not body.any():
            continue
        depth = depth_of(body)
        foreground |= body
        boundary |= body & (depth <= settings.boundary_width * scale)
        if settings.seed == "skeleton" and worm.midline is not None:
            core = _skeleton(worm.midline, record.shape, shape, settings) * body
        else:
            core = depth / depth.max()
        np.maximum(seed, core, out=seed)
    seed[boundary] = 0
    return foreground, boundary, seed * without_small(seed > 0, settings.min_seed_target * scale**2)


def _skeleton(midline: np.ndarray, image_shape: Shape, shape: Shape, settings: PaperSettings) -> np.ndarray:
    trim = int(settings.seed_trim * (len(midline) - 1))
    points = rescaled_points(midline[trim : len(midline) - trim], image_shape, shape)
    line = np.zeros(shape, np.uint8)
    cv2.polylines(line, [np.rint(points).astype(np.int32)], False, 1)
    return depth_of(line == 0) <= settings.seed_width * shape[0] / PAPER_SIZE / 2


def _known_background(record: Record, image: np.ndarray, foreground: np.ndarray) -> np.ndarray:
    if not record.real_worms:
        return np.zeros_like(foreground)
    width = np.median([worm.width for worm in record.real_worms]) * len(foreground) / min(record.shape)
    return surely_empty(resized(image.astype(np.float32), foreground.shape), foreground, float(width))


def _squashed(plane: np.ndarray, shape: Shape) -> np.ndarray:
    return cv2.resize(plane.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).view(bool)
