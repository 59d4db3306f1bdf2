"""The probability that a trace is one whole worm, and what else it may be."""

from typing import NamedTuple

import numpy as np

from wormsight.geometry.scaling import Pyramid, rescaled_points
from wormsight.geometry.straighten import grid_along, sample
from wormsight.segment.maps import Maps
from wormsight.segment.network import Network
from wormsight.segment.tracing.strip import COLUMNS, ROW_OFFSETS, ROWS_PER_WIDTH, Guide, Strip
from wormsight.segment.tracing.trace import Trace

_SETTLED = 0.9  # a verdict this clear needs no second look


class Verdict(NamedTuple):
    """Probabilities that add up to 1."""

    whole: float = 0
    cut: float = 0  # all that shows of a worm that the frame or a mask cuts off
    fragment: float = 0  # a part of one worm, lengthwise or crosswise
    merge: float = 0  # more than one worm
    nothing: float = 0

    @property
    def right(self) -> float:
        """That no outline would be better."""
        return self.whole + self.cut


def judged(judge: Network, image: Pyramid, maps: Maps, trace: Trace) -> tuple[Verdict, np.ndarray]:
    """With features of its appearance, by which `peers` tells what else is like it."""
    inputs = evidence(image, maps, trace)
    logits, features = judge(*inputs)
    if _softmax(logits).max() < _SETTLED:
        logits = (logits + judge(*mirrored(*inputs, along=True, across=True))[0]) / 2
    return Verdict(*_softmax(logits).tolist()), features


def evidence(image: Pyramid, maps: Maps, trace: Trace) -> tuple[np.ndarray, np.ndarray]:
    """Five planes of a strip that reaches well beyond the tips and flanks, and the strip's course.

    They are the pixels, the outline, and the finder's foreground, seed and width.
    """
    strip = Strip.along(Guide(trace.midline, trace.width))
    radii = np.full(COLUMNS, -1, np.float32)
    stations = np.linspace(0, len(trace.widths) - 1, strip.guided.sum())
    radii[strip.guided] = np.interp(stations, np.arange(len(trace.widths)), trace.widths) / trace.width / 2
    outline = np.clip((radii - np.abs(ROW_OFFSETS, dtype=np.float32)[:, None]) * ROWS_PER_WIDTH + 0.5, 0, 1)

    curve = rescaled_points(strip.curve, image.shape, maps.seed.shape)
    x, y = grid_along(curve, ROW_OFFSETS * trace.width * maps.seed.shape[1] / image.shape[1])
    foreground, seed, width = (sample(p, x, y) for p in (maps.foreground, maps.seed, maps.extra["width"]))
    misfit = foreground * np.clip(np.log(width / trace.width), -1, 1)
    planes = [strip.pixels(image)[0], 2 * outline, 2 * foreground, 2 * seed, 3 * misfit]
    return np.stack(planes, dtype=np.float32), strip.course()


def mirrored(
    planes: np.ndarray, course: np.ndarray, along: bool, across: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The same question, with other errors."""
    columns, rows = (slice(None, None, -1 if flip else 1) for flip in (along, across))
    bend = -1 if across else 1  # it is towards the same side whichever end comes first
    return planes[:, rows, columns], course[..., columns] * np.array([1, bend])[:, None, None]


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()
