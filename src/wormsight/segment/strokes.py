"""A person's strokes, laid over a model's maps."""

import cv2
import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import rescaled_points
from wormsight.segment.maps import MapEdits, Maps


def painted(map_edits: MapEdits, layer: str, map_shape: Shape, image_shape: Shape) -> np.ndarray:
    """+1 where the layer was last painted, -1 where it was last erased, 0 elsewhere."""
    plane = np.zeros(map_shape, np.int8)
    scale = np.sqrt(plane.size / (image_shape[0] * image_shape[1]))
    for stroke in map_edits.strokes:
        if stroke.layer == layer:
            points = rescaled_points(np.array([stroke.points[0], *stroke.points]), image_shape, map_shape)
            # Two pixels at least, or a diagonal stroke would not part what it crosses.
            thickness = max(2, round(2 * stroke.radius * scale))
            cv2.polylines(
                plane, [np.rint(points).astype(np.int32)], False, -1 if stroke.erase else 1, thickness
            )
    return plane


def layers(maps: Maps, map_edits: MapEdits, image_shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The boundary and seed layers as a person sees and edits them, at the maps' resolution."""

    def edited(layer: str, probability: np.ndarray) -> np.ndarray:
        paint = painted(map_edits, layer, probability.shape, image_shape)
        return np.where(paint == 0, probability > 0.5, paint > 0)

    return edited("boundary", maps.boundary), edited("seed", maps.seed)
