"""The table of comparisons: each group against the control, or chosen pairs, on each measure."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.checks.collect import guards_of, withheld
from wormsight.experiment.choices import Scale, StatisticalTest, Unit
from wormsight.experiment.contrasts import bonferroni, holm
from wormsight.experiment.groups import Pair
from wormsight.experiment.measures import at_background
from wormsight.experiment.samples import Sample, levelled
from wormsight.experiment.statistics import APART, FEWEST_UNITS, Effect, effects_of, has_ratios, why_no_p
from wormsight.experiment.study import Study

_NO_PERCENTAGE = "The control cannot be told from {}, so a difference is given and no percentage."
RESHUFFLED = "randomisation test of wells, with the threshold set anew"
_SIGNIFICANT = 0.05
_PERCENTS = ["percent_of_control", "percent_low", "percent_high"]
_DIFFERENCES = ["difference", "difference_low", "difference_high"]


def compare_groups(
    study: Study,
    measures: Sequence[str],
    method: StatisticalTest = StatisticalTest.T_TEST,
    pairs: Sequence[Pair] = (),
) -> pd.DataFrame:
    """The rows of comparisons.csv, indexed by group. Without `pairs`, the control has one, with no test."""
    if not (study.included["group"] == 0).any():
        excluded = study.worms["exclusion"][study.worms["group"] == 0]
        cause = (
            f"all {len(excluded)} are excluded, most as {excluded.mode()[0]!r}"
            if len(excluded)
            else "none were found in its images"
        )
        raise WormsightError(f"The control {study.groups[0].label!r} has no worms to compare with: {cause}.")
    guards, rows = guards_of(study, measures), pairs or [(group, 0) for group in study.shown_order]
    names = group_columns(study).loc[[group for group, _ in rows]]
    names = names.assign(versus=[study.groups[versus].label for _, versus in rows]) if pairs else names
    tables = []
    for measure in measures:
        described = describe(study, measure)
        compared = _compared(
            study, measure, rows, method, withheld(guards, measure), described["worms"]
        ).set_axis(names.index)
        tables.append(
            names.assign(measure=measure, unit=str(study.unit), **described.loc[names.index], **compared)
        )
    return pd.concat(tables)


def describe(study: Study, measure: str) -> pd.DataFrame:
    """Each group's units and worms, and the mean and SD of its units: what its plot shows."""
    units = study.unit_means(measure).groupby("group")
    table = pd.DataFrame(
        {
            "n": units.size(),
            "worms": units["worms"].sum(),
            "mean": units["mean"].mean(),
            "sd": units["mean"].std(),
        }
    )
    return (
        table.reindex(range(len(study.groups))).fillna({"n": 0, "worms": 0}).astype({"n": int, "worms": int})
    )


def _compared(
    study: Study,
    measure: str,
    pairs: Sequence[Pair],
    method: StatisticalTest,
    causes: Mapping[int, str],
    worms: pd.Series,
) -> pd.DataFrame:
    samples, scale = samples_of(study, measure), study.scale_of(measure)
    usable = [sample.where(slice(0)) if group in causes else sample for group, sample in enumerate(samples)]
    found: dict[Pair, Effect] = {}
    for versus in dict.fromkeys(versus for _, versus in pairs):
        others = [group for group in range(len(samples)) if group != versus]  # all lend their variance
        ratios = not at_background(study, measure, versus)
        members = [usable[group] for group in (versus, *others)]
        members = _by_plates(study, members) if not versus and scale != Scale.SHARE else members
        effects = effects_of(members, study.unit, method, ratios, scale)
        found |= {(group, versus): effect for group, effect in zip(others, effects, strict=True)}
        own = 1 if ratios and has_ratios(samples[versus]) else np.nan
        itself = Effect(np.array([0, np.nan, np.nan]), np.array([own, np.nan, np.nan]))
        found[versus, versus] = itself if samples[versus].n else Effect()

    if study.followed and study.unit in (Unit.WELL, Unit.IMAGE):
        by_unit = samples_of(study, measure, by_unit=True)
        for pair in set(pairs):
            if len(set(pair) - causes.keys()) == 2 and any(set(pair) <= own for own in study.followed):
                found[pair] = _paired(study, measure, by_unit, pair) or found[pair]

    if (retest := getattr(study.measures[measure], "retest", None)) and method == StatisticalTest.T_TEST:
        for pair in (pair for pair in set(pairs) if not pair[1] and found[pair].p < _SIGNIFICANT):
            found[pair] = _retested(found[pair], retest(study.included[study.included["group"].isin(pair)]))

    def note(group: int, versus: int) -> str:
        effect = found[group, versus]
        if group == versus or (cause := causes.get(group) or causes.get(versus)):
            return "" if group == versus else f"No comparison: {cause}."
        why = why_no_p(samples[group], samples[versus], study.unit) if np.isnan(effect.p) else ""
        if effect.test == RESHUFFLED and effect.p >= _SIGNIFICANT:
            why = "No interval: a few wells hold the bright pixels, and wells dealt at random differ as much."
        if not samples[group].n and worms[group]:
            why = APART
        if np.isnan(effect.ratio[0]) and not np.isnan(effect.difference[0]):
            why += " " + _NO_PERCENTAGE.format("background" if study.measures[measure].signal else "zero")
        return why.strip()

    effects = [found[pair] for pair in pairs]
    table = pd.DataFrame(
        [[*100 * effect.ratio, *effect.difference] for effect in effects], columns=_PERCENTS + _DIFFERENCES
    )
    table["p"] = p = np.array([effect.p for effect in effects])
    table["p_adjusted"] = bonferroni(p) if method == StatisticalTest.ANOVA else holm(p)
    table["test"] = [effect.test if np.isfinite(effect.p) else "" for effect in effects]
    if method == StatisticalTest.ANOVA:
        table[["anova_f", "anova_df_groups", "anova_df_error", "anova_p"]] = [
            (effect.model.f, *effect.model.df, effect.model.p) if effect.model else (np.nan,) * 4
            for effect in effects
        ]
    return table.assign(note=[note(*pair) for pair in pairs])


def _retested(effect: Effect, p: float) -> Effect:
    """The greater p-value stands. An interval that would contradict it is left out."""
    if p <= effect.p:
        return effect
    ends = np.array([1, np.nan, np.nan]) if p >= _SIGNIFICANT else 1
    return Effect(effect.difference * ends, effect.ratio * ends, p, RESHUFFLED)


def _paired(study: Study, measure: str, by_unit: Sequence[Sample], pair: Pair) -> Effect | None:
    """The same wells or fields at two times. Each is a block, as a replicate is."""
    sample, versus = (by_unit[own].within(by_unit[other]) for own, other in (pair, pair[::-1]))
    if sample.n < FEWEST_UNITS:
        return None
    ratios = not at_background(study, measure, pair[1])
    (effect,) = effects_of([versus, sample], Unit.REPLICATE, ratios=ratios, scale=study.scale_of(measure))
    return effect._replace(test=effect.test.replace("replicate", study.unit), model=None)


def samples_of(study: Study, measure: str, by_unit: bool = False) -> list[Sample]:
    """Each group's units. With `by_unit`, or where it is a replicate, a unit is its own block."""
    units = study.means_by(["group", *study.unit_keys, "block"], measure)
    if study.unit == Unit.REPLICATE:
        units = _replicates(study, measure, units)
    elif by_unit:
        units["block"] = units.groupby(study.unit_keys).ngroup()
    whole = Sample(
        units["mean"].to_numpy(float), units["block"].to_numpy(int), units["worms"].to_numpy(float).clip(1)
    )
    edges = units["group"].searchsorted(range(len(study.groups) + 1))
    return [whole.where(slice(start, end)) for start, end in pairwise(edges)]


def _replicates(study: Study, measure: str, plates: pd.DataFrame) -> pd.DataFrame:
    """From each group's mean on each plate. A replicate's plates are first levelled by their controls."""

    def pooled(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        sums = rows.assign(mean=rows["mean"] * rows["size"]).groupby(keys)[["mean", "size", "worms"]].sum()
        return sums.assign(mean=sums["mean"] / sums["size"])

    if _has_plates_within_replicates(study):
        controls, is_share = plates[plates["group"] == 0], study.scale_of(measure) == Scale.SHARE
        own = plates["block"].map(controls.set_index("block")["mean"])
        level = plates["replicate"].map(pooled(controls, ["replicate"])["mean"])
        ratios = not (is_share or at_background(study, measure) or (own * level <= 0).any())
        means = pd.Series(levelled(plates["mean"], own, level, ratios)).where(level.notna(), plates["mean"])
        plates = plates.assign(mean=means.clip(0, 100) if is_share else means).dropna(subset="mean")
        plates = pooled(plates, ["group", "replicate"]).reset_index()
    return plates.assign(block=_replicate_numbers(study, plates))


def _has_plates_within_replicates(study: Study) -> bool:
    return (
        study.unit == Unit.REPLICATE and study.images["block"].nunique() > study.images["replicate"].nunique()
    )


def _replicate_numbers(study: Study, rows: pd.DataFrame) -> np.ndarray:
    return pd.Index(study.images["replicate"].unique()).get_indexer(rows["replicate"])


def _by_plates(study: Study, samples: list[Sample]) -> list[Sample]:
    """Groups on the same plates share their controls' error, so each such set of a replicate is a block."""
    control = samples[0]
    if not _has_plates_within_replicates(study) or any(s.within(control).n < s.n for s in samples):
        return samples
    plates = (
        study.images.groupby(["group", _replicate_numbers(study, study.images)])["block"]
        .agg(frozenset)
        .to_dict()
    )
    numbers: dict[tuple[int, frozenset[int]], int] = {}
    others = [
        sample._replace(
            blocks=np.array(
                [numbers.setdefault((n, plates[group, n]), len(numbers)) for n in sample.blocks], int
            )
        )
        for group, sample in enumerate(samples[1:], start=1)
    ]
    usual = control.block_means()
    return [Sample.of([usual[replicate] for replicate, _ in numbers], range(len(numbers))), *others]


def group_columns(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        [(group.condition, str(group.dose)) for group in study.groups], columns=["condition", "dose"]
    )
