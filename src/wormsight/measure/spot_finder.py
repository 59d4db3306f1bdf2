"""The bright spots in one worm, by a rule that depends on neither its group nor its brightness."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from wormsight.measure.spot_centres import distances, smoothed, spot_centres
from wormsight.measure.spot_fits import DISC, Spot, fitted_spots, profile

LEAST_CONTRAST = 0.1  # of the brightest glow around a spot
_CONTRAST_BY_SIZE = 22  # times (radius / worm's width)²: a broad, faint patch is only uneven glow
_LEAST_PROMINENCE = 0.3  # of its peak
_HOT_PIXEL, _SMALLEST, _NARROWEST_WORM = 0.47, 0.73, 6  # pixels
_TOUCHING = 3.1  # radii apart
_MOST_TOUCHING, _FEWEST_TOUCHING = 0.24, 10  # the share of the spots, and their number
_RING = 2.2 * np.exp(2j * np.pi * np.arange(16) / 16)  # in radii


@dataclass(frozen=True)
class Spots:
    found: tuple[Spot, ...] = ()  # none where they cannot be counted
    too_small: bool = False
    too_dense: bool = False


def find_spots(
    patch: np.ndarray, own: np.ndarray, body: np.ndarray, background: tuple[float, float]
) -> Spots:
    """Those whose centres lie on the `own` pixels, none of which is on the patch's border.

    `body` has rows of x, y and width along the midline, and `background` is its level and its noise.
    """
    width = float(body[:, 2].max())
    if width < _NARROWEST_WORM or not own.any():
        return Spots(too_small=True)
    grey_level = 1.0 if patch.dtype.kind in "ui" else 3e-4 * float(np.ptp(patch)) + 1e-20
    light = np.subtract(patch, background[0], dtype=np.float32)
    centres = spot_centres(light, own, width, background[1], grey_level, patch.dtype == np.uint8)
    spots = _standing_out(fitted_spots(light, own, centres), light, body)
    if len(spots) >= 3 and np.median([spot.radius for spot in spots]) < _SMALLEST:
        return Spots(too_small=True)
    spots = [spot for spot in spots if spot.radius > _HOT_PIXEL]
    return Spots(too_dense=True) if _are_crowded(spots) else Spots(tuple(spots))


def _standing_out(spots: list[Spot], light: np.ndarray, body: np.ndarray) -> list[Spot]:
    """Those brighter than the glow on all sides, as the end of a bright organ is not."""
    if not spots:
        return []
    glow = smoothed(_without(spots, light), 1.0)
    table = np.array([(spot.x, spot.y, spot.radius, spot.peak) for spot in spots])
    x, y, radius, peak = table.T
    points = (x + 1j * y)[:, None] + radius[:, None] * np.append(0, _RING)
    rows, columns = np.rint([points.imag, points.real]).astype(int)
    levels = glow[rows.clip(0, len(glow) - 1), columns.clip(0, glow.shape[1] - 1)]
    under, around = levels[:, 0], levels[:, 1:].max(axis=1, initial=0)
    away = distances(table, body)
    local_width = np.maximum(body[away.argmin(axis=1), 2], 1)
    least = np.maximum(LEAST_CONTRAST, _CONTRAST_BY_SIZE * radius**2 / (body[:, 2].max() * local_width))
    is_tip = (away[:, [0, -1]].min(axis=1) < 2 * radius) & (local_width < 5 * radius)
    stands_out = under + peak - around > np.maximum(least * around, _LEAST_PROMINENCE * peak)
    return list(compress(spots, stands_out & ~is_tip))


def _without(spots: list[Spot], light: np.ndarray) -> np.ndarray:
    glow = light.copy()
    rows, columns = (np.arange(size, dtype=np.float32) for size in glow.shape)
    for spot in spots:
        reach = 3.2 * spot.radius + 1
        down, across = (slice(max(int(at - reach), 0), int(at + reach) + 1) for at in (spot.y, spot.x))
        squares = (rows[down, None] - spot.y) ** 2 + (columns[across] - spot.x) ** 2
        glow[down, across] -= spot.peak * profile(squares / spot.radius**2, spot.power)
    return glow


def _are_crowded(spots: list[Spot]) -> bool:
    """Where many spots all but touch, others have merged."""
    if len(spots) < _FEWEST_TOUCHING:
        return False
    table = np.array([(spot.x, spot.y, spot.radius * (0.75 if spot.power == DISC else 1)) for spot in spots])
    gaps = distances(table, table) / ((table[:, 2] + table[:, 2:]) / 2)
    np.fill_diagonal(gaps, np.inf)
    touching = np.count_nonzero(gaps.min(axis=1) < _TOUCHING)
    return bool(touching >= max(_MOST_TOUCHING * len(spots), _FEWEST_TOUCHING))
