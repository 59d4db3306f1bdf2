"""From a layout file to a layout."""

from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.experiment.layout.dose import Dose, decimal_mark_of
from wormsight.experiment.layout.grids import grid_cells
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.layout.lists import Cells, list_cells
from wormsight.experiment.layout.sheets import FAILED_FORMULAS, DateText, Sheet, readings_of
from wormsight.experiment.layout.wells import typed_well


def read_layout(path: Path) -> Layout:
    """A list or a plate grid, in CSV or Excel."""
    for sheets in readings_of(path):
        try:
            if found := _listed(sheets) or grid_cells(sheets):
                return _layout(*found, sheets[0].decimal_mark)
        except WormsightError as error:
            raise WormsightError(f"{path}: {error}.") from error
    raise WormsightError(
        f"{path}: found no layout. It needs a header with `image` or `well`, and `condition`; or a grid of "
        "8 x 12 or 16 x 24 conditions, best with numbers above and letters to the left. "
        "`analyze --template` writes one to fill in."
    )


def _listed(sheets: list[Sheet]) -> tuple[list[Cells], str] | None:
    lists = {sheet.name: found for sheet in sheets if (found := list_cells(sheet))}
    if len(lists) <= 1:
        return next(iter(lists.values()), None)
    units = {unit for _, unit in lists.values()}
    if len(units) > 1:
        raise WormsightError("the sheets' dose columns name different units. Write the unit after each dose")
    # Without a plate column, each sheet of wells is a plate.
    return [
        {"plate": "" if "image" in cells else name} | cells | {"where": f"sheet {name!r}, {cells['where']}"}
        for name, (rows, _) in lists.items()
        for cells in rows
    ], units.pop()


def _layout(rows: list[Cells], dose_unit: str, usual_mark: str | None) -> Layout:
    rows = [cells for cells in rows if cells["condition"]]
    if not rows:
        raise WormsightError("no condition is filled in")
    mark = decimal_mark_of({cells.get("dose", "") for cells in rows}, usual_mark)
    entries = []
    for cells in rows:
        try:
            entries.append(_entry(cells, mark))
        except WormsightError as error:
            raise WormsightError(f"{cells['where']}: {error}") from error
    return Layout(tuple(entries), dose_unit)


def _entry(cells: Cells, decimal_mark: str | None) -> Entry:
    for column in ("condition", "dose"):
        if isinstance(cells.get(column), DateText):
            raise WormsightError(
                f"Excel has turned the {column} into the date {cells[column]}. Format the cell as text"
            )
    for column in ("condition", "dose", "replicate", "plate"):
        if cells.get(column) in FAILED_FORMULAS:
            raise WormsightError(f"the {column} is the spreadsheet error {cells[column]}. Mend its formula")
    image, typed = cells.get("image", ""), cells["well"]
    well = typed_well(typed) if typed else ""
    if well is None and not image:
        raise WormsightError(f"{typed!r} is not a well from A01 to P24")
    if not (image or well):
        raise WormsightError(f"the condition {cells['condition']!r} has no image or well")
    return Entry(
        condition=cells["condition"],
        image=image,
        well=typed if well is None else well,
        plate=str(cells.get("plate", "")),
        replicate=str(cells.get("replicate", "")),
        dose=Dose.parse(cells.get("dose", ""), decimal_mark),
    )
