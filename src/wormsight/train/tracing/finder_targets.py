"""What the finder should say about a scene."""

import numpy as np

from wormsight.geometry.scaling import resized, scaled_shape
from wormsight.train.tracing.scenes import Scene

_TIP_SHARE = (
    0.05  # of the length at each end, left without seed so that worms that meet tip to tip stay apart
)
_LEAST_WIDTH = 2.3  # pixels; a thinner worm is neither taught as one nor as background


def finder_targets(scene: Scene) -> np.ndarray:
    """At half size: foreground, boundary, seed, log width times foreground, and where all that is known."""
    planes = np.zeros((5, scene.image.size), np.float32)
    foreground, boundary, seed, log_width, known = planes
    known[:] = scene.known.ravel()
    cores = np.zeros(scene.image.size, np.uint8)
    for body in scene.bodies:
        at = body.pixels
        cover = np.clip(at.depth + 0.5, 0, 1)
        if body.width < _LEAST_WIDTH:
            known[at.index] = 0
            continue
        known[at.index[at.depth > 0]] = 1
        stronger = cover > foreground[at.index]
        foreground[at.index[stronger]] = cover[stronger]
        log_width[at.index[stronger]] = cover[stronger] * np.log(body.width)
        rim = cover * np.clip(0.14 * body.width + 0.5 - at.depth, 0, 1)
        boundary[at.index] = np.maximum(boundary[at.index], rim)
        core = np.clip(np.maximum(0.42 * at.radius, 1.0) + 0.5 - np.abs(at.across), 0, 1)
        seed[at.index] = np.maximum(seed[at.index], core * (np.abs(at.along - 0.5) < 0.5 - _TIP_SHARE))
        cores[at.index[np.abs(at.across) < 0.8 * at.radius + 0.5]] += 1
    # Seeds stop at crossings, so each piece of seed belongs to one worm.
    seed[cores > 1] = 0
    half = scaled_shape(scene.image.shape, 0.5)
    return np.stack([resized(plane.reshape(scene.image.shape), half) for plane in planes])
