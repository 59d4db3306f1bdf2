"""A worm's own coordinates: along its midline and across it."""

from dataclasses import dataclass

import numpy as np

from wormsight.geometry.curves import curve_length, resample, tangents
from wormsight.geometry.mask import Shape

_STEP = 0.7  # pixels; fine enough that a turned grid of samples misses no pixel


@dataclass(frozen=True, eq=False)
class BodyPixels:
    """The pixels on and near a worm, one entry each."""

    index: np.ndarray  # into the flattened image
    along: np.ndarray  # 0 at the first tip, 1 at the last
    across: np.ndarray  # signed pixels from the midline
    radius: np.ndarray  # half the worm's width there
    depth: np.ndarray  # pixels inside the outline; negative outside


def body_pixels(midline: np.ndarray, widths: np.ndarray, shape: Shape, margin: float) -> BodyPixels:
    length = max(curve_length(midline), 1e-3)
    count = int(length / _STEP) + 3
    x, y, width = resample(np.column_stack([midline, widths]), count).T.astype(np.float32)
    along_x, along_y = tangents(np.column_stack([x, y])).T.astype(np.float32)

    # Each pixel learns its station from a sample that falls in it. Samples near the midline come
    # last, so where the worm touches itself, the nearer stretch wins.
    reach = np.arange(widths.max() / 2 + margin, -_STEP / 2, -_STEP, dtype=np.float32)
    offsets = np.column_stack([reach, -reach]).reshape(-1, 1)
    columns, rows = (np.rint(v).astype(np.int32) for v in (x - offsets * along_y, y + offsets * along_x))
    used = (np.abs(offsets) < width / 2 + margin) & (columns >= 0) & (rows >= 0)
    used &= (columns < shape[1]) & (rows < shape[0])
    columns, rows, stations = columns[used], rows[used], np.broadcast_to(np.arange(count), used.shape)[used]
    if not len(stations):
        return BodyPixels(stations, *np.zeros((4, 0), np.float32))
    top, left = rows.min(), columns.min()
    owner = np.full((rows.max() - top + 1, columns.max() - left + 1), -1, np.int32)
    owner[rows - top, columns - left] = stations
    rows, columns = np.divmod(np.flatnonzero(owner >= 0), owner.shape[1])
    station = owner[rows, columns]
    rows, columns = rows + top, columns + left

    dx, dy = columns.astype(np.float32) - x[station], rows.astype(np.float32) - y[station]
    along = (dx * along_x[station] + dy * along_y[station]) / length + station.astype(np.float32) / (
        count - 1
    )
    across, radius = dy * along_x[station] - dx * along_y[station], width[station] / 2
    return BodyPixels(rows * shape[1] + columns, along, across, radius, radius - np.abs(across))
