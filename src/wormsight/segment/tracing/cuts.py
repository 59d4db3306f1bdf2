"""Boundary strokes as walls that no traced worm crosses."""

from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.curves import tangents
from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.scaling import rescaled_points
from wormsight.segment.maps import MapEdits
from wormsight.segment.strokes import painted
from wormsight.segment.tracing.trace import Trace


class Cuts:
    def __init__(self, map_edits: MapEdits, map_shape: Shape, image_shape: Shape) -> None:
        self.image_shape, self.map_shape = image_shape, map_shape
        self._coarse = Mask.of(self.on(map_edits, map_shape, image_shape))
        self._fine = Mask.of(self.on(map_edits, image_shape, image_shape)) if self else self._coarse

    @staticmethod
    def on(map_edits: MapEdits, shape: Shape, image_shape: Shape) -> np.ndarray:
        # Only a stroke's middle line cuts, so that a thick brush takes no area from a worm.
        lines = MapEdits(tuple(s if s.erase else replace(s, radius=0) for s in map_edits.strokes))
        return painted(lines, "boundary", shape, image_shape) > 0

    def __bool__(self) -> bool:
        return bool(self._coarse.area)

    def blocks(self, points: np.ndarray) -> np.ndarray:
        return self._coarse.contains(rescaled_points(points, self.image_shape, self.map_shape))

    def touch(self, found: Trace) -> bool:
        """Whether a cut lies just beyond one of its tips."""
        if not self:
            return False
        ahead = tangents(found.midline)[[0, -1]] * [[-found.width], [found.width]]
        points = found.midline[[0, -1]] + np.linspace(0, 1, 12)[:, None, None] * ahead
        return bool(self.blocks(points.reshape(-1, 2)).any())

    def trimmed(self, mask: Mask, midline: np.ndarray) -> Mask:
        """The mask without what lies beyond a cut, as seen from its midline."""
        wall = self._fine.window(mask.top, mask.left, mask.bottom, mask.right) if self else None
        if wall is None or not wall.any():
            return mask
        _, pieces = cv2.connectedComponents((mask.pixels & ~wall).view(np.uint8), connectivity=4)
        x, y = (np.rint(midline[mask.contains(midline)]).astype(int) - (mask.left, mask.top)).T
        return Mask.of(np.isin(pieces, pieces[y, x]) & (pieces > 0), mask.top, mask.left)
