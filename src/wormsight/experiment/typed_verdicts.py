"""Bringing `included` and `note` into the records, from a worms.csv that a person has typed into."""

from collections import defaultdict
from pathlib import Path

from wormsight.editing import verdicts
from wormsight.editing.records import numbered
from wormsight.errors import WormsightError
from wormsight.exchange.labels import Outcome
from wormsight.experiment.layout.layout import tidy
from wormsight.experiment.layout.sheets import readings_of
from wormsight.results.cells import image_name
from wormsight.results.folder import ResultsFolder
from wormsight.results.hand_edits import mark_imported
from wormsight.results.record import Record
from wormsight.results.reports import existing_reports, outdated_notes
from wormsight.wording import listed

_NEEDED = ("image", "worm", "area_px", "included", "exclusion")
_REASON = "excluded in the table"
# Excel writes its own language's words.
_YES = ("true", "1", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar")
_NO = ("false", "0", "no", "n", "falsch", "faux", "falso", "onwaar")


def import_verdicts(table: Path | str, out: Path | str | ResultsFolder) -> Outcome:
    """The outcome counts the worms and images that changed."""
    table, folder, outcome = Path(table), ResultsFolder.open(out), Outcome()
    by_image = defaultdict(list)
    for row in _rows(table):
        by_image[image_name(row["image"])].append(row)
    content = table.read_bytes()
    with folder.writing():
        names, reports = {tidy(name): name for name in folder.names()}, existing_reports(folder.path)
        for image, rows in by_image.items():
            if not (rows := [row for row in rows if row.get("note") or _is_typed(row)]):
                continue
            record = before = folder.read(names.get(image, image))
            for row in rows:
                try:
                    changed = _with_row(record, row)
                except WormsightError as error:
                    outcome.problems.append(f"{table}: {image}, worm {row['worm']}: {error}")
                else:
                    record, outcome.worms = changed, outcome.worms + (changed is not record)
            if record is not before:
                folder.save(record)
                outcome.images += 1
        outcome.problems += folder.write_tables()
        outcome.notes += outdated_notes(folder.path, reports)
        if not outcome.problems:
            mark_imported(folder.path, content)
    outcome.notes.append("Only `included` and `note` are read. A worm whose row was deleted stays as it is.")
    return outcome


def _rows(table: Path) -> list[dict[str, str]]:
    for sheet in (sheet for sheets in readings_of(table) for sheet in sheets):
        if sheet.rows and set(_NEEDED) <= set(sheet.rows[0]):
            rows = (dict(zip(sheet.rows[0], row, strict=False)) for row in sheet.rows[1:])
            return [dict.fromkeys(_NEEDED, "") | row for row in rows if row.get("image")]
    raise WormsightError(f"{table}: a table to import is a worms.csv, with the columns {listed(_NEEDED)}.")


def _is_typed(row: dict[str, str]) -> bool:
    """As we write them, the two cells agree. So an old table undoes nothing that was decided since."""
    return row["included"].lower() not in (_NO if row["exclusion"] else _YES)


def _with_row(record: Record, row: dict[str, str]) -> Record:
    worm, wish = numbered(record, int(row["worm"]) if row["worm"].isdecimal() else 0), row["included"].lower()
    if str(worm.mask.area) != row["area_px"]:
        raise WormsightError("its outline has changed since this table was written.")
    if wish not in (*_YES, *_NO):
        raise WormsightError(f"`included` must be true or false, not {row['included']!r}.")
    if row.get("note") and row["note"] != tidy(worm.note):
        record = verdicts.set_note(record, worm.number, row["note"])
    if not _is_typed(row) or (wish in _YES) == worm.included:
        return record
    if wish in _NO:
        return verdicts.exclude(record, worm.number, _REASON)
    # A person's exclusion goes first, and then any flag's.
    return verdicts.restore(verdicts.restore(record, worm.number), worm.number)
