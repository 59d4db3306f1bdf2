"""The table of comparisons: each group against the control, on each measure."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.choices import Method, Unit
from wormsight.experiment.dim_worms import NO_COMPARISON, biased_groups
from wormsight.experiment.measures import channel_of, control_at_background, imaged_otherwise
from wormsight.experiment.statistics import compare
from wormsight.experiment.study import RATE, Study

_NO_PERCENTAGE = "The control cannot be told from {}, so a difference is given and no percentage."


def compare_groups(study: Study, measures: Sequence[str], method: Method = Method.T_TEST) -> pd.DataFrame:
    """The rows of comparisons.csv, indexed by group. The control has a row too, without a test."""
    if not (study.included["group"] == 0).any():
        excluded = study.worms["exclusion"][study.worms["group"] == 0]
        cause = (
            f"all {len(excluded)} are excluded, most as {excluded.mode()[0]!r}"
            if len(excluded)
            else "none were found in its images"
        )
        raise WormsightError(f"The control {study.groups[0].label!r} has no worms to compare with: {cause}.")
    means = study.unit_means(measures)
    worms = study.included.groupby("group")[list(measures)].count()
    tables = []
    for measure in measures:
        samples = samples_of(study, means[measure])
        ratios = not control_at_background(study, measure)
        table = compare(samples, study.unit, method, ratios, withheld=_not_comparable(study, measure))
        if len(samples[0]) and pd.isna(table["percent_of_control"][0]):
            why = _NO_PERCENTAGE.format("background" if measure.endswith("_corrected") else "zero")
            compared = (table.index > 0) & table["difference"].notna()
            table.loc[compared, "note"] = (table["note"][compared] + " " + why).str.strip()
        table.insert(1, "worms", worms[measure].reindex(table.index, fill_value=0))
        tables.append(
            pd.concat([group_columns(study).assign(measure=measure, unit=str(study.unit)), table], axis=1)
        )
    return pd.concat(tables)


def _not_comparable(study: Study, measure: str) -> dict[int, str]:
    """For an intensity, the groups that cannot be compared with the control, and why."""
    if (channel := channel_of(study, measure)) is None:
        return {}
    settings = {"pixel_size_um": "pixel size"}
    settings |= {} if measure.endswith(RATE) else {f"{channel}_exposure_ms": "exposure"}
    return dict.fromkeys(biased_groups(study, channel), NO_COMPARISON) | {
        group: f"No comparison: the {name} is not the control's."
        for column, name in settings.items()
        for group in imaged_otherwise(study, column)
    }


def samples_of(study: Study, means: pd.Series) -> list[pd.Series]:
    """Each group's unit means, from a column of `Study.unit_means`."""
    means = means.dropna()
    group = means.index.get_level_values("group")
    values = means.droplevel("group") if study.unit == Unit.REPLICATE else means.reset_index(drop=True)
    edges = group.searchsorted(range(len(study.groups) + 1))
    return [values.iloc[start:end] for start, end in pairwise(edges)]


def group_columns(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        [(group.condition, str(group.dose)) for group in study.groups], columns=["condition", "dose"]
    )
