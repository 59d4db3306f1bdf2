"""Whether one factor's effect depends on another: the rows of interactions.csv."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from wormsight.experiment.checks.collect import guards_of, withheld
from wormsight.experiment.choices import Scale, Unit
from wormsight.experiment.comparisons import samples_of
from wormsight.experiment.groups import group_key
from wormsight.experiment.measures import at_background
from wormsight.experiment.samples import Sample
from wormsight.experiment.statistics import FEWEST_UNITS
from wormsight.experiment.study import Study

COLUMNS = ["measure", "term", "p", "f", "df_term", "df_error", "scale", "note"]
_MOST_GROUPS = 800


def factor_levels(study: Study) -> pd.DataFrame:
    """Each group's level of each factor, as numbers. The dose is a factor too."""
    has_levels = len(study.factors) > 1 and all(group.levels for group in study.groups)
    rows = [
        [*(group.levels if has_levels else [group.condition]), str(group_key("", group.dose))]
        for group in study.groups
    ]
    names = study.factors if has_levels or len(study.factors) == 1 else ["condition"]
    return pd.DataFrame(rows, columns=[*names, "dose"]).apply(lambda column: pd.factorize(column)[0])


def interactions_of(study: Study, measures: Sequence[str]) -> pd.DataFrame:
    """For each two factors that are crossed. It has no rows if none are."""
    levels = factor_levels(study)
    terms = [term for term in combinations(levels, 2) if _are_crossed(levels, *term)]
    rows, guards = [], guards_of(study, measures) if terms else []
    for measure in measures if terms else ():
        samples, causes = samples_of(study, measure), withheld(guards, measure)
        groups = [
            group for group, sample in enumerate(samples) if sample.n >= FEWEST_UNITS and group not in causes
        ]
        for term in terms:
            row = {"measure": measure, "term": ":".join(term), "scale": "", "note": ""}
            if len(groups) > _MOST_GROUPS:
                row["note"] = f"No p-value: there are more than {_MOST_GROUPS} groups."
            elif _are_crossed(levels.loc[groups], *term):
                row |= _tested(study, measure, {group: samples[group] for group in groups}, levels, term)
            else:
                few = f"too few {study.unit}s, since a test needs {FEWEST_UNITS} in each group"
                row["note"] = f"No p-value: {next(iter(causes.values()), few)}."
            rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS)


def _are_crossed(levels: pd.DataFrame, first: str, second: str) -> bool:
    """Whether two levels of the one each occur with the same two of the other."""
    if levels[first].nunique() < 2 or levels[second].nunique() < 2:
        return False
    present = (pd.crosstab(levels[first], levels[second]) > 0).to_numpy(float)
    present = present if len(present) < len(present.T) else present.T
    return bool((np.triu(present @ present.T, 1) > 1).any())


def _tested(
    study: Study, measure: str, samples: dict[int, Sample], levels: pd.DataFrame, term: tuple[str, str]
) -> dict:
    """The type II F-test of ANOVA, with the blocks in the model."""
    group = np.repeat(list(samples), [sample.n for sample in samples.values()])
    values, blocks, worms = map(np.concatenate, zip(*samples.values(), strict=True))
    if study.scale_of(measure) == Scale.SHARE:
        scale, values = "logit", special.logit((values / 100 * worms + 0.5) / (worms + 1))
    elif (values * values[0] > 0).all() and not any(
        at_background(study, measure, n) for n in list(samples)[:12]
    ):
        scale, values = "log", np.log(np.abs(values))
    else:
        scale = "linear"
    if study.followed and study.unit != Unit.WORM:
        values, blocks, group = _followed(study, measure, levels, term, values, blocks, group)
    cells = {name: levels[name].to_numpy()[group] for name in levels}
    pairs = {(a, b): cells[a] * len(levels) + cells[b] for a, b in combinations(levels, 2)}
    varied = {name for name in levels if np.ptp(cells[name])}
    others = [
        blocks,
        *cells.values(),
        *(c for pair, c in pairs.items() if pair != term and set(pair) <= varied),
    ]
    without, with_it, full = (
        _residual(values, model) for model in (others, [*others, pairs[term]], [blocks, group])
    )
    df = without[1] - with_it[1], full[1]
    if min(df) < 1 or not full[0] > 1e-14 * (values @ values):
        why = (
            "the factors are not crossed within the blocks"
            if min(df) < 1
            else f"the {study.unit}s do not vary"
        )
        return {"note": f"No p-value: {why}."}
    f = max(without[0] - with_it[0], 0) / df[0] / (full[0] / df[1])
    return {"p": special.fdtrc(*df, f), "f": f, "df_term": df[0], "df_error": df[1], "scale": scale}


def _followed(
    study: Study,
    measure: str,
    levels: pd.DataFrame,
    term: tuple[str, str],
    values: np.ndarray,
    blocks: np.ndarray,
    group: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For units seen at several times: each is a block of a term with time in it, and else one value."""
    times = [name for name in levels if any(levels[name][list(own)].nunique() > 1 for own in study.followed)]
    by_unit = samples_of(study, measure, by_unit=True)
    rows = levels.loc[group].reset_index(drop=True)
    units = pd.Series(np.concatenate([by_unit[n].blocks for n in dict.fromkeys(group)]))
    subject = rows.groupby([units, *(rows[name] for name in levels if name not in times)]).ngroup()
    if set(term) & set(times):
        return values, subject.to_numpy(), group
    table = pd.DataFrame({"value": values, "block": blocks, "group": group})
    # Less each time's level, so that a unit that lacks a time is not set apart by it.
    table["value"] -= table["value"].groupby([rows[name] for name in times]).transform("mean")
    cell = rows.groupby([name for name in levels if name not in times]).ngroup()
    table["group"] = table["group"].groupby(cell).transform("min")
    table = table.groupby(subject).agg({"value": "mean", "block": "first", "group": "first"})
    return table["value"].to_numpy(), table["block"].to_numpy(), table["group"].to_numpy()


def _residual(values: np.ndarray, factors: list[np.ndarray]) -> tuple[float, int]:
    """The sum of squares and its degrees of freedom. The factor with most levels is absorbed, for speed."""
    *others, widest = sorted(factors, key=lambda factor: len(np.unique(factor)))
    columns = np.column_stack([values, *(factor[:, None] == np.unique(factor) for factor in others)])
    columns -= pd.DataFrame(columns).groupby(widest).transform("mean").to_numpy()
    y, design = columns[:, 0], columns[:, 1:][:, np.abs(columns[:, 1:]).max(axis=0) > 1e-9]
    fit, _, rank, _ = np.linalg.lstsq(design, y, 1e-9)
    return float(((y - design @ fit) ** 2).sum()), len(values) - len(np.unique(widest)) - int(rank)
