"""Which test compares each group with the control, on one measure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from wormsight.experiment.choices import Method, Unit
from wormsight.experiment.contrasts import (
    Anova,
    Contrast,
    anova,
    bonferroni,
    fieller,
    holm,
    one_sample,
    welch,
)

FEWEST_UNITS = 3
_NEAR_ZERO = 0.05  # of the control; below it, logarithms of noise would swamp the pooled variance
Samples = Sequence[pd.Series]  # each group's unit means, the control first; replicates are the index


@dataclass(frozen=True)
class Effect:
    """`difference` and `ratio` hold an estimate and the ends of its 95 % interval."""

    difference: np.ndarray = field(default_factory=lambda: np.full(3, np.nan))
    ratio: np.ndarray = field(default_factory=lambda: np.full(3, np.nan))
    p: float = np.nan
    test: str = ""
    model: Anova | None = None


def compare(
    samples: Samples,
    unit: Unit,
    method: Method = Method.T_TEST,
    ratios: bool = True,
    blocked: bool = True,
    withheld: Mapping[int, str] = {},
) -> pd.DataFrame:
    """One row for each group. Replicates are blocks, unless `blocked` is off. `ratios` allows percentages.

    A group in `withheld` is described, with that note, and takes part in no test.
    """
    comparable = [sample[:0] if group in withheld else sample for group, sample in enumerate(samples)]
    blocked = blocked and unit == Unit.REPLICATE
    control = samples[0]
    sign = np.sign(control.mean()) if len(control) else 0  # dark worms have a negative corrected intensity
    ratios = bool(ratios and sign and (not blocked or (control * sign > 0).all()))
    if blocked:
        effects = _blocked(comparable, sign if ratios else 0, method)
    else:
        effects = _independent(comparable, ratios, method)
    itself = Effect(np.array([0, np.nan, np.nan]), np.array([1 if ratios else np.nan, np.nan, np.nan]))
    effects = [itself if len(control) else Effect(), *effects]

    table = pd.DataFrame({"n": [len(sample) for sample in samples]})
    table[["mean", "sd"]] = [(sample.mean(), sample.std()) for sample in samples]
    table[["percent_of_control", "percent_low", "percent_high"]] = [100 * effect.ratio for effect in effects]
    table[["difference", "difference_low", "difference_high"]] = [effect.difference for effect in effects]
    table["p"] = p = np.array([effect.p for effect in effects])
    table["p_adjusted"] = bonferroni(p) if method == Method.ANOVA else holm(p)
    table["test"] = [effect.test if np.isfinite(effect.p) else "" for effect in effects]
    if method == Method.ANOVA:
        table[["anova_f", "anova_df_groups", "anova_df_error", "anova_p"]] = [
            (effect.model.f, *effect.model.df, effect.model.p) if effect.model else (np.nan,) * 4
            for effect in effects
        ]
    whys = [withheld.get(group) or _why_no_p(sample, control, unit) for group, sample in enumerate(samples)]
    table["note"] = np.where(np.isnan(p) & (table.index > 0), whys, "")
    return table


def _why_no_p(sample: pd.Series, control: pd.Series, unit: Unit) -> str:
    if not len(sample) or not len(control):
        return f"No comparison: {'the control' if len(sample) else 'this group'} has no measured worms."
    if min(len(sample), len(control)) >= FEWEST_UNITS:
        return f"No p-value: the {unit}s do not vary."
    return f"No p-value: too few {unit}s, since a test needs {FEWEST_UNITS} in each group."


def _fit(
    samples: Samples, chosen: list[int], blocked: bool, scale: Callable = np.asarray
) -> dict[int, tuple]:
    """The contrast of each chosen group, and the one model of them all that it comes from."""
    if not chosen:
        return {}
    members = [samples[index] for index in (0, *chosen)]
    blocks = [member.index.to_numpy(str) for member in members] if blocked else None
    model = anova([scale(member.to_numpy()) for member in members], blocks)
    return {index: (contrast, model) for index, contrast in zip(chosen, model.contrasts, strict=True)}


def _independent(samples: Samples, ratios: bool, method: Method) -> list[Effect]:
    control = samples[0].to_numpy()
    enough = [n for n in range(1, len(samples)) if min(len(samples[n]), len(control)) >= FEWEST_UNITS]
    pooled = _fit(samples, enough, blocked=False) if method == Method.ANOVA else {}

    def effect(index: int) -> Effect:
        sample = samples[index].to_numpy()
        if not len(sample) or not len(control):
            return Effect()
        means, variances, model = (sample.mean(), control.mean()), (np.nan, np.nan), None
        contrast = Contrast(means[0] - means[1])
        if index in pooled:
            contrast, model = pooled[index]
            variances = model.variance / len(sample), model.variance / len(control)
        elif index in enough:
            contrast = welch(sample, control)
            variances = sample.var(ddof=1) / len(sample), control.var(ddof=1) / len(control)
        ratio = fieller(means, variances, contrast.t_critical) if ratios else Effect().ratio
        test = "one-way ANOVA" if model else "Welch's t-test"
        return Effect(contrast.with_interval, ratio, contrast.p, test, model)

    return [effect(index) for index in range(1, len(samples))]


def _blocked(samples: Samples, sign: float, method: Method) -> list[Effect]:
    """`sign` is that of all the control's values, or 0 if ratios to them mean nothing."""
    control, others = samples[0], range(1, len(samples))
    shared = {index: samples[index].index.intersection(control.index) for index in others}
    paired = [index for index in others if len(shared[index]) >= FEWEST_UNITS]
    floor = _NEAR_ZERO * (control * sign).min()
    positive = {index for index in paired if (samples[index].to_numpy() * sign > floor).all()}
    linear = _fit(samples, paired, blocked=True)
    logged = _fit(samples, sorted(positive), True, lambda x: np.log(x * sign))
    name = "two-way ANOVA (group + replicate)" if method == Method.ANOVA else "t-test blocked by replicate"

    def effect(index: int) -> Effect:
        sample = samples[index]
        if not len(sample) or not len(control):
            return Effect()
        if index in logged:
            contrast, model = logged[index]
            ratio = np.exp(contrast.with_interval)
            return Effect(linear[index][0].with_interval, ratio, contrast.p, f"{name}, log scale", model)
        pairs = sample[shared[index]].to_numpy(), control[shared[index]].to_numpy()
        if index not in linear:
            testable = min(len(sample), len(control)) >= FEWEST_UNITS
            values = (sample.to_numpy(), control.to_numpy()) if testable or not len(pairs[0]) else pairs
            return _unpaired(*values, sign, testable)
        contrast, model = linear[index]
        if not sign:
            return Effect(contrast.with_interval, Effect().ratio, contrast.p, name, model)
        # A group near zero has no usable logarithm, but its ratios still cancel each replicate's gain.
        change = one_sample(pairs[0] / pairs[1] - 1)
        return Effect(
            contrast.with_interval, change.with_interval + 1, change.p, "t-test of ratios by replicate"
        )

    return [effect(index) for index in others]


def _unpaired(sample: np.ndarray, control: np.ndarray, sign: float, testable: bool) -> Effect:
    """For a group that shares too few replicates with the control to be blocked."""

    def contrast(first: np.ndarray, second: np.ndarray) -> Contrast:
        return welch(first, second) if testable else Contrast(first.mean() - second.mean())

    linear, name = contrast(sample, control), "Welch's t-test (replicates not shared with the control)"
    if (sample * sign > 0).all():
        logged = contrast(np.log(sample * sign), np.log(control * sign))
        return Effect(linear.with_interval, np.exp(logged.with_interval), logged.p, f"{name}, log scale")
    ratio = np.array([sample.mean() / control.mean() if sign else np.nan, np.nan, np.nan])
    return Effect(linear.with_interval, ratio, linear.p, name)
