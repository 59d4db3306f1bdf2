"""The scale at which the network for round objects sees an image."""

import numpy as np

from wormsight.geometry.mask import Shape, pieces_of
from wormsight.geometry.scaling import scaled_shape

ROUND_DIAMETER = 24.0  # pixels that a typical object has in the network's input
_MOST_ENLARGEMENT = 4.0
_MOST_ENLARGED_PIXELS = 100e6


def scale_for(diameter: float) -> float:
    return min(ROUND_DIAMETER / diameter, _MOST_ENLARGEMENT)


def input_shape(shape: Shape, diameter: float) -> Shape:
    """Even, so that maps of half its size span the image exactly."""
    scale = min(scale_for(diameter), max(1, np.sqrt(_MOST_ENLARGED_PIXELS / shape[0] / shape[1])))
    height, width = scaled_shape(shape, scale / 2)
    return 2 * height, 2 * width


def measured_diameter(logits: np.ndarray, image_shape: Shape) -> float | None:
    """Of the median object, in pixels of the image. The fourth map is the logarithm of the diameter."""
    seeds, areas = pieces_of(logits[2] > 0)
    if len(areas) < 2:
        return None
    means = np.bincount(seeds.ravel(), logits[3].ravel())[1:] / areas[1:]
    return float(np.exp(np.median(means))) * image_shape[0] / (2 * logits.shape[1])
