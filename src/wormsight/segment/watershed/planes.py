"""The maps after thresholds, clean-up and a person's corrections: all that the watershed looks at."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wormsight.geometry.mask import Shape, coverage
from wormsight.geometry.scaling import resized
from wormsight.segment.maps import MapEdits, Maps
from wormsight.segment.strokes import painted
from wormsight.segment.watershed.pieces import depth_of, without_small
from wormsight.segment.watershed.settings import SplitSettings
from wormsight.worm import Worm

_FRINGE = 0.25  # of a kept worm's width: how far the maps' version of it may stick out


@dataclass(frozen=True, eq=False)
class Planes:
    """Boolean, at the maps' resolution."""

    threshold: float  # of the foreground
    foreground: np.ndarray
    band: np.ndarray  # the model's boundary
    boundary: np.ndarray  # the same, thinned if the settings ask for it
    seed: np.ndarray  # the model's
    cut: np.ndarray  # painted boundary
    forced: np.ndarray  # painted seed
    kept: np.ndarray
    taken: np.ndarray  # the kept worms and their fringe, where no new object may start


def planes_of(
    maps: Maps, map_edits: MapEdits, image_shape: Shape, settings: SplitSettings, keep: Sequence[Worm]
) -> Planes:
    shape = maps.foreground.shape
    boundary_paint = painted(map_edits, "boundary", shape, image_shape)
    seed_paint = painted(map_edits, "seed", shape, image_shape)
    kept, taken = _kept(keep, shape, image_shape)
    cut = boundary_paint > 0
    forced = (seed_paint > 0) & ~cut & ~kept

    threshold = map_edits.foreground_threshold
    threshold = settings.foreground_threshold if threshold is None else threshold
    foreground = without_small((maps.foreground > threshold) | forced, settings.min_foreground) | forced
    band = without_small(maps.boundary > settings.boundary_threshold, settings.min_boundary)
    boundary = _thinned(band) if settings.thin_boundary and band.any() else band
    intact = (boundary_paint == 0) & ~forced
    band, boundary = band & intact, boundary & intact
    seed = (maps.seed > settings.seed_threshold) & (seed_paint >= 0) & foreground & ~(cut | taken)
    return Planes(threshold, foreground, band, boundary, seed, cut, forced, kept, taken)


def _thinned(band: np.ndarray) -> np.ndarray:
    from skimage.morphology import skeletonize

    return skeletonize(band)


def _kept(keep: Sequence[Worm], shape: Shape, image_shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    if not keep:
        return np.zeros(shape, bool), np.zeros(shape, bool)
    covered = coverage([worm.mask for worm in keep], image_shape) > 0
    kept = resized(covered.view(np.uint8) * np.uint8(255), shape) > 127
    width = np.median([worm.width for worm in keep]) * np.sqrt(kept.size / covered.size)
    return kept, depth_of(~kept) <= max(1.5, _FRINGE * width)
