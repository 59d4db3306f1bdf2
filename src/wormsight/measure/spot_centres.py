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
_JPEG_NOISE = 5  # grey levels, at most
_SECOND = np.array([1, -2, 1], np.float32)


def margin_for(width: float) -> int:
    """How far a patch must reach beyond the worm."""
    return int(3 * _scales_for(width)[-1]) + 2


def spot_centres(
    patch: np.ndarray, own: np.ndarray, width: float, background: tuple[float, float]
) -> np.ndarray:
    """Rows of x, y and a guess at the radius. `background` is its level and its noise."""
    at, row, is_8_bit = np.flatnonzero(own), patch.shape[1], patch.dtype == np.uint8
    rounding = 0.3 if patch.dtype.kind in "ui" else 1e-4 * float(np.ptp(patch)) + 1e-20
    patch = patch.astype(np.float32) - np.float32(background[0])
    pixel_noise = np.maximum(_pixel_noise(patch, at, background[1]), np.float32(rounding))
    most_excess = max(_MOST_EXCESS, is_8_bit * _JPEG_NOISE / float(pixel_noise.mean()))
    centres = np.empty((0, 3))
    for scale in _scales_for(width):
        lesser, greater = _curvatures(smoothed(patch, scale), at)
        noise = pixel_noise * _noise_gain(scale)
        # Compression and demosaicing leave more than white noise. It makes dips too, which spots do not.
        excess = np.quantile((-greater / noise)[:: 1 + len(at) // 10_000], 0.97) / _DIPS_IN_NOISE
        score = lesser / (noise * float(np.clip(excess, 1, most_excess)))
        is_sure = (score > SIGNIFICANCE) & (lesser > _ROUNDNESS * greater)
        if not is_sure.any():
            continue
        # A ring of upward curvature parts each spot's core from its neighbours'.
        in_core = score > 0.5
        count, labels = cv2.connectedComponents(_painted(at[in_core], own), connectivity=4)
        label, weight = labels.ravel()[at[in_core]], lesser[in_core].astype(float) ** 2
        is_new = np.bincount(label, is_sure[in_core], count) > 0
        total, *moments = (np.bincount(label, weight * v, count) for v in (1, *np.divmod(at[in_core], row)))
        y, x = (moment[is_new] / total[is_new] for moment in moments)
        radius = np.sqrt(np.bincount(label, minlength=count)[is_new] / np.pi)
        new = np.column_stack([x, y, radius])
        # Where a finer scale has found spots, this one sees only their blend.
        reach = np.maximum(1.3 * radius, 1.5 * scale)[:, None]
        centres = np.vstack([centres, new[~(distances(new, centres) < reach).any(axis=1)]])
    return centres


def _curvatures(soft: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lesser and the greater, positive downwards."""
    row, soft = soft.shape[1], soft.ravel()
    xx, yy = (2 * soft[at] - soft[at - step] - soft[at + step] for step in (1, row))
    xy = (soft[at + row + 1] + soft[at - row - 1] - soft[at + row - 1] - soft[at - row + 1]) / 4
    middle, half_gap = (xx + yy) / 2, np.sqrt((xx - yy) ** 2 / 4 + xy**2)
    return middle - half_gap, middle + half_gap


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.hypot(points[:, :1] - others[:, 0], points[:, 1:2] - others[:, 1])


def smoothed(patch: np.ndarray, scale: float) -> np.ndarray:
    return cv2.sepFilter2D(patch, cv2.CV_32F, _bell(scale), _bell(scale))


def _pixel_noise(patch: np.ndarray, at: np.ndarray, dark_noise: float) -> np.ndarray:
    """At the worm's pixels. The variance of photons grows with the light, at a rate that the worm shows."""
    light = np.maximum(cv2.blur(patch, (5, 5)).ravel()[at], 0)
    # This filter keeps the SD of the noise, and little of anything wider than a pixel.
    rough = cv2.sepFilter2D(patch, cv2.CV_32F, _SECOND / 6, _SECOND).ravel()[at]
    low, high = np.quantile(light, (0.3, 0.8))
    usual = (light >= low) & (light <= high)
    noise, level = _spread(rough[usual]), float(light[usual].mean())
    if not (noise > dark_noise and level > 2 * dark_noise):
        return np.full(len(at), noise, np.float32)
    return np.sqrt(dark_noise**2 + (noise**2 - dark_noise**2) * light / level)


def _painted(at: np.ndarray, like: np.ndarray) -> np.ndarray:
    plane = np.zeros(like.shape, np.uint8)
    plane.ravel()[at] = 1
    return plane


def _spread(values: np.ndarray) -> float:
    """The SD of normal values around 0, without their largest fifth. Unlike a median it has no steps."""
    sizes = np.sort(np.abs(values))[: max(int(0.8 * len(values)), 1)].astype(float)
    return float(np.sqrt(np.mean(sizes**2))) / 0.6616


def _scales_for(width: float) -> np.ndarray:
    return _SCALES[: max(np.searchsorted(_SCALES, _COARSEST * width), 2)]


@cache
def _bell(scale: float) -> np.ndarray:
    return cv2.getGaussianKernel(2 * int(3.5 * scale + 0.5) + 1, scale, cv2.CV_32F).ravel()


@cache
def _noise_gain(scale: float) -> float:
    """The SD of a curvature in white noise of SD 1."""
    return float(np.linalg.norm(np.convolve(_bell(scale), _SECOND)) * np.linalg.norm(_bell(scale)))
