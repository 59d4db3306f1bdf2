"""What is known about an image's worms apart from their shapes, read ten times as fast as the record."""

from pathlib import Path

import msgspec
import numpy as np

from wormsight.results.store import RecordStore
from wormsight.results.summary import Summary
from wormsight.worm import Worm

_NOTHING = np.empty((0, 0))


class _Worms(msgspec.Struct):
    worms: tuple[Worm, ...]


class _Skimmed(msgspec.Struct):
    summary: Summary
    record: _Worms


_DECODER = msgspec.json.Decoder(_Skimmed, dec_hook=lambda kind, _: Path() if kind is Path else _NOTHING)


def skim(folder: RecordStore, name: str) -> tuple[Summary, tuple[Worm, ...]]:
    """The worms' masks, midlines and widths are empty: they serve for verdicts, flags and confidences."""
    try:
        found = _DECODER.decode(folder.record_path(name).read_bytes())
    except msgspec.DecodeError:
        folder.read(name)  # which says what is wrong
        raise
    return found.summary, found.record.worms
