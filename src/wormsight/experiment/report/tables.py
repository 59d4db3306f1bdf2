"""The report's tables, as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wormsight.experiment.checks.worms import group_counts
from wormsight.experiment.choices import Scale
from wormsight.experiment.figures.dots import MOST_NAMED_GROUPS
from wormsight.experiment.findings import Findings, rows_on
from wormsight.experiment.measures import fluorescent_channels, shown_measures
from wormsight.experiment.report.page import ReportTable
from wormsight.experiment.screens import Screen, plate_name
from wormsight.experiment.study import Study
from wormsight.wording import listed, number, p_value

SIGNIFICANT = 0.05
_STRONGEST = 20


def group_names(study: Study, rows: pd.DataFrame) -> list[str]:
    """Of a table that is indexed by group. Among many, each has the number of its place in the plots."""
    places = {group: position for position, group in enumerate(study.shown_order)}
    names = [f"{places[n]}: " * (len(places) > MOST_NAMED_GROUPS) + study.groups[n].shown for n in rows.index]
    if "versus" not in rows:
        return names
    shown = {group.label: group.shown for group in study.groups}
    return [f"{name} vs {shown[versus]}" for name, versus in zip(names, rows["versus"], strict=True)]


def overview_measures(found: Findings) -> list[str]:
    """The leading ones, and then the others, less those of bright-field."""
    study, channels = found.study, (None, *fluorescent_channels(found.study))
    others = [
        name for name in shown_measures(study, found.measures) if study.measures[name].channel in channels
    ]
    return list(dict.fromkeys([*found.leading, *others]))


def overview_table(found: Findings, measures: Sequence[str], most: int) -> ReportTable:
    """A row for each measure and a column for each comparison; for `most` or more, the strongest."""
    study = found.study
    results = found.comparisons if found.pairs else found.comparisons.drop(0)
    names = group_names(study, rows_on(results, measures[0]))
    if len(names) >= most:
        return _strongest_table(study, results[results["measure"].isin(measures)])
    rows, marked = [], set()
    for y, measure in enumerate(measures):
        rows.append([study.measures[measure].title, number(rows_on(found.by_group, measure)["mean"][0])])
        for result in rows_on(results, measure).itertuples():
            rows[-1].append(
                _effect(study, result)
                + (f" ({_p(result.p_adjusted)})" if pd.notna(result.p_adjusted) else "")
            )
            if result.p_adjusted < SIGNIFICANT:
                marked.add((y, len(rows[-1]) - 1))
    return ReportTable(["Measure", f"{study.groups[0].shown} (mean)", *names], rows, frozenset(marked))


def _strongest_table(study: Study, results: pd.DataFrame) -> ReportTable:
    """The comparisons with the smallest p-values or, without any, the greatest effects."""
    results = results.assign(nearness=-(results["percent_of_control"] - 100).abs())
    results = results.sort_values(["p_adjusted", "nearness"]).head(_STRONGEST)
    rows = [
        [name, study.measures[row.measure].title, f"{row.n:,}", _effect(study, row), p_value(row.p_adjusted)]
        for name, row in zip(group_names(study, results), results.itertuples(), strict=True)
    ]
    return ReportTable(["Group", "Measure", f"n ({study.unit}s)", "Effect", "Adjusted p"], rows)


def results_table(study: Study, results: pd.DataFrame) -> ReportTable:
    """One measure's rows of the comparisons."""
    is_share = study.scale_of(results["measure"].iloc[0]) == Scale.SHARE
    percent = results["percent_of_control"].notna().any() and not is_share
    effect = ("percent_of_control", "percent") if percent else ("difference", "difference")
    rows = []
    for name, result in zip(group_names(study, results), results.to_dict("records"), strict=True):
        low, high = number(result[f"{effect[1]}_low"]), number(result[f"{effect[1]}_high"])
        rows.append([
            name, f"{result['n']:,}", f"{result['worms']:,}",
            " ± ".join(filter(None, [number(result["mean"]), number(result["sd"])])),
            number(result[effect[0]]), low and f"{low} to {high}", p_value(result["p_adjusted"]),
        ])  # fmt: skip
    headings = [
        "Group",
        f"n ({study.unit}s)",
        "Worms",
        "Mean ± SD",
        f"% of {'the second' if 'versus' in results else 'control'}" if percent else "Difference",
    ]
    return ReportTable(
        [*headings, "95 % CI", "Adjusted p"], rows, significant_rows(results, len(headings) + 1)
    )


def significant_rows(results: pd.DataFrame, column: int) -> frozenset[tuple[int, int]]:
    return frozenset((row, column) for row in np.flatnonzero(results["p_adjusted"] < SIGNIFICANT).tolist())


def result_notes(study: Study, results: pd.DataFrame) -> list[str]:
    """The test that was used, and why a number is missing, with the groups to which each applies."""
    notes = []
    for column, form in (("test", "Test: {}."), ("note", "{}")):
        for text, rows in results[results[column] != ""].groupby(column, sort=False):
            whom = listed(group_names(study, rows))
            notes.append(
                form.format(text)
                + ("" if len(rows) >= len(results) - ("versus" not in results) else f" ({whom})")
            )
    if "anova_f" in results:
        models = (
            results[["anova_df_groups", "anova_df_error", "anova_f", "anova_p"]].dropna().drop_duplicates()
        )
        notes += [f"ANOVA: F({a:.0f}, {b:.0f}) = {number(f)}, {_p(p)}." for a, b, f, p in models.to_numpy()]
    return notes


def counts_table(study: Study) -> ReportTable:
    counts = group_counts(study).loc[list(study.shown_order)]
    rows = [
        [name, f"{row.images:,}", f"{row.worms:,}", number(row.worms_per_image), f"{row.included:,}",
         *([f"{row.filtered:,}"] if study.where else []),
         f"{row.excluded:,} ({row.excluded / max(row.worms, 1):.0%})", f"{row.unsure_heads:,}", row.reasons]
        for name, row in zip(group_names(study, counts), counts.itertuples(), strict=True)
    ]  # fmt: skip
    headings = [
        "Group",
        "Images",
        "Worms",
        "Per image",
        "Included",
        *([f"Not {study.where.name}"] if study.where else []),
    ]
    return ReportTable([*headings, "Excluded", "Head unsure", "Excluded as"], rows)


def interactions_table(study: Study, interactions: pd.DataFrame) -> ReportTable:
    rows = [
        [study.measures[row.measure].title, row.term.replace(":", " \u00d7 "), row.scale,
         row.note or f"F({row.df_term:.0f}, {row.df_error:.0f}) = {number(row.f)}", p_value(row.p)]
        for row in interactions.itertuples()
    ]  # fmt: skip
    marked = frozenset((row, 4) for row in np.flatnonzero(interactions["p"] < SIGNIFICANT).tolist())
    return ReportTable(["Measure", "Interaction", "Scale", "Test", "p"], rows, marked)


def curves_table(study: Study, fits: pd.DataFrame) -> ReportTable:
    rows = [
        [row.condition, study.measures[row.measure].title,
         row.note or f"{number(row.ec50)} {row.dose_unit}".strip(),
         "" if row.note else f"{number(row.ec50_low)} to {number(row.ec50_high)}", number(row.slope)]
        for row in fits.itertuples()
    ]  # fmt: skip
    return ReportTable(["Condition", "Measure", "EC50", "95 % CI", "Hill slope"], rows)


def plates_table(study: Study, screen: Screen, measure: str) -> ReportTable:
    def summary(wells: int, mean: float, sd: float) -> str:
        return f"{number(mean)} ± {number(sd)} ({wells})" if wells > 1 else number(mean)

    rows = [
        [plate_name(row), number(row.z_prime, 2),
         summary(row.control_wells, row.control_mean, row.control_sd),
         summary(row.positive_wells, row.positive_mean, row.positive_sd)]
        for row in rows_on(screen.plates, measure).itertuples()
    ]  # fmt: skip
    controls = (f"{study.groups[group].shown} (wells)" for group in (0, screen.positive))
    return ReportTable(["Plate", "Z\u2032", *controls], rows)


def hits_table(study: Study, screen: Screen, measure: str, most: int | None = None) -> ReportTable:
    rows = [
        [f"{hit.rank}. {study.groups[hit.group].shown}", number(hit.robust_z),
         number(hit.percent_of_positive), f"{hit.worms:,}", listed(hit.wells.split("; "), 3, quoted=False)]
        for hit in rows_on(screen.hits, measure)[:most].itertuples()
    ]  # fmt: skip
    return ReportTable(["Hit", "Robust z", "% of the positive control's effect", "Worms", "Wells"], rows)


def _p(p: float) -> str:
    return p_value(p, named=True).replace(" ", "\u00a0")


def _effect(study: Study, result: Any) -> str:
    if pd.isna(result.difference):
        return "not compared"
    if study.scale_of(result.measure) == Scale.SHARE:
        return f"{number(result.mean)} % of worms"
    if pd.notna(result.percent_of_control):
        return f"{number(result.percent_of_control)} %"
    return f"{'+' if result.difference > 0 else ''}{number(result.difference)}"
