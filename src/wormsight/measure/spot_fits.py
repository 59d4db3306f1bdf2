"""A spot's size and brightness, from the bell or disc that fits it best on a curved glow."""

import math
from dataclasses import dataclass

import numpy as np

from wormsight.measure.spot_centres import distances

BELL, DISC = 2, 6  # powers of the distance in a spot's profile
_STEP = 1.08
_RADII = (0.4 * _STEP ** np.arange(65)).astype(np.float32)  # that are tried
_SMALLEST_DISC = 2  # the pixels cannot show a smaller one
_NEIGHBOURS = 4
_FEWEST_PIXELS = 8
_AT_ONCE = 256


@dataclass(frozen=True)
class Spot:
    x: float
    y: float
    radius: float  # at half of its peak
    peak: float  # above the glow under it
    power: int = BELL

    @property
    def area(self) -> float:
        return math.pi * self.radius**2

    @property
    def sum(self) -> float:
        return self.peak * self.area * math.gamma(1 + 2 / self.power) / math.log(2) ** (2 / self.power)


def profile(squares: np.ndarray, power: int) -> np.ndarray:
    """Of the squared distance in radii."""
    return np.exp(-math.log(2) * np.minimum(squares if power == BELL else squares * squares * squares, 40))


def fitted_spots(patch: np.ndarray, own: np.ndarray, centres: np.ndarray) -> list[Spot]:
    """Each is fitted on the `own` pixels that are nearer to it than to another centre."""
    reaches = (2.5 * centres[:, 2] + 2.5).astype(int)
    reaches += reaches % 2 * (reaches > 6)  # fewer sizes of window make fewer batches
    spots = []
    for reach in np.unique(reaches).tolist():
        alike = centres[reaches == reach]
        for batch in np.split(alike, range(_AT_ONCE, len(alike), _AT_ONCE)):
            nearest = np.argsort(distances(batch, centres), axis=1)[:, : _NEIGHBOURS + 1]
            spots += _fitted(patch, own, batch, centres[nearest, :2] - batch[:, None, :2], reach)
    return spots


def _fitted(
    patch: np.ndarray, own: np.ndarray, centres: np.ndarray, others: np.ndarray, reach: int
) -> list[Spot]:
    """Least squares for all at once. The axes are the spot, the shape or term, and the pixel."""
    steps = np.arange(-reach, reach + 1, 1 + reach // 11)
    down, right = (steps[index] for index in np.nonzero(np.hypot(steps[:, None], steps) <= reach + 0.3))
    x, y = centres[:, :1], centres[:, 1:2]
    columns, rows = np.rint(x).astype(int) + right, np.rint(y).astype(int) + down
    dx, dy = (columns - x).astype(np.float32), (rows - y).astype(np.float32)
    at = rows.clip(0, len(own) - 1), columns.clip(0, own.shape[1] - 1)  # the border is never `own`
    is_nearest = 2 * (others @ np.stack([dx, dy], axis=1)) <= (others**2).sum(axis=2, keepdims=True)
    used = own[at] & is_nearest.all(axis=1)
    squares = np.where(used, dx * dx + dy * dy, np.float32(1e6))[:, None]

    bells = _RADII[(0.55 * reach > _RADII) & (0.11 * (reach - 6) < _RADII)]
    discs = bells[bells >= _SMALLEST_DISC]
    shapes = np.hstack(
        [profile(squares / r[:, None] ** 2, power) for r, power in ((bells, BELL), (discs, DISC))]
    )
    glow = (
        np.stack([np.ones_like(dx), dx / reach, dy / reach, squares[:, 0] / reach**2], axis=1) * used[:, None]
    )
    values = (patch[at] * used)[..., None]
    shared = (shapes @ glow.mT).astype(float)
    explained = shared @ np.linalg.inv(glow.astype(float) @ glow.mT + 1e-9 * np.eye(4))
    norms = np.maximum(np.einsum("nsp,nsp->ns", shapes, shapes) - (explained * shared).sum(axis=2), 1e-3)
    matches = (shapes @ values - explained @ (glow @ values))[..., 0]
    gains, each = matches / np.sqrt(norms), np.arange(len(centres))
    best = gains.argmax(axis=1)
    peaks = (matches / norms)[each, best] * (used.sum(axis=1) >= _FEWEST_PIXELS)
    # A parabola through the neighbouring radii's gains places the best one between them.
    less, top, more = (gains[each, (best + step).clip(0, gains.shape[1] - 1)] for step in (-1, 0, 1))
    radii = np.append(bells, discs)[best] * _STEP ** ((more - less) / (4 * top - 2 * (less + more) + 1e-20))
    return [
        Spot(centre[0], centre[1], radius, peak, BELL if shape < len(bells) else DISC)
        for centre, radius, peak, shape in zip(
            centres[:, :2].tolist(), radii.tolist(), peaks.tolist(), best, strict=True
        )
        if peak > 0
    ]
