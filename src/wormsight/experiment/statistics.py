"""Which test compares each group with the control of its own blocks, on one measure."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wormsight.experiment.choices import Scale, StatisticalTest, Unit
from wormsight.experiment.contrasts import (
    Anova,
    Contrast,
    anova,
    fieller,
    one_sample,
    quasi_binomial,
    satterthwaite,
    welch,
)
from wormsight.experiment.samples import Sample, levelled, on_one_level

FEWEST_UNITS = 3
APART = "No comparison: the two groups share no plate or replicate."
_NEAR_ZERO = 0.05  # of the control; below it, logarithms of noise would swamp the pooled variance
_UNKNOWN = np.full(3, np.nan)
Samples = Sequence[Sample]  # the control first


class Effect(NamedTuple):
    """`difference` and `ratio` hold an estimate and the ends of its 95 % interval."""

    difference: np.ndarray = _UNKNOWN
    ratio: np.ndarray = _UNKNOWN
    p: float = np.nan
    test: str = ""
    model: Anova | None = None


def has_ratios(control: Sample) -> bool:
    """Whether it keeps its sign from block to block. Dark worms have a negative corrected intensity."""
    return bool(control.n and (control.block_means()[control.blocks] * control.values.mean() > 0).all())


def effects_of(
    samples: Samples,
    unit: Unit,
    method: StatisticalTest = StatisticalTest.T_TEST,
    ratios: bool = True,
    scale: Scale = Scale.AMOUNT,
) -> list[Effect]:
    """For each sample after the first. If the unit is the replicate, a block is one. `ratios` allows them."""
    control = samples[0]
    ratios = ratios and has_ratios(control)
    if not control.n:
        return [Effect()] * (len(samples) - 1)
    if scale == Scale.SHARE:
        return [_share(sample, control, unit) for sample in samples[1:]]
    if unit != Unit.REPLICATE:
        return _of_wells(samples, ratios, method)
    if scale == Scale.COUNT:
        return _of_counts(samples, method)
    return _of_replicates(samples, np.sign(control.values.mean()) if ratios else 0, method)


def why_no_p(sample: Sample, control: Sample, unit: Unit) -> str:
    if not sample.n or not control.n:
        return f"No comparison: {'the control' if sample.n else 'this group'} has no measured worms."
    if unit != Unit.REPLICATE:
        sample, control = sample.within(control), control.within(sample)
    if not sample.n:
        return APART
    if min(sample.n, control.n) >= FEWEST_UNITS:
        return f"No p-value: the {unit}s do not vary."
    return f"No p-value: too few {unit}s, since a test needs {FEWEST_UNITS} in each group."


def _fit(
    samples: Samples, chosen: list[int], scale: Callable = np.asarray
) -> dict[int, tuple[Contrast, Anova]]:
    """The contrast of each chosen group, and the one model of them all that it comes from."""
    if not chosen:
        return {}
    members = [samples[index] for index in (0, *chosen)]
    model = anova([scale(member.values) for member in members], [member.blocks for member in members])
    return {index: (contrast, model) for index, contrast in zip(chosen, model.contrasts, strict=True)}


def _share(sample: Sample, control: Sample, unit: Unit) -> Effect:
    if unit == Unit.REPLICATE and sample.within(control).n < FEWEST_UNITS <= min(sample.n, control.n):
        sample, control = (s._replace(blocks=0 * s.blocks) for s in (sample, control))
    sample, control = sample.within(control), control.within(sample)
    if not sample.n:
        return Effect()
    values, blocks, worms = map(np.concatenate, zip(sample, control, strict=True))
    contrast = quasi_binomial(values, worms, np.arange(len(values)) < sample.n, blocks)
    contrast = contrast if min(sample.n, control.n) >= FEWEST_UNITS else Contrast(contrast.estimate)
    level = control.block_means()[sample.blocks].mean()
    ratio = np.array([sample.values.mean() / level if level else np.nan, np.nan, np.nan])
    test = "quasi-binomial t-test" + " within blocks" * bool(np.ptp(blocks))
    return Effect(contrast.with_interval.clip(-100, 100), ratio, contrast.p, test)


def _of_wells(samples: Samples, ratios: bool, method: StatisticalTest) -> list[Effect]:
    """Wells, images or worms. In one block this is Welch's test; with one unit in each, a paired one."""
    pairs = [(sample.within(samples[0]), samples[0].within(sample)) for sample in samples]
    enough = {
        n for n, (sample, control) in enumerate(pairs) if n and min(sample.n, control.n) >= FEWEST_UNITS
    }
    level_samples = on_one_level(samples, ratios) if method == StatisticalTest.ANOVA else []
    pooled = _fit(level_samples, sorted(enough)) if level_samples else {}
    means, counts = samples[0].block_means(), np.bincount(samples[0].blocks)
    is_blocked = np.count_nonzero(counts) > 1

    def effect(index: int) -> Effect:
        sample, control = pairs[index]
        if not sample.n:
            return Effect()
        level = samples[0].values.mean() if index in pooled else means[sample.blocks].mean()
        values, usual = (levelled(s.values, means[s.blocks], level, ratios) for s in (sample, control))
        contrast, variances, model = Contrast(values.mean() - level), np.full(2, np.nan), None
        if index in pooled:
            contrast, model = pooled[index]
            variances = np.array([own := model.variance / sample.n, contrast.error**2 - own])
        elif index in enough:
            # Between blocks, the controls' error shows in the sample's scatter. This is the part within them.
            mates = np.bincount(sample.blocks)[sample.blocks] - 1
            weight = (mates / counts[sample.blocks]).sum() / (sample.n * (sample.n - 1))
            # Where each block has a lone control, the sample's own scatter stands in for theirs.
            inner = (
                control._replace(values=usual)
                if counts[control.blocks].max() > 1
                else sample._replace(values=values)
            )
            df = inner.n - len(np.unique(inner.blocks)) or 1
            scatter = ((inner.values - inner.block_means()[inner.blocks]) ** 2).sum() / df
            variances = np.array([values.var(ddof=1) / sample.n, weight * scatter])
            contrast = satterthwaite(contrast.estimate, variances, np.array([sample.n - 1, df]), usual)
        ratio = (
            fieller((level + contrast.estimate, level), variances, contrast.t_critical)
            if ratios
            else _UNKNOWN
        )
        test = ("ANOVA" if is_blocked else "one-way ANOVA") if model else "Welch's t-test"
        return Effect(
            contrast.with_interval, ratio, contrast.p, test + " within blocks" * int(is_blocked), model
        )

    return [effect(index) for index in range(1, len(samples))]


def _blocked_name(method: StatisticalTest) -> str:
    return (
        "two-way ANOVA (group + replicate)"
        if method == StatisticalTest.ANOVA
        else "t-test blocked by replicate"
    )


def _of_counts(samples: Samples, method: StatisticalTest) -> list[Effect]:
    """Adding 1 keeps zeros. The ratio is that of the typical counts, so that no effect reads 100 %."""
    logged = [sample._replace(values=np.log1p(sample.values)) for sample in samples]
    effects = []
    for sample, effect in zip(logged[1:], _of_replicates(logged, 0, method), strict=True):
        shared = logged[0].within(sample)
        level = (shared if shared.n else logged[0]).values.mean()
        typical, usual = np.expm1(level + effect.difference).clip(0).round(9), np.expm1(level).round(9)
        test = f"{effect.test}, on log(mean count + 1)"
        effects.append(
            effect._replace(difference=typical - usual, ratio=typical / (usual or np.nan), test=test)
        )
    return effects


def _of_replicates(samples: Samples, sign: float, method: StatisticalTest) -> list[Effect]:
    """`sign` is that of all the control's values, or 0 if ratios to them mean nothing."""
    control, name = samples[0], _blocked_name(method)
    shared = [sample.within(control) for sample in samples]
    paired = [index for index in range(1, len(samples)) if shared[index].n >= FEWEST_UNITS]
    floor = _NEAR_ZERO * (control.values * sign).min()
    linear = _fit(samples, paired)
    logged = _fit(
        samples, [n for n in paired if (samples[n].values * sign > floor).all()], lambda x: np.log(x * sign)
    )
    usual = control.block_means()

    def effect(index: int) -> Effect:
        sample = samples[index]
        if not sample.n:
            return Effect()
        if index in logged:
            contrast, model = logged[index]
            ratio = np.exp(contrast.with_interval)
            return Effect(linear[index][0].with_interval, ratio, contrast.p, f"{name}, log scale", model)
        pairs = shared[index].values, usual[shared[index].blocks]
        if index not in linear:
            testable = min(sample.n, control.n) >= FEWEST_UNITS
            values = (sample.values, control.values) if testable or not shared[index].n else pairs
            return _unpaired(values[0], values[1], sign, testable)
        contrast, model = linear[index]
        if not sign:
            return Effect(contrast.with_interval, _UNKNOWN, contrast.p, name, model)
        # A group near zero has no usable logarithm, but its ratios still cancel each replicate's gain.
        change = one_sample(pairs[0] / pairs[1] - 1)
        return Effect(
            contrast.with_interval, change.with_interval + 1, change.p, "t-test of ratios by replicate"
        )

    return [effect(index) for index in range(1, len(samples))]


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
