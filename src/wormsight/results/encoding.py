"""A record as JSON. The dataclasses' field names are the stored format: add fields, never rename one."""

import base64
import os
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from wormsight.atomic import write_atomically
from wormsight.errors import Message, WormsightError
from wormsight.results.record import Record
from wormsight.results.summary import Summary
from wormsight.worm import Worm

_NO_PATH, _NO_ARRAY = Path(), np.empty((0, 0))


class StoredSummary(msgspec.Struct):
    """The part of a record's file that is quick to decode."""

    summary: Summary


class Stored(StoredSummary):
    record: Record
    names_who_set_heads: bool = False

    def __post_init__(self) -> None:
        if not self.names_who_set_heads:
            self.record, self.names_who_set_heads = _with_head_sources(self.record), True


class _Worms(msgspec.Struct):
    worms: tuple[Worm, ...]


class _StoredWorms(StoredSummary):
    record: _Worms


def _with_head_sources(record: Record) -> Record:
    """Release 0.1.0 told a person's head by a confidence of 1 that the model had not given it."""
    originals = record.worms if record.model_worms is None else record.model_worms
    certain = [np.asarray(w.midline) for w in originals if w.origin == "model" and w.head_confidence == 1]

    def migrated(worm: Worm) -> Worm:
        is_models = any(np.array_equal(line, np.asarray(worm.midline)) for line in certain)
        return replace(worm, head_set_by="person") if worm.head_confidence == 1 and not is_models else worm

    return replace(record, worms=tuple(map(migrated, record.worms)))


def encode(stored: Stored, folder: Path) -> bytes:
    content = msgspec.json.encode(stored, enc_hook=partial(_to_plain, folder), order="deterministic")
    # What cannot be read back, such as a NaN, must not replace what can. Arrays and paths always can.
    msgspec.json.decode(content, type=Stored, dec_hook=_to_empty)
    return content


def read[T](path: Path, kind: type[T], folder: Path) -> T:
    return _decode(path, kind, partial(_from_plain, folder))


def read_without_shapes(path: Path) -> tuple[Summary, tuple[Worm, ...]]:
    stored = _decode(path, _StoredWorms, _to_empty)
    return stored.summary, stored.record.worms


def _decode[T](path: Path, kind: type[T], hook: Callable[[type, Any], Any]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind, dec_hook=hook)
    except (msgspec.DecodeError, zlib.error) as error:
        raise WormsightError(f"{path}: this file is damaged ({error}). Restore it, or delete it.") from error


def write(path: Path, value: object, folder: Path) -> None:
    """For people to read too. Paths in it still resolve when `folder` is moved with what they name."""
    content = msgspec.json.encode(value, enc_hook=partial(_to_plain, folder))
    write_atomically(path, msgspec.json.format(content))


def same_content(first: object, second: object, folder: Path) -> bool:
    encoder = msgspec.msgpack.Encoder(enc_hook=partial(_to_plain, folder), order="deterministic")
    return encoder.encode(first) == encoder.encode(second)


def real_path(path: Path) -> Path:
    """Absolute. A link keeps its own name, since the suffix tells the format."""
    return path.parent.resolve() / path.name


def _to_plain(folder: Path, value: Any) -> Any:
    if isinstance(value, Message):
        return str(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        data = (
            zlib.compress(np.packbits(value).data, 1)
            if value.dtype == bool
            else value.astype("<f8").tobytes()
        )
        return {"shape": value.shape, "bits" if value.dtype == bool else "float64": data}
    if isinstance(value, Path):
        path = real_path(value)
        relative = Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path
        return {"relative": relative.as_posix(), "absolute": path.as_posix()}
    raise NotImplementedError(type(value))


def _to_empty(kind: type, value: Any) -> Any:
    return _NO_PATH if kind is Path else _NO_ARRAY


def _from_plain(folder: Path, kind: type, value: Any) -> Any:
    if kind is Path:
        # The first holds if the whole experiment was moved, the second if only the results were.
        relative, absolute = Path(os.path.normpath(folder / value["relative"])), Path(value["absolute"])
        return absolute if not relative.exists() and absolute.exists() else relative
    if "bits" in value:
        bits = np.frombuffer(zlib.decompress(base64.b64decode(value["bits"])), np.uint8)
        return np.unpackbits(bits, count=int(np.prod(value["shape"]))).reshape(value["shape"]).view(bool)
    return np.frombuffer(base64.b64decode(value["float64"]), "<f8").reshape(value["shape"]).copy()
