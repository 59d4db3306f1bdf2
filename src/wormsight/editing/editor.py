"""One image at a time from a results folder, with every edit saved at once and undoable."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Concatenate

from wormsight.editing.history import History
from wormsight.errors import WormsightError
from wormsight.images.field import FieldSource
from wormsight.images.read import read_field
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.results.summary import Summary


class Editor:
    """Use it within `folder.writing()`, which keeps other writers out. Undo reaches across images.

    `image` is the name of a record, or the source of an image that may have none yet.
    """

    def __init__(self, folder: ResultsFolder, image: str | FieldSource) -> None:
        self.folder = folder
        self.history = History(self._store)
        self.forget = self.history.forget
        self.saved: list[Summary] = []  # of the images that the last step changed
        self.open(image)

    @property
    def name(self) -> str:
        return self.record.source.name

    def open(self, image: str | FieldSource) -> None:
        name = image if isinstance(image, str) else image.name
        summary = self.folder.summary(name)
        if summary is None and isinstance(image, FieldSource):
            field = read_field(image)
            record = replace(Record.blank(image, field), settings=self.folder.manifest.settings)
        else:
            record = self.folder.read(name)
            field = record.read_field()
        self.record, self.field, self.summary = record, field, summary

    @property
    def is_stale(self) -> bool:
        """Whether a batch run in this process has rewritten the record. `open` reads it again."""
        return self.folder.summary(self.name) != self.summary

    def apply[**Arguments](
        self,
        operation: Callable[Concatenate[Record, Arguments], Record],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> None:
        """The record is on disk when this returns. `folder.write_tables()` brings the tables up to it."""
        with self.folder.writing():
            if self.is_stale:
                seen = self.record.model
                self.open(self.name)
                if self.record.model != seen:
                    raise WormsightError("This image's worms were found anew just now. Look, and try again.")
            changed = operation(self.record, *arguments, **options)
            if changed is not self.record:
                self.history.do((self.record,), (changed,))

    def apply_across(
        self, operations: Mapping[str, Callable[[Record], Record]], seen: Mapping[str, Summary] | None = None
    ) -> None:
        """Change several images, by name, in one step of the history. The image in hand stays so.

        Nothing is changed if one of them is no longer as it was `seen`.
        """
        with self.folder.writing():
            if any(self.folder.summary(name) != summary for name, summary in (seen or {}).items()):
                raise WormsightError("These worms were found anew just now. Look, and try again.")
            records = [self.folder.read(name) for name in operations]
            pairs = [(record, operations[record.source.name](record)) for record in records]
            if changes := [(before, after) for before, after in pairs if after is not before]:
                self.history.do(*zip(*changes, strict=True))

    def undo(self) -> bool:
        """Goes to the image that it changes. False if there was nothing to undo."""
        return self._shown(self.history.undo())

    def redo(self) -> bool:
        return self._shown(self.history.redo())

    def _shown(self, is_done: bool) -> bool:
        if is_done and all(summary.name != self.name for summary in self.saved):
            self.open(self.saved[0].name)
        return is_done

    def _store(self, records: tuple[Record, ...]) -> None:
        saved = []
        for record in records:
            # The folder's limits may have changed since this state went into the history.
            record = record.within(self.folder.manifest.settings.limits)
            if record.source.name == self.name:
                field = self.field if record.source == self.record.source else record.read_field()
                saved.append(self.folder.save(record))
                self.record, self.field, self.summary = record, field, saved[-1]
            else:
                saved.append(self.folder.save(record))
        self.saved = saved
