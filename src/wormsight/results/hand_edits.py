"""What a person has typed into one of our tables is set aside, and never overwritten."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from wormsight.atomic import when_free
from wormsight.errors import Message, Option
from wormsight.results.provenance import Provenance
from wormsight.wording import listed

_KEPT = " (changed by hand"


@contextmanager
def replacing(folder: Path, names: Sequence[str], inputs: str = "") -> Iterator[None]:
    """Around writing these files of the folder. If one is open in another program, none is touched."""
    provenance, paths = Provenance(folder), [folder / name for name in names]
    for path in filter(Path.is_file, paths):
        when_free(path, path.replace)
    for path in paths:
        if provenance.is_edited(path):
            _rename(path, path.stem + _KEPT)
        provenance.forget(path)
    made_from = ""
    try:
        yield
        made_from = inputs
    finally:
        for path in filter(Path.is_file, paths):
            provenance.note_content(path, made_from)


def hand_edit_notes(folder: Path) -> list[Message]:
    """One for each table that was set aside, for as long as it lies in the folder."""
    notes = []
    for path in sorted(folder.glob(f"*{_KEPT}*")):
        table = path.name.partition(_KEPT)[0] + path.suffix
        verdicts = Message(
            "To bring in `included` and `note`, run `wormsight import` on that file, with this folder as ",
            Option("out"),
            ", or change them in the app. ",
        )
        notes.append(
            Message(
                f"{table} was changed by hand. Your version is kept as {listed([path.name])},",
                " but no result uses it. ",
                verdicts if table == "worms.csv" else "",
                "Columns of your own belong in the layout. Move the file away to end this note.",
            )
        )
    return notes


def mark_imported(folder: Path, content: bytes) -> None:
    """The table with this content stays, since it may hold more of a person's work, but needs no note."""
    for path in folder.glob(f"worms{_KEPT}*"):
        if path.read_bytes() == content:
            with suppress(PermissionError):
                _rename(path, "worms (imported")


def _rename(path: Path, start: str) -> None:
    stems = (f"{start}{f' {n}' * (n > 1)})" for n in count(1))
    path.replace(next(new for new in map(path.with_stem, stems) if not new.exists()))
