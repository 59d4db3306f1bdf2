"""From a layout file to a layout."""

import re
from collections.abc import Collection
from pathlib import Path

from wormsight.errors import Option, WormsightError
from wormsight.experiment.layout.columns import YES, LayoutTable, Roles, Row, roles_of
from wormsight.experiment.layout.dose import Dose, decimal_mark_of
from wormsight.experiment.layout.grids import grid_table
from wormsight.experiment.layout.headings import INFERRED, heading
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.layout.lists import list_table
from wormsight.experiment.layout.sheets import FAILED_FORMULAS, DateText, readings_of
from wormsight.images.place import typed_well


def read_layout(path: Path, by: Collection[str] = (), ignore: Collection[str] = ()) -> Layout:
    """A list or a plate grid, in CSV or Excel. The columns `by` are factors, and `ignore` are pooled over."""
    for sheets in readings_of(path):
        try:
            table = list_table(sheets) or grid_table(sheets, [*by, *ignore]) or list_table(sheets, False)
            if table:
                return _layout(table, roles_of(table, by, ignore), sheets[0].decimal_mark)
        except WormsightError as error:
            raise WormsightError(f"{path}: ", error.message, ".") from error
    raise WormsightError(
        f"{path}: found no layout. It needs a header with `image` or `well`, and `condition`; or a grid of "
        "8 x 12 or 16 x 24 conditions, best with numbers above and letters to the left. ",
        Option("template"), " writes one to fill in.",
    )  # fmt: skip


def _layout(table: LayoutTable, roles: Roles, usual_mark: str | None) -> Layout:
    dose = heading(table.header[roles.single["dose"]] if "dose" in roles.single else "")
    drug = dose.name if dose.rank == INFERRED else "treated"  # the one condition, if there are only doses
    needed = roles.single.get("condition", roles.single.get("dose"))
    rows = [
        pair for pair in zip(table.rows, table.places, strict=True) if needed is not None and pair[0][needed]
    ]
    if not rows:
        raise WormsightError("no condition is filled in")
    doses = {row[roles.single["dose"]] for row, _ in rows} if "dose" in roles.single else set()
    mark = decimal_mark_of(doses, usual_mark)
    entries = []
    for row, place in rows:
        try:
            entries.append(_entry(row, roles, drug, mark))
        except WormsightError as error:
            raise WormsightError(f"{place}: ", error.message) from error
    return Layout(
        tuple(entries),
        Dose.parse(f"1 {dose.unit}").unit,
        tuple(heading(table.header[index]).name for index in roles.factors) or ("condition",),
        tuple(table.header[index] for index in roles.ignored),
        _only_time(table, roles),
    )


def _only_time(table: LayoutTable, roles: Roles) -> tuple[str, ...]:
    for index, text in enumerate(table.header):
        values = {row[index] for row in table.rows} - {""}
        if (
            heading(text).name.casefold().startswith("time")
            and index not in roles.ignored
            and len(values) == 1
        ):
            return text, values.pop()
    return ()


def _entry(row: Row, roles: Roles, drug: str, decimal_mark: str | None) -> Entry:
    cells = {kind: row[index] for kind, index in roles.single.items()}
    used = [("condition", row[index]) for index in roles.joined]
    for kind, text in [*used, *((kind, cells.get(kind)) for kind in ("dose", "unit", "replicate", "plate"))]:
        if isinstance(text, DateText) and kind in ("condition", "dose"):
            raise WormsightError(f"Excel has turned the {kind} into the date {text}. Format the cell as text")
        if text in FAILED_FORMULAS:
            raise WormsightError(f"the {kind} is the spreadsheet error {text}. Mend its formula")
    condition = " ".join(text for _, text in used if text) or drug
    image, dose = cells.get("image", ""), cells.get("dose", "")
    column = re.sub(r"[.,]0+$", "", cells.get("column", ""))
    typed = cells.get("well", "" if "image" in cells else cells.get("row", "") + column)
    well = typed_well(typed) if typed else ""
    if well is None and not image:
        raise WormsightError(f"{typed!r} is not a well from A01 to P24")
    if not (image or well):
        raise WormsightError(f"the condition {condition!r} has no image or well")
    return Entry(
        condition=condition,
        image=image,
        well=typed if well is None else well,
        plate=str(cells.get("plate", "")),
        replicate=str(cells.get("replicate", "")),
        dose=Dose.parse(
            f"{dose} {cells.get('unit', '')}".strip() if dose[-1:].isdigit() else dose, decimal_mark
        ),
        levels=tuple(row[index] for index in roles.factors) if len(roles.factors) > 1 else (),
        excluded=cells.get("exclude", "").casefold() in YES,
    )
