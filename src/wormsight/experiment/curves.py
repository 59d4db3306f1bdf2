"""The four-parameter logistic curve through a series of doses: arrays in, numbers out."""

from typing import NamedTuple

import numpy as np
from scipy import special

_SLOPES = np.geomspace(0.2, 12, 48)
_BEYOND = np.log(10)  # how far outside the doses an end of the interval may lie
_STEPS = 61
_ANY_RESPONSE, _MISFIT = 0.01, 0.001  # p-values
_LEAST_SHARE = 0.03
_LARGE_MISFIT = 0.1  # of the variation between doses


class Curve(NamedTuple):
    """Without an EC50, `note` says why."""

    ec50: float = np.nan
    low: float = np.nan
    high: float = np.nan
    slope: float = np.nan  # Hill's; negative if the response falls
    start: float = np.nan  # the response without any dose
    end: float = np.nan  # and at a saturating one
    note: str = ""

    def at(self, doses: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            rise = special.expit(abs(self.slope) * (np.log(doses) - np.log(self.ec50)))
        return self.start + (self.end - self.start) * rise


class _Points(NamedTuple):
    """The weighted mean at each dose, which is all that least squares needs."""

    logs: np.ndarray
    means: np.ndarray
    weights: np.ndarray
    scatter: float  # the weighted sum of squares about those means

    def fits(self, centres: np.ndarray, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By centre and slope: the sum of squares left, and the best start and end, which enter linearly."""
        rise = special.expit(slopes[:, None] * (self.logs - centres[:, None, None]))
        share = self.weights / self.weights.sum()
        level, middle = self.means @ share, rise @ share
        x, y = rise - middle[..., None], self.means - level
        height = (x @ (share * y)) / np.maximum(x**2 @ share, 1e-300)
        start = level - height * middle
        return self.scatter + (y - height[..., None] * x) ** 2 @ self.weights, start, start + height

    def best(self, centres: np.ndarray, slopes: np.ndarray = _SLOPES, zooms: int = 1) -> tuple[float, Curve]:
        squares, start, end = self.fits(centres, slopes)
        index = y, x = divmod(int(squares.argmin()), len(slopes))
        if zooms:
            near = [
                np.linspace(v[max(n - 3, 0)], v[min(n + 3, len(v) - 1)], 25)
                for v, n in ((centres, y), (slopes, x))
            ]
            return self.best(near[0], near[1], zooms - 1)
        slope = np.copysign(slopes[x], end[index] - start[index])
        return squares[index], Curve(np.exp(centres[y]), slope=slope, start=start[index], end=end[index])


def fit_curve(
    doses: np.ndarray, values: np.ndarray, worms: np.ndarray | None = None, spent: int = 0
) -> Curve:
    """The interval holds every EC50 that an F-test at 5 % does not reject.

    With `worms`, the values are percentages of that many. `spent` are degrees of freedom used on blocks.
    """
    levels, index = np.unique(doses, return_inverse=True)
    logs = np.log(levels, out=np.full(len(levels), -np.inf), where=levels > 0)
    first, last = logs[levels > 0][[0, -1]]
    centres, df = np.linspace(first - _BEYOND, last + _BEYOND, _STEPS), len(values) - 4 - spent
    if df < 1:
        return Curve(note="No EC50: there are too few units to tell how well a curve fits.")
    if not np.ptp(values):
        return Curve(note="No EC50: the response does not change with the dose.")

    def points_for(weights: np.ndarray) -> _Points:
        totals = np.bincount(index, weights)
        means = np.bincount(index, weights * values) / totals
        return _Points(logs, means, totals, weights @ (values - means[index]) ** 2)

    rough = points_for(np.ones(len(values))).best(centres)[1].at(doses)
    points = points_for(1 / _variances(values, rough, worms))
    least, curve = points.best(centres, zooms=3)
    flat = points.weights @ (points.means - np.average(points.means, weights=points.weights)) ** 2
    variance, misfit, spare = max(least / df, 1e-12 * flat), least - points.scatter, len(levels) - 4
    if worms is not None:  # units near 0 or 100 % cannot scatter, so they must not narrow the interval
        share = (rough / 100).clip(0, 1)
        told = np.minimum(share * (1 - share) / (_LEAST_SHARE * (1 - _LEAST_SHARE)), 1).mean()
        variance = max(variance / max(told, 0.1), 100**2)
    if 0 < spare < df and misfit > _LARGE_MISFIT * flat:
        ratio = misfit / spare / max(points.scatter / (df - spare), 1e-12 * flat)
        if special.fdtrc(spare, df - spare, ratio) < _MISFIT:
            return Curve(note="No EC50: the response does not follow an S-shaped curve.")
    if not special.fdtrc(3, df, (flat - misfit) / 3 / variance) < _ANY_RESPONSE:
        return Curve(note="No EC50: the response does not change with the dose beyond chance.")

    limit, centre = least + variance * special.stdtrit(df, 0.975) ** 2, np.log(curve.ec50)
    slopes = np.append(_SLOPES, abs(curve.slope) * np.geomspace(0.8, 1.25, 41))
    low, high = (_end(points, centre, edge, slopes, limit) for edge in centres[[0, -1]])
    if np.isnan(high) or centre > last:
        return Curve(note="No EC50: the response has not levelled off at the highest dose.")
    if np.isnan(low) or centre < first:
        return Curve(note="No EC50: the response is far advanced at the lowest dose.")
    return curve._replace(low=np.exp(low), high=np.exp(high))


def _variances(values: np.ndarray, fitted: np.ndarray, worms: np.ndarray | None) -> np.ndarray:
    """Scatter is even, or grows with the response: whichever is likelier."""
    if worms is not None:
        share = (fitted / 100).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        return share * (1 - share) / worms
    size = np.maximum(np.abs(fitted), 0.05 * np.abs(fitted).max())
    squares = (values - fitted) ** 2 + 1e-300
    return min(
        (size**power for power in (0, 1, 2)), key=lambda v: np.log(np.mean(squares / v)) + np.log(v).mean()
    )


def _end(points: _Points, centre: float, edge: float, slopes: np.ndarray, limit: float) -> float:
    """The farthest centre towards `edge` that fits within the limit; NaN if the edge itself does."""
    for _ in range(3):
        centres = np.linspace(centre, edge, 16)
        inside = np.flatnonzero(points.fits(centres, slopes)[0].min(axis=1) <= limit).max(initial=0)
        if inside == len(centres) - 1:
            return np.nan
        centre, edge = centres[inside : inside + 2]
    return (centre + edge) / 2
