"""A whole worm from a person's click or stroke."""

from collections.abc import Sequence

import numpy as np

from wormsight.geometry.curves import curve_length
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import Network
from wormsight.segment.tracing.strip import Guide
from wormsight.segment.tracing.trace import Barrier, Trace, trace, trace_once

ANY_WIDTH = (8.0, 13.0, 21.0, 34.0, 55.0, 90.0, 140.0)
_PROMISING = 0.3  # quality
_DIRECTIONS = np.exp(1j * np.pi * np.arange(8) / 8)


def proposed(
    tracer: Network,
    image: Pyramid,
    points: np.ndarray,
    widths: Sequence[float],
    blocked: Barrier | None = None,
) -> Trace | None:
    """The best worm through the points, of about one of these widths. A click is tried in each direction."""
    middle = points[len(points) // 2]
    starts: list[Trace] = []
    for directions in (_DIRECTIONS[::2], _DIRECTIONS[1::2]):  # the tracer forgives only about 15 degrees
        for guide in (guide for width in widths for guide in _guides(points, width, directions)):
            found = trace_once(tracer, image, guide, blocked)
            if found and np.linalg.norm(found.midline - middle, axis=1).min() < found.width:
                starts.append(found)
        if any(start.quality > _PROMISING for start in starts):
            break
    if not starts:
        return None
    best = max(starts, key=lambda start: start.quality)
    return trace(tracer, image, Guide(best.midline, best.width), blocked) or best


def _guides(points: np.ndarray, width: float, directions: np.ndarray) -> list[Guide]:
    if len(points) > 1 and curve_length(points) > width:
        return [Guide(points, width)]
    steps = width * np.column_stack([directions.real, directions.imag]) / 4
    return [Guide(points.mean(axis=0) + np.array([-step, step]), width) for step in steps]
