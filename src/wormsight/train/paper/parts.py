"""Body parts as targets: a stretch of each worm, or a label image."""

from glob import escape
from pathlib import Path, PurePosixPath

import numpy as np
from scipy.spatial import KDTree

from wormsight.errors import WormsightError
from wormsight.exchange.label_images import read_label_plane
from wormsight.results.record import Record
from wormsight.train.paper.settings import PartSettings


def part_target(record: Record, part: PartSettings) -> tuple[np.ndarray, np.ndarray]:
    """Where the part is, and where that is known, at the image's size."""
    marked, known = np.zeros(record.shape, bool), np.ones(record.shape, bool)
    if part.stretch is None:
        path = _label_file(Path(part.labels or ""), record.source.name)
        return (_read(path, record), known) if path else (marked, ~known)
    first, last = part.stretch
    for worm in record.real_worms:
        mask = worm.mask
        if worm.midline is None or not (worm.head_is_sure or np.isclose(first, 1 - last)):
            known[mask.box] &= ~mask.pixels
            continue
        points = np.argwhere(mask.pixels) + np.array([mask.top, mask.left])
        along = KDTree(worm.midline).query(points[:, ::-1])[1] / (len(worm.midline) - 1)
        marked[tuple(points[(along >= first) & (along <= last)].T)] = True
    return marked, known


def _label_file(folder: Path, image_name: str) -> Path | None:
    name = PurePosixPath(image_name)
    paths = [p for p in (folder / name.parent).glob(f"{escape(name.stem)}.*") if p.stem == name.stem]
    if len(paths) > 1:
        raise WormsightError(f"Both {paths[0]} and {paths[1]} could be the labels of {image_name}.")
    return paths[0] if paths else None


def _read(path: Path, record: Record) -> np.ndarray:
    labels = read_label_plane(path)
    if labels.shape != record.shape:
        raise WormsightError(f"{path}: these labels are not of the size of {record.source.name}.")
    return labels > 0
