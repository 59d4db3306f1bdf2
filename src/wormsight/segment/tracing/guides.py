"""From pieces of a map to guides for the tracer."""

import cv2
import numpy as np

from wormsight.geometry.curves import as_complex, as_points, curve_length, smooth
from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import rescaled_points
from wormsight.segment.tracing.strip import Guide
from wormsight.segment.tracing.trace import Trace

_MOST_AXIS_PER_POINT = 0.75  # of an outline, which has two sides and may run diagonally


def guides_in(
    pieces: np.ndarray, width_map: np.ndarray, image_shape: Shape, least_length: float
) -> list[Guide]:
    """One guide along each thin piece of a boolean map, longest first. `least_length` is in worm widths."""
    lengths, scale = {}, pieces.shape[1] / image_shape[1]
    outlines, nesting = cv2.findContours(pieces.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    for number, outline in enumerate(outlines):
        is_hole = nesting[0, number, 3] >= 0
        if is_hole or len(outline) < 3:
            continue
        x, y = outline[:, 0].T
        widths = np.sort(width_map[y, x])
        width = float(widths[len(x) // 2] + widths[(len(x) - 1) // 2]) / 2
        if len(outline) * _MOST_AXIS_PER_POINT < least_length * width * scale:
            continue
        points = rescaled_points(_axis(outline[:, 0], width * scale), pieces.shape, image_shape)
        if (length := curve_length(points) / width) >= least_length:
            lengths[Guide(points, width)] = length
    return sorted(lengths, key=lambda guide: -lengths[guide])


def second_guides(found: Trace) -> list[Guide]:
    """Other starts on a doubtful trace: each end, which may be a worm of its own, and a broader view."""
    line, width = found.midline, found.width
    return [Guide(line[3:33], width), Guide(line[-33:-3], width), Guide(line[15:-15], 1.5 * width)]


def _axis(outline: np.ndarray, width: float) -> np.ndarray:
    """The middle of a thin shape, by zipping its outline together from the best starting point.

    Of a branched shape that gives one branch, which is all that the tracer needs.
    """
    points = as_complex(outline[:: len(outline) // 160 + 1])
    count = len(points)
    laps, step = np.concatenate([points] * 3), points.itemsize
    # Views in which each row starts at one point, and runs forwards or backwards from there.
    one_side, other_side = (
        np.ndarray((count, count // 2 + 1), laps.dtype, laps, count * step, (step, way))
        for way in (step, -step)
    )
    gaps = np.abs(one_side - other_side)
    zipped = np.logical_and.accumulate(gaps < 0.9 * width + 2, axis=1)
    best = np.argmax((zipped * (1 - gaps / (2 * width + 4))).sum(axis=1))
    if zipped[best].sum() < 0.2 * count:  # a ring: its outline is as good as its middle
        middle = points[: count // 2]
    else:
        middle = (one_side[best] + other_side[best])[zipped[best]] / 2
    return smooth(as_points(middle), 1.5)
