"""All of a report's tables in one Excel workbook."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from wormsight.experiment.checks import group_counts
from wormsight.experiment.choices import Unit
from wormsight.experiment.comparisons import group_columns, samples_of
from wormsight.experiment.design import DESIGN
from wormsight.experiment.measures import label_of
from wormsight.experiment.study import Study
from wormsight.experiment.tables_out import write_csv, write_workbook

_LONG_TABLES = {"Worms", "Profiles"}
_MOST_ROWS = 20_000  # more make a workbook slow to write and to open
_MOST_PRISM_ROWS = 1_000_000


def write_tables(
    path: Path, worms_path: Path, study: Study, measures: list[str], sheets: dict[str, pd.DataFrame]
) -> None:
    """`sheets` lead the workbook. The worms with their conditions also go into a CSV file of their own."""
    worms = study.worms[["image", "worm", *DESIGN[1:], "included", "exclusion", *measures]]
    write_csv(worms_path, worms, digits=None)
    means = study.unit_means(measures)
    first, *others = sheets
    book: dict[str, Any] = {first: sheets[first], "Prism": _prism_rows(study, means)}
    if study.unit != Unit.WORM:
        book[f"By {study.unit}"] = with_conditions(study, means.reset_index())
    book |= {name: sheets[name] for name in others}
    book["Exclusions"] = pd.concat([group_columns(study), group_counts(study)], axis=1)
    book["Worms"] = worms
    for name in book.keys() & _LONG_TABLES:
        if len(book[name]) > _MOST_ROWS:
            book[name] = [[f"These {len(book[name]):,} rows are in a CSV file beside this workbook."]]
    write_workbook(path, book)


def with_conditions(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """`condition` and `dose` in place of `group`."""
    named = group_columns(study).loc[table["group"]].reset_index(drop=True)
    return pd.concat([named, table.drop(columns="group").reset_index(drop=True)], axis=1)


def _prism_rows(study: Study, means: pd.DataFrame) -> Iterator[list[Any]]:
    """For each measure a Column table: a column for each group, and a row for each unit.

    A replicate keeps its row across the groups, as Prism's paired tests need.
    """
    written = 0
    for measure in means:
        samples = samples_of(study, means[measure])
        if study.unit != Unit.REPLICATE:
            samples = [sample.set_axis(range(1, len(sample) + 1)) for sample in samples]
        table = pd.concat(samples, axis=1)
        if (written := written + len(table) + 3) > _MOST_PRISM_ROWS:
            yield ["The other measures do not fit on a sheet; choose them with --measure."]
            return
        yield [label_of(study, measure), measure]
        yield [str(study.unit), *(group.label for group in study.groups)]
        yield from map(list, table.itertuples())
        yield []
