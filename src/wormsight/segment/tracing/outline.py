"""The last look at a traced worm, which places its edges and tips to a fraction of a pixel."""

from dataclasses import dataclass, replace

import numpy as np

from wormsight.geometry.curves import normals, resample, smooth, tangents
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import Network, sigmoid
from wormsight.segment.tracing.strip import scaled_by, straightened, within
from wormsight.segment.tracing.trace import Barrier, Trace, stations_along

ROWS, COLUMNS = 40, 128
_ROWS_PER_WIDTH = 16
_ROW_OFFSETS = (np.arange(ROWS) - (ROWS - 1) / 2) / _ROWS_PER_WIDTH  # from the midline, in widths
_EXTENSION = 1.5  # widths beyond each tip
_LEAST_SOURCE_WIDTH = 14  # pixels across the worm in the copy of the image that is sampled
_SHARPNESS = 2  # so that faint doubt far from the edge adds no width
_TRACE_WEIGHT = 8  # logits for each width that a pixel lies inside the trace
_TIP_TRUST = 0.3  # in the trace's tips, relative to its edges


@dataclass(frozen=True, eq=False)
class Band:
    """The image close around one whole worm, straightened, with the same number of columns for any length."""

    curve: np.ndarray
    width: float

    @classmethod
    def around(cls, midline: np.ndarray, width: float) -> Band:
        line = smooth(resample(midline, COLUMNS // 2), 1)
        first, last = tangents(line)[[2, -3]] * _EXTENSION * width
        return cls(smooth(resample(np.vstack([line[0] - first, line, line[-1] + last]), COLUMNS), 1), width)

    @property
    def offsets(self) -> np.ndarray:
        """Of the rows, in pixels."""
        return _ROW_OFFSETS * self.width

    def values(self, image: Pyramid) -> np.ndarray:
        return straightened(image, self.curve, self.offsets, _LEAST_SOURCE_WIDTH / self.width)


def standardised(values: np.ndarray) -> np.ndarray:
    return scaled_by(values, values)[None]


def outlined(outliner: Network, image: Pyramid, found: Trace, blocked: Barrier | None = None) -> Trace:
    """The trace with better edges and tips. One that the image's edge cuts is left as it is."""
    if not within(found.midline, image.shape, margin=found.width / 2).all():
        return found
    band = Band.around(found.midline, found.width)
    values = standardised(band.values(image))
    # Turned by half a circle, it is the same question with other errors.
    logits = (outliner(values)[0] + outliner(values[:, ::-1, ::-1])[0][::-1, ::-1]) / 2
    inside = sigmoid(_SHARPNESS * (logits + _TRACE_WEIGHT * _depth_in(found, band)))
    rows = inside.sum(axis=0) + 1e-6
    offsets = _ROW_OFFSETS @ inside / rows
    points = band.curve + normals(band.curve) * (offsets * band.width)[:, None]
    reached = inside.max(axis=0) * ~blocked(points) if blocked else inside.max(axis=0)
    stations = stations_along(points, rows * band.width / _ROWS_PER_WIDTH, reached, offsets)
    return replace(found, midline=stations[0], widths=stations[1]) if stations else found


def _depth_in(found: Trace, band: Band) -> np.ndarray:
    """How far inside the trace each pixel of the band lies, in widths; negative outside."""
    margin = _EXTENSION * band.width
    along = np.linspace(-margin, found.length + margin, COLUMNS)
    radius = np.interp(along, np.linspace(0, found.length, len(found.widths)), found.widths) / 2
    to_tip = np.minimum(along, found.length - along)
    return np.minimum(radius - np.abs(band.offsets)[:, None], _TIP_TRUST * to_tip) / band.width
