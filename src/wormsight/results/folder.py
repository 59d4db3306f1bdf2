"""The results folder: the one place that holds the state. docs/results.md describes its files."""

import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from wormsight.atomic import FileInUse, blaming_other_programs, write_atomically
from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.place import Place
from wormsight.images.survey.places import completed
from wormsight.measure.assays import Assays
from wormsight.measure.catalogue import measures_of, version_of
from wormsight.measure.declaration import Measure
from wormsight.results import encoding, reports, tables, typed
from wormsight.results.derived import Derived, Heading, Rows, derive
from wormsight.results.manifest import FORMAT_VERSION, Manifest, Notice
from wormsight.results.naming import flat_name, picture_path
from wormsight.results.record import Record, checksums_of
from wormsight.results.store import RecordStore
from wormsight.results.summary import Summary
from wormsight.wording import counted

_NOT_SEGMENTED, _DAMAGED = Notice("not segmented"), Notice("record damaged")
_NOT_MEASURED, _MEASURED_EARLIER = "not measured", "measured by an earlier version"
_OWN_FILES = (*tables.FILES, "index.json", "overlays", "measurements")


class ResultsFolder(RecordStore):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._table_mutex = threading.Lock()  # apart, so that saving an edit never waits for the tables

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
        rows = summary and self._rows(summary, Rows)
        return rows if rows and rows.is_current else self.refresh(name, field)

    def remove(self, name: str) -> None:
        """Forget an image. Its own files are not touched."""
        with self._changing():
            summaries, self._summaries = self._summaries, None
            for path in (
                self._index_path,
                self._rows_path(name),
                self.overlay_path(name),
                self.record_path(name),
            ):
                with blaming_other_programs(path):
                    path.unlink(missing_ok=True)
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
                "overlays/**/.*.partial",
            ):
                for path in self.path.glob(pattern):
                    path.unlink()

    def is_derived(self, summary: Summary) -> bool:
        """Whether the stored measurements and overlay show this revision, by today's measures."""
        heading = self._rows(summary, Heading)
        is_drawn = self.overlay_path(summary.name).exists() and not self._undrawn_path(summary.name).exists()
        return heading is not None and heading.is_current and is_drawn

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
                if summary.name not in left_out and (heading := self._rows(summary, Heading)):
                    blanks.update(heading.blanks)
        return [f"Blank cells for {counted(n, 'included worm')}: {cause}." for cause, n in blanks.items()]

    def tables_are_current(self) -> bool:
        """False after any change to a record or to a table's file, and after a run that was killed."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return self._seal_path.read_bytes() == self._seal()
        return False

    def write_tables(self, measure: bool = True) -> list[str]:
        """Write worms.csv, profiles.csv and images.csv from the stored measurements.

        Records that lack them are measured first. Returns a "path: cause" for each that could not be.
        A report that was made from other tables moves into outdated/.
        """
        with self.writing(), self._table_mutex:
            problems = self.damage() + (self._measure_the_rest() if measure else [])
            changes, manifest = self._changes, self.manifest
            images = {name: tables.Image(name, None, None, why) for name, why in manifest.waiting.items()}
            for name, summary in self.index().items():
                notice = _notice(summary, manifest.notices)
                heading = self._rows(summary, Heading) if notice.in_tables else None
                status = _NOT_MEASURED if notice.in_tables and heading is None else notice.text
                if heading and not heading.is_current:  # its image is out of reach
                    status = _MEASURED_EARLIER
                images[name] = tables.Image(name, summary, heading, status)
            listed = [images[name] for name in sorted(images)]
            # A spots.csv is ours only if spots are counted, or were.
            has_spots = tables.has_spots(self.path) or manifest.assays.spots
            with typed.replacing(self.path, [*tables.FILES, *[tables.SPOTS] * bool(has_spots)]):
                tables.write_tables(
                    self.path, listed, self.places(), lambda summary: self._rows(summary, Rows)
                )
            reports.retire_overtaken(self.path, manifest.profile_bins)
            with self._mutex:
                if changes == self._changes and not {_NOT_MEASURED, _MEASURED_EARLIER} & {
                    i.status for i in listed
                }:
                    write_atomically(self._seal_path, self._seal())
        return problems

    def begin_report(self, report: reports.Report) -> None:
        """Call it before reading the tables, so that any later change to them retires the report."""
        if not self.tables_are_current():
            self.write_tables()
        reports.note_basis(self.path, report, self.manifest.profile_bins)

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
                    if self._undrawn_path(name).exists():
                        raise FileInUse.of(self.overlay_path(name))
                except WormsightError as error:
                    problems.append(error.message)
        return problems

    def _seal(self) -> bytes:
        files = [
            (self.path / name).stat()
            for name in (*tables.FILES, *[tables.SPOTS] * tables.has_spots(self.path))
        ]
        records, version = sum(self._record_sizes().values()), version_of(tables.setup_of(self.path))
        return msgspec.json.encode([records, version, *((file.st_size, file.st_mtime_ns) for file in files)])

    def _rows_path(self, name: str) -> Path:
        return self.path / "measurements" / f"{flat_name(name)}.json"

    def _undrawn_path(self, name: str) -> Path:
        """It exists while the overlay is out of date, because a viewer had it open."""
        return self._rows_path(name).with_suffix(".undrawn")

    def _rows[H: Heading](self, summary: Summary, kind: type[H]) -> H | None:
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
        with self._changing():
            if self.summary(summary.name) == summary:
                # The rows come last, and so vouch for the overlay.
                try:
                    write_atomically(self.overlay_path(summary.name), derived.overlay)
                    self._undrawn_path(summary.name).unlink(missing_ok=True)
                except FileInUse:
                    write_atomically(self._undrawn_path(summary.name), b"")
                write_atomically(self._rows_path(summary.name), rows)


def _notice(summary: Summary, notices: dict[str, Notice]) -> Notice:
    if summary.damaged:
        return _DAMAGED
    if summary.blank:
        return _NOT_SEGMENTED
    return notices.get(summary.revision, Notice("", in_tables=True))
