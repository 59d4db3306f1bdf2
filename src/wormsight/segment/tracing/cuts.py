"""Boundary strokes as walls that no traced worm crosses."""

from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.scaling import rescaled_points
from wormsight.segment.maps import Guidance
from wormsight.segment.strokes import painted


class Cuts:
    def __init__(self, guidance: Guidance, map_shape: Shape, image_shape: Shape) -> None:
        # Only a stroke's middle line cuts, so that a thick brush takes no area from a worm.
        lines = Guidance(tuple(s if s.erase else replace(s, radius=0) for s in guidance.strokes))
        self.image_shape = image_shape
        self.on_map = painted(lines, "boundary", map_shape, image_shape) > 0
        self._coarse = Mask.of(self.on_map)
        self._fine = (
            Mask.of(painted(lines, "boundary", image_shape, image_shape) > 0) if self else self._coarse
        )

    def __bool__(self) -> bool:
        return bool(self._coarse.area)

    def blocks(self, points: np.ndarray) -> np.ndarray:
        return self._coarse.contains(rescaled_points(points, self.image_shape, self.on_map.shape))

    def trimmed(self, mask: Mask, midline: np.ndarray) -> Mask:
        """The mask without what lies beyond a cut, as seen from its midline."""
        wall = self._fine.window(mask.top, mask.left, mask.bottom, mask.right) if self else None
        if wall is None or not wall.any():
            return mask
        _, pieces = cv2.connectedComponents((mask.pixels & ~wall).view(np.uint8), connectivity=4)
        x, y = (np.rint(midline[mask.contains(midline)]).astype(int) - (mask.left, mask.top)).T
        return Mask.of(np.isin(pieces, pieces[y, x]) & (pieces > 0), mask.top, mask.left)
