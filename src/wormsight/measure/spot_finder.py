"""The bright spots in one worm, by a rule that depends on neither its group nor its brightness."""

import math
from dataclasses import dataclass

import numpy as np

from wormsight.measure.spot_centres import distances, smoothed, spot_centres

LEAST_CONTRAST = 0.1  # of the brightest glow around a spot
_CONTRAST_BY_SIZE = 22  # times (radius / worm's width)²: a broad, faint patch is only uneven glow
_RADII = 0.4 * 1.05 ** np.arange(100)  # that are tried on a spot
_BELL, _DISC = 2, 6  # powers of the distance in a spot's profile
_HOT_PIXEL, _SMALLEST, _NARROWEST_WORM = 0.47, 0.73, 6  # pixels
_TOUCHING = 3.1  # radii apart
_MOST_TOUCHING, _FEWEST_TOUCHING = 0.24, 10  # the share of the spots, and their number
_SMOOTHING = 1.0
_RING = 2.2 * np.exp(2j * np.pi * np.arange(16) / 16)  # in radii


@dataclass(frozen=True)
class Spot:
    x: float
    y: float
    radius: float  # at half of its peak
    peak: float  # above the glow under it
    power: int = _BELL

    @property
    def area(self) -> float:
        return math.pi * self.radius**2

    @property
    def sum(self) -> float:
        return self.peak * self.area * math.gamma(1 + 2 / self.power) / math.log(2) ** (2 / self.power)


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
    centres = spot_centres(patch, own, width, background)
    patch = patch.astype(np.float32) - np.float32(background[0])
    fits = [spot for index in range(len(centres)) if (spot := _fitted(patch, own, centres, index))]
    spots = _standing_out(fits, patch, body)
    if len(spots) >= 3 and np.median([spot.radius for spot in spots]) < _SMALLEST:
        return Spots(too_small=True)
    spots = [spot for spot in spots if spot.radius > _HOT_PIXEL]
    if _are_crowded(spots):
        return Spots(too_dense=True)
    return Spots(tuple(spots))


def _profile(squares: np.ndarray, radius: np.ndarray | float, power: int) -> np.ndarray:
    return np.exp2(-np.minimum((squares / radius**2) ** (power // 2), 60))


def _fitted(patch: np.ndarray, own: np.ndarray, centres: np.ndarray, index: int) -> Spot | None:
    """A bell or a disc on a curved glow, over the pixels that are nearer to it than to other spots."""
    x, y, guess = centres[index].tolist()
    reach = int(2.5 * guess + 2.5)
    top, left = max(round(y) - reach, 0), max(round(x) - reach, 0)
    rows, columns = np.nonzero(own[top : round(y) + reach + 1, left : round(x) + reach + 1])
    offsets = np.column_stack([columns + (left - x), rows + (top - y)])
    squares, others = (offsets**2).sum(axis=1), centres[:, :2] - (x, y)
    others = others[np.abs(others).max(axis=1) < 2 * reach]
    used = (squares <= reach**2) & (2 * offsets @ others.T <= (others**2).sum(axis=1)).all(axis=1)
    if np.count_nonzero(used) < 8:
        return None
    squares, values = squares[used], patch[rows[used] + top, columns[used] + left]
    radii = _RADII[(0.55 * reach > _RADII) & (0.3 * (guess - 1) < _RADII)]
    shapes = np.vstack([_profile(squares, radii[:, None], power) for power in (_BELL, _DISC)])
    glow = np.linalg.qr(np.column_stack([np.ones(len(squares)), offsets[used], squares]))[0]
    shapes -= (shapes @ glow) @ glow.T
    norms, matches = (shapes**2).sum(axis=1) + 1e-9, shapes @ values
    gains = matches / np.sqrt(norms)
    gains[len(radii) :][radii < 2] = 0  # the pixels cannot show so small a disc
    is_disc, size = divmod(best := int(gains.argmax()), len(radii))
    peak = float(matches[best] / norms[best])
    return Spot(x, y, float(radii[size]), peak, _DISC if is_disc else _BELL) if peak > 0 else None


def _glow_under(spots: list[Spot], patch: np.ndarray) -> np.ndarray:
    glow = patch.copy()
    for spot in spots:
        reach = 3.5 * spot.radius + 1
        box = tuple(slice(max(int(at - reach), 0), int(at + reach) + 1) for at in (spot.y, spot.x))
        rows, columns = (
            np.arange(size) + part.start for size, part in zip(glow[box].shape, box, strict=True)
        )
        squares = (rows[:, None] - spot.y) ** 2 + (columns - spot.x) ** 2
        glow[box] -= spot.peak * _profile(squares, spot.radius, spot.power)
    return glow


def _standing_out(spots: list[Spot], patch: np.ndarray, body: np.ndarray) -> list[Spot]:
    """Those brighter than the glow on all sides, as the tip of the tail or of a bright organ is not."""
    if not spots:
        return []
    width = body[:, 2].max()
    glow = smoothed(_glow_under(spots, patch), _SMOOTHING)

    def stands_out(spot: Spot) -> bool:
        points = np.append(0, spot.radius * _RING) + complex(spot.x, spot.y)
        rows, columns = (
            np.rint(v).astype(int).clip(0, n - 1)
            for v, n in zip((points.imag, points.real), glow.shape, strict=True)
        )
        under, around = glow[rows[0], columns[0]], max(glow[rows[1:], columns[1:]].max(), 0)
        away = np.hypot(body[:, 0] - spot.x, body[:, 1] - spot.y)
        local_width = body[away.argmin(), 2]
        if away[[0, -1]].min() < 2 * spot.radius and local_width < 5 * spot.radius:  # a thin, blunt tip
            return False
        least = max(LEAST_CONTRAST, _CONTRAST_BY_SIZE * spot.radius**2 / (width * max(local_width, 1)))
        return bool(under + spot.peak - around > max(least * around, 0.3 * spot.peak))

    return list(filter(stands_out, spots))


def _are_crowded(spots: list[Spot]) -> bool:
    """Where many spots all but touch, others have merged."""
    if len(spots) < _FEWEST_TOUCHING:
        return False
    table = np.array([(spot.x, spot.y, spot.radius * (0.75 if spot.power == _DISC else 1)) for spot in spots])
    gaps = distances(table, table) / ((table[:, 2] + table[:, 2:]) / 2)
    np.fill_diagonal(gaps, np.inf)
    touching = np.count_nonzero(gaps.min(axis=1) < _TOUCHING)
    return bool(touching >= max(_MOST_TOUCHING * len(spots), _FEWEST_TOUCHING))
