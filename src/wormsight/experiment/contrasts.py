"""Differences from a control, with their errors: arrays in, numbers out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

_ROUNDING = 1e-7  # scatter below this share of the values is no scatter
_LEAST_DISPERSION = 0.25  # of the binomial variance


class Contrast(NamedTuple):
    estimate: float
    error: float = np.nan  # standard error
    df: float = np.nan

    @property
    def p(self) -> float:
        """Two-sided."""
        return float(2 * special.stdtr(self.df, -abs(self.estimate / self.error)))

    @property
    def t_critical(self) -> float:
        return float(special.stdtrit(self.df, 0.975))

    @property
    def with_interval(self) -> np.ndarray:
        """The estimate, and the ends of its 95 % confidence interval."""
        reach = self.t_critical * self.error
        return np.array([self.estimate, self.estimate - reach, self.estimate + reach])


class Anova(NamedTuple):
    contrasts: list[Contrast]  # each later sample less the first
    variance: float  # residual
    f: float
    df: tuple[int, int]

    @property
    def p(self) -> float:
        return float(special.fdtrc(*self.df, self.f))


def one_sample(values: np.ndarray) -> Contrast:
    variance = _unless_constant(values.var(ddof=1), values)
    return Contrast(values.mean(), np.sqrt(variance / len(values)), len(values) - 1)


def welch(sample: np.ndarray, control: np.ndarray) -> Contrast:
    sizes = np.array([len(sample), len(control)])
    variances = np.array([sample.var(ddof=1), control.var(ddof=1)]) / sizes
    return satterthwaite(sample.mean() - control.mean(), variances, sizes - 1, control)


def satterthwaite(estimate: float, variances: np.ndarray, dfs: np.ndarray, values: np.ndarray) -> Contrast:
    """For an estimate whose variance is a sum of independent parts. `values` set the scale of rounding."""
    total = _unless_constant(variances.sum(), values)
    return Contrast(estimate, np.sqrt(total), total**2 / (variances**2 / dfs).sum())


def quasi_binomial(
    percents: np.ndarray, worms: np.ndarray, treated: np.ndarray, blocks: np.ndarray
) -> Contrast:
    """Least squares for percent = treated + block, with each unit weighted by its worms.

    This is the Cochran-Mantel-Haenszel comparison with its scatter taken from the units, since the worms of
    a well are alike. Units may agree by luck, or all stand at 0 or 100 %, so that scatter has a floor.
    """
    block = np.unique(blocks, return_inverse=True)[1]

    def within_blocks(numbers: np.ndarray) -> np.ndarray:
        return numbers - (np.bincount(block, worms * numbers) / np.bincount(block, worms))[block]

    x, y = within_blocks(treated.astype(float)), within_blocks(percents)
    estimate, df = (worms * x) @ y / (worms @ x**2), len(y) - int(block.max()) - 2
    share = np.average(percents, weights=worms)
    if df < 1 or not 0 < share < 100:
        return Contrast(estimate)
    variance = max(worms @ (y - estimate * x) ** 2 / df, _LEAST_DISPERSION * share * (100 - share))
    return Contrast(estimate, np.sqrt(variance / (worms @ x**2)), df)


def anova(samples: Sequence[np.ndarray], blocks: Sequence[np.ndarray] | None = None) -> Anova:
    """Least squares for value = group + block. Blocks may be incomplete; without any, it is one-way."""
    values = np.concatenate(samples)
    group = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    block = (
        np.zeros_like(group) if blocks is None else np.unique(np.concatenate(blocks), return_inverse=True)[1]
    )
    counts = np.zeros((len(samples), block.max() + 1))
    np.add.at(counts, (group, block), 1)

    def within_blocks(numbers: np.ndarray) -> np.ndarray:
        return numbers - (np.bincount(block, numbers) / counts.sum(axis=0))[block]

    information = np.diag(counts.sum(axis=1)) - (counts / counts.sum(axis=0)) @ counts.T
    covariance = np.linalg.inv(information[1:, 1:])
    totals = np.bincount(group, within_blocks(values))[1:]
    effects = covariance @ totals
    residuals = within_blocks(values - np.append(0, effects)[group])
    df = len(effects), len(values) - counts.shape[1] - len(effects)
    variance = _unless_constant(residuals @ residuals / df[1], values)
    errors = np.sqrt(variance * np.diag(covariance))
    contrasts = [Contrast(effect, error, df[1]) for effect, error in zip(effects, errors, strict=True)]
    return Anova(contrasts, variance, float(effects @ totals / df[0] / variance), df)


def fieller(means: tuple[float, float], variances: np.ndarray, t: float) -> np.ndarray:
    """The ratio of two independent means with its interval, which has no ends if the second may be zero."""
    (top, bottom), (top_variance, bottom_variance) = means, variances
    room = bottom**2 - t**2 * bottom_variance
    if not room > 0:
        return np.array([top / bottom, np.nan, np.nan])
    reach = t * np.sqrt(top**2 * bottom_variance + room * top_variance)
    return np.array([top / bottom, (top * bottom - reach) / room, (top * bottom + reach) / room])


def holm(p: np.ndarray) -> np.ndarray:
    """NaN marks a test that was not made."""
    order = np.argsort(p)[: np.count_nonzero(np.isfinite(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def bonferroni(p: np.ndarray) -> np.ndarray:
    return np.minimum(p * np.count_nonzero(np.isfinite(p)), 1)


def _unless_constant(variance: float, values: np.ndarray) -> float:
    return variance if np.sqrt(variance) > _ROUNDING * np.abs(values).max() else np.nan
