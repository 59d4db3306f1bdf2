"""The image straightened along a guide and scaled to the worm, so that all worms look alike to the tracer."""

from dataclasses import dataclass

import numpy as np

from wormsight.geometry.curves import curve_length, normals, resample, smooth, tangents
from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import Pyramid, rescaled_points
from wormsight.geometry.straighten import straighten

ROWS, COLUMNS = 64, 192
ROWS_PER_WIDTH, COLUMNS_PER_WIDTH = 16, 8
ROW_OFFSETS = (np.arange(ROWS) - (ROWS - 1) / 2) / ROWS_PER_WIDTH  # from the guide, in widths
CELL_OFFSETS = ROW_OFFSETS.reshape(-1, 2).mean(axis=1)  # the same for the tracer's output
_LEAST_EXTENSION = 2.0  # widths beyond each end of the guide
_LEAST_SOURCE_WIDTH = 11  # pixels across the worm in the copy of the image that is sampled


@dataclass(frozen=True, eq=False)
class Guide:
    """A rough stretch of midline. It asks for the worm that lies under its middle."""

    points: np.ndarray
    width: float  # a guess at the worm's greatest


@dataclass(frozen=True, eq=False)
class Strip:
    curve: np.ndarray  # one image point for each column: the guide, continued at both ends
    spacing: float  # pixels between columns
    width: float
    guided: np.ndarray  # whether each column lies on the guide itself

    @classmethod
    def along(cls, guide: Guide) -> Strip:
        length = max(curve_length(guide.points), 1e-3)
        spacing = max(
            guide.width / COLUMNS_PER_WIDTH, (length + 2 * _LEAST_EXTENSION * guide.width) / COLUMNS
        )
        count = max(2, 2 * round(length / spacing / 2))
        middle = smooth(resample(guide.points, count), 3)
        extra = (COLUMNS - count) // 2
        curve = np.concatenate(
            [_continuation(middle[::-1], extra, spacing)[::-1], middle, _continuation(middle, extra, spacing)]
        )
        return cls(curve, spacing, guide.width, np.abs(np.arange(COLUMNS) - (COLUMNS - 1) / 2) < count / 2)

    def pixels(self, image: Pyramid) -> np.ndarray:
        """(1, rows, columns), standardised around the guide, and 0 beyond the image's edge."""
        values = straightened(image, self.curve, ROW_OFFSETS * self.width, _LEAST_SOURCE_WIDTH / self.width)
        near = values[ROWS // 8 : -ROWS // 8, self.guided]
        values = np.clip((values - near.mean()) / (near.std() + 0.005), -5, 5)
        if (at_edge := ~within(self.curve, image.shape, margin=2 * self.width)).any():
            across = self.width * normals(self.curve)[at_edge]
            values[:, at_edge] *= within(
                self.curve[at_edge] + ROW_OFFSETS[:, None, None] * across, image.shape
            )
        return values[None]

    def course(self) -> np.ndarray:
        """(2, 1, columns): where the guide is, and the bend that straightening took out."""
        along = tangents(self.curve) @ (1, 1j)
        bend = np.angle(along[2:] * along[:-2].conj()) * self.width / (2 * self.spacing)
        return np.stack([self.guided, np.concatenate([[0], np.clip(2 * bend, -3, 3), [0]])])[:, None]


def straightened(image: Pyramid, curve: np.ndarray, offsets: np.ndarray, least_scale: float) -> np.ndarray:
    """Read from the smallest halving that will do. The curve and offsets are in the full image's pixels."""
    level = image.level(least_scale)
    on_level = rescaled_points(curve, image.shape, level.shape)
    return straighten(level, on_level, offsets * level.shape[1] / image.shape[1])


def within(points: np.ndarray, shape: Shape, margin: float = 0) -> np.ndarray:
    x, y, low = points[..., 0], points[..., 1], margin - 0.5
    return (x > low) & (y > low) & (x < shape[1] - 1 - low) & (y < shape[0] - 1 - low)


def _continuation(points: np.ndarray, count: int, spacing: float) -> np.ndarray:
    """Points beyond the last, with its bend fading out over about a worm's width."""
    reach = min(COLUMNS_PER_WIDTH * 3 // 4, len(points) - 1)
    last = (points[-1] - points[-1 - reach]) @ (1, 1j)
    bend = 0.0
    if len(points) > 2 * reach:
        bend = (
            float(np.angle(last * np.conj((points[-1 - reach] - points[-1 - 2 * reach]) @ (1, 1j)))) / reach
        )
    fading = COLUMNS_PER_WIDTH * (1 - np.exp(-np.arange(count) / COLUMNS_PER_WIDTH))
    heading = np.angle(last) + bend * (reach / 2 + fading)
    return points[-1] + spacing * np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
