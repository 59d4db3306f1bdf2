"""What the finder saw and no trace explains: a sign of missed worms, and of worms traced only in part."""

import cv2
import numpy as np

from wormsight.geometry.curves import tangents
from wormsight.geometry.mask import Mask, Shape, masks_of_labels
from wormsight.geometry.pieces import pieces_of
from wormsight.geometry.scaling import rescaled_mask, rescaled_points
from wormsight.geometry.tube import tube_outline
from wormsight.segment.maps import Maps
from wormsight.segment.tracing.trace import Trace
from wormsight.worm import Flag, Worm

SEED = 0.5  # the probability from which a cell counts as midline
_CLEAR_FOREGROUND = 0.6
_LEAST_TANGLE = 10  # square widths: about one worm


class Leftovers:
    def __init__(self, unexplained: np.ndarray, maps: Maps, shape: Shape) -> None:
        self.shape, self.width_map = shape, maps.extra["width"]
        self.seed = Mask(0, 0, unexplained & (maps.seed > SEED))
        clear = unexplained & (maps.foreground > _CLEAR_FOREGROUND)
        self.pieces, self.cells = pieces_of(
            cv2.morphologyEx(clear.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
        )
        self.areas = self.cells * np.prod(shape) / clear.size

    def tangles(self) -> list[Worm]:
        """Each piece as large as a worm, or larger, as one flagged object."""
        on = self.pieces > 0
        widths = np.bincount(self.pieces[on], self.width_map[on], len(self.cells)) / np.maximum(self.cells, 1)
        large = self.areas > _LEAST_TANGLE * widths**2
        masks = masks_of_labels(self.pieces * large[self.pieces]) if large.any() else []
        return [
            Worm(rescaled_mask(mask, on.shape, self.shape), confidence=0, flags=frozenset({Flag.TANGLE}))
            for mask in masks
        ]

    def run_on_from(self, trace: Trace) -> bool:
        """Whether loose midline runs on for a width beyond a tip, straight ahead or bending."""
        ahead = np.outer(np.exp(1j * np.linspace(-0.8, 0.8, 9)), np.linspace(0.5, 1.5, 5) * trace.width)
        for line in (trace.midline, trace.midline[::-1]):
            rays = (line[-1] @ (1, 1j) + ahead * (tangents(line)[-1] @ (1, 1j))).ravel()
            points = self._on_map(np.column_stack([rays.real, rays.imag]))
            if self.seed.contains(points).reshape(ahead.shape).all(axis=1).any():
                return True
        return False

    def area_beside(self, trace: Trace) -> float:
        """Of the largest piece that touches the trace, in pixels."""
        around = self._on_map(tube_outline(trace.midline, trace.widths + trace.width))
        x, y = np.clip(np.rint(around).astype(int), 0, np.subtract(self.pieces.shape[::-1], 1)).T
        return float(self.areas[self.pieces[y, x]].max())

    def _on_map(self, points: np.ndarray) -> np.ndarray:
        return rescaled_points(points, self.shape, self.pieces.shape)
