"""The results folder: the one place that holds the state. docs/results.md describes its files."""

import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from wormsight.atomic import FileInUse, remove
from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.place import Place
from wormsight.images.survey.places import completed
from wormsight.measure.assays import Assays
from wormsight.measure.catalogue import measures_of, version_of
from wormsight.measure.declaration import Measure
from wormsight.results import encoding, hand_edits, reports, tables
from wormsight.results.derived import Derived, Rows, RowsInfo, derive
from wormsight.results.manifest import FORMAT_VERSION, Manifest, Notice
from wormsight.results.naming import flat_name, picture_path
from wormsight.results.provenance import Provenance, fingerprint
from wormsight.results.record import Record, checksums_of
from wormsight.results.store import RecordStore
from wormsight.results.summary import Summary
from wormsight.wording import counted

_NOT_SEGMENTED, _DAMAGED = Notice("not segmented"), Notice("record damaged")
_NOT_MEASURED, _MEASURED_EARLIER = "not measured", "measured by an earlier version"
_OWN_FILES = (*tables.FILES, "index.json", "overlays", "measurements")
_FirstNote = tuple[int, tuple[int, int], tuple[int, int], tuple[int, int]]  # records, then sizes and dates


class ResultsFolder(RecordStore):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._table_mutex = threading.Lock()  # apart, so that saving an edit never waits for the tables
        self._provenance = Provenance(self.path)

    @classmethod
    def open(cls, path: Path | str | ResultsFolder) -> ResultsFolder:
        """A folder that is open already stays itself, and so keeps its lock."""
        if isinstance(path, ResultsFolder):
            return path
        Manifest.read(Path(path))
        return cls(Path(path))

    @classmethod
    def create(cls, path: Path | str) -> ResultsFolder:
        """Open the results folder at `path`, making it first if there is none."""
        path = Path(path)
        if path.is_file():
            raise WormsightError(f"{path} is a file; results need a folder.")
        if not (path / RESULTS_MARKER).exists():
            taken = [name for name in _OWN_FILES if (path / name).exists()]
            if taken and not (path / "records").is_dir():
                raise WormsightError(
                    f"{path} is no results folder, and its {taken[0]} would be overwritten. Choose another."
                )
            Manifest(FORMAT_VERSION).write(path)
        return cls.open(path)

    def overlay_path(self, name: str) -> Path:
        return picture_path(self.path / "overlays", name, ".jpg")

    def save(self, record: Record, field: Field | None = None) -> Summary:
        """Store a record durably and, given its field, its measurements and overlay.

        Without the field it takes a few milliseconds, and `refresh` or `write_tables` does the rest.
        """
        with self.writing():
            record = self._with_model_worms(record)
            if field is None:
                return self._write(record)
            summary = self._write(replace(record, checksums=checksums_of(field)))
            self._write_derived(summary, self.derive(record, field))
        return summary

    def derive(self, record: Record, field: Field) -> Derived:
        """By the measurements that this folder was asked for."""
        manifest = self.manifest
        return derive(record, field, manifest.profile_bins, manifest.assays)

    def commit(self, record: Record, derived: Derived, stamp: str, replaces: Summary | None) -> bool:
        """Store the outcome of background work, unless a person has changed the image meanwhile."""
        with self.writing(), self._mutex:
            current = self.summary(record.source.name)
            if current is not None and current.protected and current != replaces:
                return False
            self._write_derived(self._write(record, stamp), derived)
        return True

    def refresh(self, name: str, field: Field | None = None) -> Rows:
        """Measure one record again and redraw its overlay."""
        stored = self._read(name)
        derived = self.derive(stored.record, field or stored.record.read_field())
        self._write_derived(stored.summary, derived)
        return derived.rows

    def worm_rows(self, name: str, field: Field | None = None, table: str = "worms") -> list[dict[str, str]]:
        """One image's rows of a table, as text. It is measured first if they are out of date."""
        return self.measured(name, field).cells(table)

    def measured(self, name: str, field: Field | None = None) -> Rows:
        summary = self.summary(name)
        rows = summary and self._is_current(self._rows_path(name), summary) and self._rows(summary, Rows)
        return rows or self.refresh(name, field)

    def remove(self, name: str) -> None:
        """Forget an image. Its own files are not touched."""
        with self.writing(), self._mutex:
            summaries, self._summaries = self._summaries, None
            for path in (
                self._index_path,
                self._rows_path(name),
                self.overlay_path(name),
                self.record_path(name),
            ):
                remove(path)
                self._provenance.forget(path)
            if summaries is not None:
                summaries.pop(self.record_path(name).name, None)
            self._summaries = summaries

    def tidy(self) -> None:
        """Delete the half-written files that a killed run left."""
        with self.writing(), self._table_mutex, self._mutex:
            for pattern in (
                ".*.partial",
                "records/.*.partial",
                "measurements/.*.partial",
                ".provenance/.*.partial",
                "overlays/**/.*.partial",
            ):
                for path in self.path.glob(pattern):
                    path.unlink()

    def is_derived(self, summary: Summary) -> bool:
        """Whether the stored measurements and overlay show this revision, by today's measures."""
        paths = self._rows_path(summary.name), self.overlay_path(summary.name)
        return all(self._is_current(path, summary) for path in paths) and bool(self._rows(summary, RowsInfo))

    def places(self) -> dict[str, Place]:
        """Where each image lies in the experiment, also those that are still waiting."""
        stored = {name: summary.place for name, summary in self.index().items()}
        return completed(dict.fromkeys(self.manifest.waiting) | stored)

    def measures(self) -> Mapping[str, Measure]:
        """Those of worms.csv, by name. The tables are brought up to date if need be."""
        if not self.tables_are_current():
            self.write_tables()
        return measures_of(tables.setup_of(self.path))

    def left_out(self) -> dict[str, str]:
        """The images whose worms are in no table, by name, with the reason."""
        notices = self.manifest.notices
        found = {name: _notice(summary, notices) for name, summary in self.index().items()}
        return {name: notice.text for name, notice in found.items() if not notice.in_tables}

    def blank_notes(self) -> list[str]:
        """A sentence on each cause for which included worms lack a value that was asked for."""
        blanks: Counter[str] = Counter()
        if self.manifest.assays != Assays():
            left_out = self.left_out()
            for summary in self.index().values():
                if summary.name not in left_out and (info := self._rows(summary, RowsInfo)):
                    blanks.update(info.blanks)
        return [f"Blank cells for {counted(n, 'included worm')}: {cause}." for cause, n in blanks.items()]

    def tables_are_current(self) -> bool:
        """False after any change to a record or to a table's file, and after a run that was killed."""
        inputs = self._table_inputs(self.manifest, self.index())
        names = *tables.FILES, tables.SETUP, *[tables.SPOTS] * tables.has_spots(self.path)
        return all(self._provenance.is_current(self.path / name, inputs) for name in names)

    def write_tables(self, measure: bool = True) -> list[str]:
        """Write worms.csv, profiles.csv and images.csv from the stored measurements.

        Records that lack them are measured first. Returns a "path: cause" for each that could not be.
        A report that was made from other tables moves into outdated/.
        """
        with self.writing(), self._table_mutex:
            self._adopt_first_notes()
            problems = self.damage() + (self._measure_the_rest() if measure else [])
            manifest, index = self.manifest, self.index()
            images = {
                name: tables.ImageEntry(name, None, None, why) for name, why in manifest.waiting.items()
            }
            for name, summary in index.items():
                notice = _notice(summary, manifest.notices)
                info = self._rows(summary, RowsInfo) if notice.in_tables else None
                status = _NOT_MEASURED if notice.in_tables and info is None else notice.text
                if info and not self._is_current(self._rows_path(name), summary):  # its image is away
                    status = _MEASURED_EARLIER
                images[name] = tables.ImageEntry(name, summary, info, status)
            listed = [images[name] for name in sorted(images)]
            is_whole = {_NOT_MEASURED, _MEASURED_EARLIER}.isdisjoint(image.status for image in listed)
            # A spots.csv is ours only if spots are counted, or were.
            has_spots = bool(tables.has_spots(self.path) or manifest.assays.spots)
            with hand_edits.replacing(
                self.path,
                [*tables.FILES, tables.SETUP, *[tables.SPOTS] * has_spots],
                self._table_inputs(manifest, index) if is_whole else "",
            ):
                tables.write_tables(
                    self.path, listed, self.places(), lambda summary: self._rows(summary, Rows)
                )
                reports.move_outdated(self.path, manifest.profile_bins)
        return problems

    def begin_report(self, report: reports.Report) -> None:
        """Call it before reading the tables, so that any later change to them outdates the report."""
        if not self.tables_are_current():
            self.write_tables()
        inputs = reports.report_inputs(self.path, self.manifest.profile_bins)
        self._provenance.note(self.path / report.page, inputs)

    def _with_model_worms(self, record: Record) -> Record:
        """Any change to a model's worms is an edit, whether or not the caller kept the originals."""
        if record.model is None or record.model_worms is not None or not self.summary(record.source.name):
            return record
        stored = self.read(record.source.name)
        original = stored.worms if stored.model_worms is None else stored.model_worms
        if (stored.model, stored.settings) != (record.model, record.settings):
            return record
        unchanged = encoding.same_content(original, record.worms, self.path)
        return record if unchanged else replace(record, model_worms=original)

    def _measure_the_rest(self) -> list[str]:
        problems: list[str] = []
        for name, summary in self.index().items():
            if _notice(summary, self.manifest.notices).in_tables and not self.is_derived(summary):
                try:
                    self.refresh(name)
                    if self.summary(name) == summary and not self.is_derived(summary):
                        raise FileInUse.of(self.overlay_path(name))
                except WormsightError as error:
                    problems.append(error.message)
        return problems

    def _is_current(self, path: Path, summary: Summary) -> bool:
        return self._provenance.is_current(path, self._image_inputs(summary))

    def _image_inputs(self, summary: Summary) -> str:
        manifest = self.manifest
        return fingerprint(
            summary.revision, manifest.profile_bins, manifest.assays, version_of(manifest.assays)
        )

    def _table_inputs(self, manifest: Manifest, index: dict[str, Summary]) -> str:
        return fingerprint(
            manifest, version_of(manifest.assays), [(s.revision, s.damaged) for s in index.values()]
        )

    def _adopt_first_notes(self) -> None:
        """Release 0.1.0 noted its tables' sizes, and which reports were its own, in files of other forms."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            old = self.path / ".tables-current"
            _, *states = msgspec.json.decode(old.read_bytes(), type=_FirstNote)
            for name, (size, _) in zip(tables.FILES, states, strict=True):
                self._provenance.note(self.path / name, "", size)
            old.unlink()
        for report in reports.REPORTS:
            if (old := self.path / f".{report.command}-basis").exists():
                self._provenance.note(self.path / report.page, "an earlier release's tables")
                old.unlink()

    def _rows_path(self, name: str) -> Path:
        return self.path / "measurements" / f"{flat_name(name)}.json"

    def _rows[H: RowsInfo](self, summary: Summary, kind: type[H]) -> H | None:
        """Those of this revision and these options, although an earlier version may have measured them."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            rows = msgspec.json.decode(self._rows_path(summary.name).read_bytes(), type=kind)
            asked = self.manifest
            if (rows.revision, rows.profile_bins, rows.assays) == (
                summary.revision,
                asked.profile_bins,
                asked.assays,
            ):
                return rows
        return None

    def _write_derived(self, summary: Summary, derived: Derived) -> None:
        rows = msgspec.json.encode(msgspec.structs.replace(derived.rows, revision=summary.revision))
        with self.writing(), self._mutex:
            if self.summary(summary.name) == summary:
                inputs = self._image_inputs(summary)
                with suppress(FileInUse):  # a viewer has it open, so it stays out of date
                    self._provenance.write(self.overlay_path(summary.name), derived.overlay, inputs)
                self._provenance.write(self._rows_path(summary.name), rows, inputs)


def _notice(summary: Summary, notices: dict[str, Notice]) -> Notice:
    if summary.damaged:
        return _DAMAGED
    if summary.blank:
        return _NOT_SEGMENTED
    return notices.get(summary.revision, Notice("", in_tables=True))
