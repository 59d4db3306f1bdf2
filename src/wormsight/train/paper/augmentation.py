"""The paper's random changes: geometric ones to the image and its targets alike, the others to the image."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.train.paper.settings import PAPER_SIZE, Augmentation
from wormsight.train.recipe import Arrays

_BLUR = (0.5, 1.5)  # sigma, in pixels at the paper's size


def augmented(sample: Arrays, settings: Augmentation, rng: Generator) -> Arrays:
    """`image`, `maps` and `known` are square stacks of float32. The canvas around the image is background."""
    size = sample["image"].shape[-1]
    matrix = _random_matrix(size, settings, rng)

    def moved(plane: np.ndarray, canvas: float) -> np.ndarray:
        return cv2.warpAffine(plane, matrix, (size, size), borderValue=(canvas,))

    image = np.stack([moved(plane, float(np.median(plane[::4, ::4]))) for plane in sample["image"]])
    image *= rng.uniform(1 - settings.brightness, 1 + settings.brightness)
    mean = image.mean(axis=(1, 2), keepdims=True)
    image = mean + (image - mean) * rng.uniform(1 - settings.contrast, 1 + settings.contrast)
    if rng.random() < settings.blur_probability:
        sigma = rng.uniform(*_BLUR) * size / PAPER_SIZE
        image = np.stack([cv2.GaussianBlur(plane, (0, 0), sigma) for plane in image])
    return {
        "image": image.clip(0, 1),
        "maps": np.stack([moved(plane, 0) for plane in sample["maps"]]),
        "known": np.stack([moved(plane, 1) for plane in sample["known"]]),
    }


def _random_matrix(size: int, settings: Augmentation, rng: Generator) -> np.ndarray:
    """Zoom out and place, flip, then turn and scale, as one resampling."""
    zoom = rng.uniform(*settings.zoom_out) if rng.random() < settings.zoom_out_probability else 1
    shift = rng.uniform(-1, 1, 2) * size * (1 - zoom) / 2
    flips = np.where(rng.random(2) < settings.flip_probability, -1, 1)
    angle, scale = rng.uniform(-settings.rotation, settings.rotation), rng.uniform(*settings.scale)
    linear = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2] * flips
    centre = np.full(2, (size - 1) / 2)
    return np.column_stack([zoom * linear, centre + linear @ (shift - zoom * centre)])
