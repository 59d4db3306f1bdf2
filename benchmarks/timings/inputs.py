"""Batches of the public images."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tifffile
from common import DATA

from timings.bench import Bench

RAFTS = sorted((DATA / "rafts" / "images").iterdir())
_MIRRORS = ((), (0,), (1,), (0, 1))


def rafts(bench: Bench, count: int) -> Path:
    return bench.made(f"rafts-{count}", lambda out: _write_batch([[raft] for raft in RAFTS], count, out))


def wells(bench: Bench, count: int, channels: str = "12") -> Path:
    """BBBC010's test wells. Channel 1 is fluorescence, and 2 bright-field."""
    fields: dict[str, list[Path]] = {}
    for file in sorted((DATA / "bbbc010" / "test").glob(f"*/*_w[{channels}]_*")):
        fields.setdefault(file.name.split("_w")[0], []).append(file)
    return bench.made(f"wells-{count}-{channels}", lambda out: _write_batch([*fields.values()], count, out))


def _write_batch(fields: Sequence[Sequence[Path]], count: int, out: Path) -> None:
    """It goes round the fields, mirrored in a new way each time, so that most pictures are new.

    Each lap is called a plate, or the survey would leave out those that repeat.
    """
    for number in range(count):
        lap, field = divmod(number, len(fields))
        (folder := out / f"plate{lap}").mkdir(parents=True, exist_ok=True)
        for file in fields[field]:
            if axes := _MIRRORS[lap % len(_MIRRORS)]:
                tifffile.imwrite(folder / file.name, np.flip(tifffile.imread(file), axes))
            else:
                shutil.copyfile(file, folder / file.name)
