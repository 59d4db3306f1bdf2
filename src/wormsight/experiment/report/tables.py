"""The report's tables, as text."""

from typing import Any

import pandas as pd

from wormsight.experiment.checks import group_counts
from wormsight.experiment.figures.dots import MOST_NAMED_GROUPS
from wormsight.experiment.measures import label_of, measures_to_show
from wormsight.experiment.report.page import Table
from wormsight.experiment.study import Study
from wormsight.wording import listed, number, p_value

SIGNIFICANT = 0.05
_HITS = 20


def group_names(study: Study) -> list[str]:
    numbered = len(study.groups) > MOST_NAMED_GROUPS
    return [f"{n}: {group.label}" if numbered else group.label for n, group in enumerate(study.groups)]


def overview_table(study: Study, comparisons: pd.DataFrame) -> Table:
    """A row for each measure and a column for each group but the control."""
    rows, marked = [], set()
    for y, measure in enumerate(measures_to_show(study, list(comparisons["measure"].unique()))[1]):
        results = comparisons[comparisons["measure"] == measure]
        rows.append([label_of(study, measure), number(results["mean"][0])])
        for result in results[1:].itertuples():
            rows[-1].append(
                _effect(result) + (f" ({_p(result.p_adjusted)})" if pd.notna(result.p_adjusted) else "")
            )
            if result.p_adjusted < SIGNIFICANT:
                marked.add((y, len(rows[-1]) - 1))
    names = group_names(study)
    return Table(["Measure", f"{names[0]} (mean)", *names[1:]], rows, frozenset(marked))


def hits_table(study: Study, comparisons: pd.DataFrame) -> Table:
    """For a screen: the comparisons with the smallest p-values or, without any, the greatest effects."""
    shown = measures_to_show(study, list(comparisons["measure"].unique()))[1]
    results = comparisons[comparisons["measure"].isin(shown) & (comparisons.index > 0)]
    results = results.assign(nearness=-(results["percent_of_control"] - 100).abs())
    names = group_names(study)
    rows = [
        [names[hit.Index], label_of(study, hit.measure), f"{hit.n:,}", _effect(hit), p_value(hit.p_adjusted)]
        for hit in results.sort_values(["p_adjusted", "nearness"]).head(_HITS).itertuples()
    ]
    return Table(["Group", "Measure", f"n ({study.unit}s)", "Effect", "Adjusted p"], rows)


def results_table(study: Study, results: pd.DataFrame) -> Table:
    """One measure's rows of the comparisons."""
    percent = results["percent_of_control"].notna().any()
    effect = ("percent_of_control", "percent") if percent else ("difference", "difference")
    rows = []
    for name, result in zip(group_names(study), results.to_dict("records"), strict=True):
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
        "% of control" if percent else "Difference",
    ]
    return Table([*headings, "95 % CI", "Adjusted p"], rows, significant_rows(results, len(headings) + 1))


def significant_rows(results: pd.DataFrame, column: int) -> frozenset[tuple[int, int]]:
    return frozenset((row, column) for row in results.index[results["p_adjusted"] < SIGNIFICANT])


def result_notes(study: Study, results: pd.DataFrame) -> list[str]:
    """The test that was used, and why a number is missing, with the groups to which each applies."""
    notes = []
    for column, form in (("test", "Test: {}."), ("note", "{}")):
        for text, rows in results[results[column] != ""].groupby(column, sort=False):
            whom = listed(study.groups[group].label for group in rows.index)
            notes.append(form.format(text) + ("" if len(rows) >= len(results) - 1 else f" ({whom})"))
    if "anova_f" in results:
        models = (
            results[["anova_df_groups", "anova_df_error", "anova_f", "anova_p"]].dropna().drop_duplicates()
        )
        notes += [f"ANOVA: F({a:.0f}, {b:.0f}) = {number(f)}, {_p(p)}." for a, b, f, p in models.to_numpy()]
    return notes


def counts_table(study: Study) -> Table:
    rows = [
        [name, f"{row.images:,}", f"{row.worms:,}", number(row.worms_per_image), f"{row.included:,}",
         f"{row.excluded:,} ({row.excluded / max(row.worms, 1):.0%})", f"{row.unsure_heads:,}", row.reasons]
        for name, row in zip(group_names(study), group_counts(study).itertuples(), strict=True)
    ]  # fmt: skip
    headings = ["Group", "Images", "Worms", "Per image", "Included", "Excluded", "Head unsure", "Excluded as"]
    return Table(headings, rows)


def _p(p: float) -> str:
    return p_value(p, named=True).replace(" ", "\u00a0")


def _effect(result: Any) -> str:
    if pd.isna(result.difference):
        return "not compared"
    if pd.notna(result.percent_of_control):
        return f"{number(result.percent_of_control)} %"
    return f"{'+' if result.difference > 0 else ''}{number(result.difference)}"
