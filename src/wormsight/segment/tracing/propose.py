"""A whole worm from a person's click or stroke."""

from collections.abc import Sequence

import numpy as np

from wormsight.geometry.curves import curve_length
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import Network
from wormsight.segment.tracing.strip import Guide
from wormsight.segment.tracing.trace import Barrier, Trace, trace, trace_once

ANY_WIDTH = (8.0, 13.0, 21.0, 34.0, 55.0, 90.0, 140.0)
_DIRECTIONS = np.exp(1j * np.pi * np.arange(4) / 4)


def proposed(
    tracer: Network,
    image: Pyramid,
    points: np.ndarray,
    widths: Sequence[float],
    blocked: Barrier | None = None,
) -> Trace | None:
    """The best worm through the points, of about one of these widths. A click is tried in each direction."""
    middle = points[len(points) // 2]
    starts = []
    for guide in (guide for width in widths for guide in _guides(points, width)):
        found = trace_once(tracer, image, guide, blocked)
        if found and np.linalg.norm(found.midline - middle, axis=1).min() < found.width:
            starts.append(found)
    if not starts:
        return None
    best = max(starts, key=lambda start: start.quality)
    return trace(tracer, image, Guide(best.midline, best.width), blocked) or best


def _guides(points: np.ndarray, width: float) -> list[Guide]:
    if len(points) > 1 and curve_length(points) > width:
        return [Guide(points, width)]
    steps = width * np.column_stack([_DIRECTIONS.real, _DIRECTIONS.imag]) / 2
    return [Guide(points.mean(axis=0) + np.array([-step, step]), width) for step in steps]
