"""All of a report's tables in one Excel workbook."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from wormsight.experiment.checks.worms import group_counts
from wormsight.experiment.choices import Unit
from wormsight.experiment.comparisons import group_columns
from wormsight.experiment.design import DESIGN
from wormsight.experiment.study import Study
from wormsight.experiment.tables_out import as_workbook

_MOST_ROWS = 20_000  # more make a workbook slow to write and to open
_MOST_PRISM_CELLS, _MOST_COLUMNS = 700_000, 16_000


def worm_rows(study: Study, measures: list[str]) -> pd.DataFrame:
    return study.worms[["image", "worm", *DESIGN[1:], "included", "exclusion", *measures]]


def workbook(study: Study, measures: list[str], sheets: dict[str, pd.DataFrame]) -> bytes:
    """`sheets` lead it."""
    keys = ["group", *study.unit_keys]
    means = pd.concat({m: study.unit_means(m).set_index(keys)["mean"] for m in measures}, axis=1).sort_index()
    first, *others = sheets
    book: dict[str, Any] = {first: sheets[first], "Prism": _prism_rows(study, means)}
    if study.unit != Unit.WORM:
        book[f"By {study.unit}"] = with_conditions(study, means.reset_index()).rename(
            columns={"field": "image"}
        )
    book |= {name: sheets[name] for name in others}
    book["Exclusions"] = pd.concat([group_columns(study), group_counts(study)], axis=1)
    book["Worms"] = worm_rows(study, measures)
    for name in book.keys() & {*sheets, "Worms"}:
        if len(book[name]) > _MOST_ROWS:
            book[name] = [[f"These {len(book[name]):,} rows are in a CSV file beside this workbook."]]
    return as_workbook(book)


def with_conditions(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """`condition` and `dose` in place of `group`."""
    named, table = (
        group_columns(study).loc[table["group"]].reset_index(drop=True),
        table.reset_index(drop=True),
    )
    at = table.columns.get_loc("group")
    return pd.concat([table.iloc[:, :at], named, table.iloc[:, at + 1 :]], axis=1)


def _prism_rows(study: Study, means: pd.DataFrame) -> Iterator[list[Any]]:
    """For each measure a Column table: a column for each group, and a row for each unit.

    A replicate keeps its row across the groups, as Prism's paired tests need.
    """
    written = 0
    for measure in means:
        units = means[measure].dropna().reset_index()
        row = units["replicate"] if study.unit == Unit.REPLICATE else units.groupby("group").cumcount() + 1
        if (written := written + row.nunique() * len(study.groups)) > _MOST_PRISM_CELLS or len(
            study.groups
        ) > _MOST_COLUMNS:
            yield ["The other measures do not fit on a sheet; choose them with --measure."]
            return
        table = units.assign(row=row).pivot(index="row", columns="group", values=measure)
        table = table.reindex(row.unique(), columns=study.shown_order)
        yield [study.measures[measure].title, measure]
        yield [str(study.unit), *(study.groups[group].shown for group in study.shown_order)]
        yield from map(list, table.itertuples())
        yield []
