"""The image straightened along a guide and scaled to the worm, so that all worms look alike to the tracer."""

import cmath
from dataclasses import dataclass

import cv2
import numpy as np

from wormsight.geometry.curves import as_complex, as_points, curve_length, headings, resample, smooth
from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import Pyramid, rescaled_points
from wormsight.geometry.straighten import grid_along, straighten

ROWS, COLUMNS = 64, 192
ROWS_PER_WIDTH, COLUMNS_PER_WIDTH = 16, 8
ROW_OFFSETS = (np.arange(ROWS) - (ROWS - 1) / 2) / ROWS_PER_WIDTH  # from the guide, in widths
CELL_OFFSETS = ROW_OFFSETS.reshape(-1, 2).mean(axis=1)  # the same for the tracer's output
_LEAST_EXTENSION = 2.0  # widths beyond each end of the guide
_LEAST_SOURCE_WIDTH = 11  # pixels across the worm in the copy of the image that is sampled
_FROM_MIDDLE = np.abs(np.arange(COLUMNS) - (COLUMNS - 1) / 2)
_FADING = COLUMNS_PER_WIDTH * (1 - np.exp(-np.arange(COLUMNS) / COLUMNS_PER_WIDTH))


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
        middle = as_complex(smooth(resample(guide.points, count), 3))
        extra = (COLUMNS - count) // 2
        curve = np.concatenate(
            [_continuation(middle[::-1], extra, spacing)[::-1], middle, _continuation(middle, extra, spacing)]
        )
        return cls(as_points(curve), spacing, guide.width, count / 2 > _FROM_MIDDLE)

    def pixels(self, image: Pyramid) -> np.ndarray:
        """(1, rows, columns), standardised around the guide, and 0 beyond the image's edge."""
        offsets, extra = ROW_OFFSETS * self.width, int(self.guided.argmax())
        values = straightened(image, self.curve, offsets, _LEAST_SOURCE_WIDTH / self.width)
        values = scaled_by(values, values[ROWS // 8 : -ROWS // 8, extra : COLUMNS - extra])
        values.clip(-5, 5, out=values)
        if not within(self.curve, image.shape, margin=2 * self.width).all():
            values *= _inside(*grid_along(self.curve, offsets), image.shape)
        return values[None]

    def course(self) -> np.ndarray:
        """(2, 1, columns): where the guide is, and the bend that straightening took out."""
        along, course = headings(self.curve), np.zeros((2, 1, COLUMNS))
        turn = along[2:] * along[:-2].conj()
        course[0, 0] = self.guided
        course[1, 0, 1:-1] = (np.arctan2(turn.imag, turn.real) * (self.width / self.spacing)).clip(-3, 3)
        return course


def scaled_by(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """In standard deviations from the sample's mean."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(sample))
    return (values - mean) / (deviation + 0.005)


def straightened(image: Pyramid, curve: np.ndarray, offsets: np.ndarray, least_scale: float) -> np.ndarray:
    """Read from the smallest halving that will do. The curve and offsets are in the full image's pixels."""
    level = image.level(least_scale)
    on_level = rescaled_points(curve, image.shape, level.shape)
    return straighten(level, on_level, offsets * level.shape[1] / image.shape[1])


def within(points: np.ndarray, shape: Shape, margin: float = 0) -> np.ndarray:
    return _inside(points[..., 0], points[..., 1], shape, margin)


def _inside(x: np.ndarray, y: np.ndarray, shape: Shape, margin: float = 0) -> np.ndarray:
    low = margin - 0.5
    return (x > low) & (y > low) & (x < shape[1] - 1 - low) & (y < shape[0] - 1 - low)


def _continuation(line: np.ndarray, count: int, spacing: float) -> np.ndarray:
    """Complex points beyond the last, with its bend fading out over about a worm's width."""
    reach = min(COLUMNS_PER_WIDTH * 3 // 4, len(line) - 1)
    end, near, *far = line[::-reach][:3].tolist()
    bend = cmath.phase((end - near) * (near - far[0]).conjugate()) / reach if far else 0.0
    heading = cmath.phase(end - near) + bend * reach / 2
    return end + cmath.rect(spacing, heading) * np.add.accumulate(np.exp(1j * bend * _FADING[:count]))
