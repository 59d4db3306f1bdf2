"""The outline that ImageJ fills for each kind of ROI."""

from itertools import pairwise

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from wormsight.errors import WormsightError

_MOVE, _CLOSE = 0, 4  # steps of a composite path; 1 to 3 are Bezier curves with that many further points
_PIECES = np.linspace(0, 1, 33)[1:, None]  # of a curve


def rings_of_roi(roi: ImagejRoi) -> list[np.ndarray]:
    if roi.multi_coordinates is not None:
        return _path(roi.multi_coordinates.tolist())
    if roi.roitype in (ROI_TYPE.OVAL, ROI_TYPE.RECT):
        low, high = np.array([[roi.left, roi.top], [roi.right, roi.bottom]], float)
        corner = np.inf if roi.roitype == ROI_TYPE.OVAL else roi.rounded_rect_arc_size
        return [_rounded_box(low, high, np.minimum(high - low, corner) / 2)]
    return [points_of_roi(roi, closed=True)]


def points_of_roi(roi: ImagejRoi, closed: bool) -> np.ndarray:
    """After "Fit Spline" the file holds only a cubic spline's knots, spaced by their distances' roots."""
    points = np.asarray(roi.coordinates(), float)
    if not roi.options & ROI_OPTIONS.SPLINE_FIT or len(points) < 3 or not np.isfinite(points).all():
        return points
    from scipy.interpolate import CubicSpline

    knots = np.vstack([points, points[:1]]) if closed else points
    steps = np.linalg.norm(np.diff(knots, axis=0), axis=1)
    along = np.append(0, np.cumsum(np.maximum(np.sqrt(steps), 0.001)))
    spline = CubicSpline(along, knots, bc_type="periodic" if closed else "natural")
    return spline(np.linspace(0, along[-1], int(np.clip(steps.sum() / 2, 100, 100_000))))


def _rounded_box(low: np.ndarray, high: np.ndarray, radii: np.ndarray) -> np.ndarray:
    angles = (np.arange(256) + 0.5) * np.pi / 128
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.where(ways > 0, high - radii, low + radii) + ways * radii


def _path(numbers: list[float]) -> list[np.ndarray]:
    rings: list[list[np.ndarray]] = []
    at = 0
    while at < len(numbers):
        step = numbers[at]
        if step not in range(5) or not (rings or step == _MOVE):
            raise WormsightError("a composite ROI is damaged")
        count = {_MOVE: 1, _CLOSE: 0}.get(int(step), int(step))
        points = np.reshape(numbers[at + 1 : at + 1 + 2 * count], (count, 2))
        at += 1 + 2 * count
        if step == _MOVE:
            rings.append([points])
        elif count:
            rings[-1].append(points if count == 1 else _bezier([rings[-1][-1][-1], *points]))
    return [np.vstack(ring) for ring in rings]


def _bezier(points: list[np.ndarray]) -> np.ndarray:
    while len(points) > 1:
        points = [a + _PIECES * (b - a) for a, b in pairwise(points)]
    return points[0]
