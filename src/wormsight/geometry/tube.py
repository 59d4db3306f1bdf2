"""From a midline and its widths to a mask."""

import numpy as np

from wormsight.geometry.curves import normals
from wormsight.geometry.mask import Mask, Shape
from wormsight.geometry.polygons import polygon_mask


def tube_outline(midline: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The closed outline: down one side and back up the other."""
    half = normals(midline) * widths[:, None] / 2
    return np.concatenate([midline + half, (midline - half)[::-1]])


def tube_mask(midline: np.ndarray, widths: np.ndarray, shape: Shape) -> Mask:
    return polygon_mask(tube_outline(midline, widths), shape)
