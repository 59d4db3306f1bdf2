"""Where in a worm the light curves down in every direction by more than its noise allows.

The body, its edges, the gut and a nerve cord curve in one direction only. So the lesser of the two
curvatures is judged, from the finest scale up.
"""

from functools import cache

import cv2
import numpy as np

SIGNIFICANCE = 5  # times the noise of a curvature
_ROUNDNESS = 0.22  # lesser over greater curvature
_SCALES = 0.8 * 1.55 ** np.arange(9)  # SDs of the smoothing, in pixels
_COARSEST = 1 / 9  # of the worm's width
_DIPS_IN_NOISE = 0.95  # the lesser upward curvature that 3 % of white noise exceeds, in its SDs
_MOST_EXCESS = 1.5  # or dense spots would pass for noise
_ROUNDING, _JPEG_NOISE = 0.3, 5  # grey levels: the least noise, and the most that JPEG hides
_SAMPLES = 6000
_SECOND = np.array([1, -2, 1], np.float32)


def margin_for(width: float) -> int:
    """How far a patch must reach beyond the worm."""
    return int(3 * _scales_for(width)[-1]) + 2


def spot_centres(
    light: np.ndarray, own: np.ndarray, width: float, dark_noise: float, grey_level: float, may_be_jpeg: bool
) -> np.ndarray:
    """Rows of x, y and a guess at the radius. `light` is above the background, whose SD is `dark_noise`."""
    at, row = np.flatnonzero(own), light.shape[1]
    pixel_noise = np.maximum(_pixel_noise(light, at, dark_noise), np.float32(_ROUNDING * grey_level))
    most_excess = max(_MOST_EXCESS, may_be_jpeg * _JPEG_NOISE / float(pixel_noise.mean()))
    centres = np.empty((0, 3))
    for scale in _scales_for(width):
        lesser, greater = _curvatures(smoothed(light, scale), at)
        noise, some = pixel_noise * _noise_gain(scale), _sample(at)
        # Compression and demosaicing leave more than white noise. It makes dips too, which spots do not.
        dips = np.sort(-greater[some] / noise[some])
        noise *= min(max(float(dips[int(0.97 * len(dips))]) / _DIPS_IN_NOISE, 1), most_excess)
        # A ring of upward curvature parts each spot's core from its neighbours'.
        core = np.flatnonzero(lesser > 0.5 * noise)
        lesser = lesser[core]
        is_sure = (lesser > SIGNIFICANCE * noise[core]) & (lesser > _ROUNDNESS * greater[core])
        if not is_sure.any():
            continue
        count, labels = cv2.connectedComponents(_painted(at[core], own), connectivity=4)
        label, weight = labels.ravel()[at[core]].astype(int), lesser.astype(float) ** 2
        is_new = np.bincount(label, is_sure, count) > 0
        total, *moments = (np.bincount(label, weight * v, count) for v in (1, *np.divmod(at[core], row)))
        y, x = (moment[is_new] / total[is_new] for moment in moments)
        radius = np.sqrt(np.bincount(label, minlength=count)[is_new] / np.pi)
        new = np.column_stack([x, y, radius])
        # Where a finer scale has found spots, this one sees only their blend.
        reach = np.maximum(1.3 * radius, 1.5 * scale)[:, None]
        centres = np.vstack([centres, new[~(distances(new, centres) < reach).any(axis=1)]])
    return centres


def _curvatures(soft: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lesser and the greater, positive downwards."""
    row, flat, corners = soft.shape[1], soft.ravel(), at - soft.shape[1] - 1
    (a, b, c), (d, e, f), (g, h, i) = (
        [flat[y * row + x :].take(corners) for x in range(3)] for y in range(3)
    )
    across, down, twist = d + f, b + h, (a + i - c - g) * 0.25
    middle, gap = 2 * e - (across + down) * 0.5, (across - down) * 0.5
    gap = np.sqrt(gap * gap + twist * twist)
    return middle - gap, middle + gap


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.sqrt((points[:, :1] - others[:, 0]) ** 2 + (points[:, 1:2] - others[:, 1]) ** 2)


def smoothed(patch: np.ndarray, scale: float) -> np.ndarray:
    return cv2.sepFilter2D(patch, cv2.CV_32F, _bell(scale), _bell(scale))


def _pixel_noise(light: np.ndarray, at: np.ndarray, dark_noise: float) -> np.ndarray:
    """At the worm's pixels. The variance of photons grows with the light, at a rate that the worm shows."""
    glow, some = np.maximum(cv2.blur(light, (5, 5)).ravel().take(at), 0), _sample(at)
    order = np.argsort(glow[some])
    usual = order[int(0.3 * len(order)) : int(0.8 * len(order)) + 1]
    # This filter keeps the SD of the noise, and little of anything wider than a pixel.
    around = (np.arange(-1, 2)[:, None] * light.shape[1] + np.arange(-1, 2)).ravel()
    rough = light.ravel().take(at[some][usual, None] + around) @ np.outer(_SECOND, _SECOND / 6).ravel()
    noise, level = _spread(rough), float(glow[some][usual].mean())
    if not (noise > dark_noise and level > 2 * dark_noise):
        return np.full(len(at), noise, np.float32)
    return np.sqrt(dark_noise**2 + (noise**2 - dark_noise**2) / level * glow)


def _sample(at: np.ndarray) -> slice:
    return slice(None, None, (1 + len(at) // _SAMPLES) | 1)


def _painted(at: np.ndarray, like: np.ndarray) -> np.ndarray:
    plane = np.zeros(like.shape, np.uint8)
    plane.ravel()[at] = 1
    return plane


def _spread(values: np.ndarray) -> float:
    """The SD of normal values around 0, without their largest fifth. Unlike a median it has no steps."""
    sizes = np.sort(np.abs(values))[: max(int(0.8 * len(values)), 1)].astype(float)
    return float(np.sqrt(np.mean(sizes**2))) / 0.6616


def _scales_for(width: float) -> np.ndarray:
    return _SCALES[: max(int(np.searchsorted(_SCALES, _COARSEST * width)), 2)]


@cache
def _bell(scale: float) -> np.ndarray:
    return cv2.getGaussianKernel(2 * int(3.5 * scale + 0.5) + 1, scale, cv2.CV_32F).ravel()


@cache
def _noise_gain(scale: float) -> float:
    """The SD of a curvature in white noise of SD 1."""
    return float(np.linalg.norm(np.convolve(_bell(scale), _SECOND)) * np.linalg.norm(_bell(scale)))
