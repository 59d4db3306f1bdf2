"""What the tracer should say about a strip."""

import numpy as np

from wormsight.geometry.curves import arc_lengths, resample, tangents
from wormsight.geometry.mask import Shape
from wormsight.segment.tracing.strip import CELL_OFFSETS, COLUMNS, Strip, within
from wormsight.simulate.painting import Body

_CELL_COLUMNS = np.arange(0.5, COLUMNS, 2)
_STEEPEST = 0.3  # the least headway along the strip, per length of worm, that can still be followed
NOTHING = np.zeros((3, COLUMNS // 2), np.float32)


def tracer_targets(strip: Strip, body: Body, middle: float, shape: Shape) -> tuple[np.ndarray, float] | None:
    """For each output column: how much of it the worm reaches, and its offset and width in guide widths.

    Also the area of the worm that the strip misses, in columns times widths. The worm is followed both
    ways from `middle`, in pixels along it, until it ends or leaves the strip. None if it is not there.
    """
    stations = resample(np.column_stack([body.midline, body.widths]), 2 * len(body.midline))
    along = arc_lengths(stations)
    points, curve, heading = stations[:, :2] @ (1, 1j), strip.curve @ (1, 1j), tangents(strip.curve) @ (1, 1j)

    # Where the curve passes a point twice, as in a coil, the expected column picks the right pass.
    expected = (COLUMNS - 1) / 2 + (along - middle) / strip.spacing
    coarse = np.arange(0, COLUMNS, 3)
    cost = np.abs(points[:, None] - curve[coarse]) + 0.2 * strip.spacing * np.abs(expected[:, None] - coarse)
    columns = coarse[cost.argmin(axis=1)].astype(float)
    for _ in range(3):
        nearest = np.clip(np.rint(columns), 0, COLUMNS - 1).astype(int)
        relative = (points - curve[nearest]) * heading[nearest].conj()
        columns = nearest + relative.real / strip.spacing
    offsets, widths = relative.imag / strip.width, stations[:, 2] / strip.width

    shown = within(stations[:, :2], shape)
    headway = np.gradient(columns) * strip.spacing / along[1]
    followed = shown & (np.abs(offsets) < CELL_OFFSETS[-1]) & (headway > _STEEPEST) & (headway < 4)
    followed &= np.abs(relative.real) < 1.5 * strip.spacing  # inside a sharp bend, no column is abreast
    centre = int(np.abs(along - middle).argmin())
    lost = np.flatnonzero(~followed)
    run = slice(lost[lost <= centre].max(initial=-1) + 1, lost[lost >= centre].min(initial=len(along)))
    if run.stop - run.start < 3:
        return None
    columns = np.maximum.accumulate(columns[run])
    reached = np.clip(np.minimum(_CELL_COLUMNS - columns[0], columns[-1] - _CELL_COLUMNS) / 2 + 0.5, 0, 1)
    targets = np.stack([reached, *(np.interp(_CELL_COLUMNS, columns, x[run]) for x in (offsets, widths))])
    missed = (widths[shown].sum() - widths[run].sum()) * along[1] / (2 * strip.spacing)
    return targets.astype(np.float32), float(missed)
