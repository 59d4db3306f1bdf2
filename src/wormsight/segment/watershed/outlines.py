"""From a label image at the maps' resolution to masks without its staircase, at the image's."""

import cv2
import numpy as np

from wormsight.geometry.mask import Mask, Shape

_MARGIN = 3  # map pixels
_SOFTNESS = 0.8  # map pixels, of the line between two objects
_STEEPEST = 4.0  # logits from the threshold; beyond that they say nothing of where the edge lies


def full_size_masks(
    labels: np.ndarray, foreground: np.ndarray, threshold: float, image_shape: Shape
) -> dict[int, Mask]:
    """By label. The outer edge is where the interpolated foreground probability crosses the threshold."""
    from scipy.ndimage import find_objects

    boxes = {label: box for label, box in enumerate(find_objects(labels), start=1) if box is not None}
    if labels.shape == image_shape:
        return {k: Mask.of(labels[box] == k, box[0].start, box[1].start) for k, box in boxes.items()}
    level = np.clip(_logit(foreground) - _logit(np.float32(threshold)), -_STEEPEST, _STEEPEST)
    overruled = (level > 0) != (labels > 0)
    level[overruled] = np.where(labels[overruled] > 0, _STEEPEST, -_STEEPEST)
    masks = {label: _enlarged(label, box, labels, level, image_shape) for label, box in boxes.items()}
    return {label: mask for label, mask in masks.items() if mask.area}


def _logit(probability: np.ndarray | np.float32) -> np.ndarray:
    probability = np.clip(probability, 1e-5, 1 - 1e-5, dtype=np.float32)
    return np.log(probability / (1 - probability))


def _enlarged(
    label: int, box: tuple[slice, slice], labels: np.ndarray, level: np.ndarray, image_shape: Shape
) -> Mask:
    start = np.maximum([axis.start - _MARGIN for axis in box], 0)
    stop = np.minimum([axis.stop + _MARGIN for axis in box], labels.shape)
    window = slice(start[0], stop[0]), slice(start[1], stop[1])
    step = np.divide(labels.shape, image_shape)
    corner = np.floor(start / step).astype(int)
    height, width = np.minimum(np.ceil(stop / step).astype(int), image_shape) - corner
    y, x = (corner + 0.5) * step - 0.5 - start
    matrix = np.array([[step[1], 0, x], [0, step[0], y]])

    def positive(plane: np.ndarray) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return (
            cv2.warpAffine(plane, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE) > 0
        )

    pixels = positive(level[window])
    own = labels[window] == label
    others = (labels[window] > 0) & ~own
    if others.any():
        pixels &= positive(cv2.GaussianBlur(own.astype(np.float32) - others, (0, 0), _SOFTNESS))
    return Mask.of(pixels, *corner)
