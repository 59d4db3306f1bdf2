"""What a picture's pixels say about how it was taken, whatever its depth, offset and size."""

import math

import cv2
import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.images.marks import without_marks

COLOURS = ("red", "green", "blue")
_SIDE = 256
_MOST_CHANGES = 0.25  # share of the labelled pixels that differ from a labelled neighbour
# Windows in the thumbnail that hide a thin worm, a thick one and a raft, and the step between their samples.
_SCALES = {15: 1, 41: 2, 91: 4}


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    """Float32, at most 256 pixels a side, with any colours kept."""
    height, width = pixels.shape[:2]
    scale = min(1.0, _SIDE / max(height, width))
    return reduced(pixels, (max(1, round(height * scale)), max(1, round(width * scale))))


def reduced(pixels: np.ndarray, shape: Shape) -> np.ndarray:
    """Float32. Means over a whole number of pixels are many times as fast as those over fractions."""
    height, width = shape
    factor = min(math.ceil(pixels.shape[0] / height), 3)
    pixels = pixels if pixels.dtype in (np.uint8, np.uint16) and factor > 1 else pixels.astype(np.float32)
    larger = cv2.resize(pixels, (factor * width, factor * height)).astype(np.float32, copy=False)
    return cv2.resize(larger, (width, height), interpolation=cv2.INTER_AREA)


def darkness_of_objects(plane: np.ndarray) -> float:
    """From 1 (objects darker than their surroundings) to -1 (brighter); 0 for a picture without any."""
    small = thumbnail(plane)
    low, middle, high = np.percentile(small, [0.02, 50, 99.98])
    if high <= low or min(small.shape) < 8:
        return 0.0
    grey = np.clip((small - low) * (255 / (high - low)), 0, 255).astype(np.uint8)
    medians = (cv2.medianBlur(grey[::step, ::step], size // step | 1) for size, step in _SCALES.items())
    details = [cv2.resize(median, grey.shape[::-1]).astype(np.float32) - grey for median in medians]
    noise = max(float(np.median(np.abs(np.diff(grey.astype(np.float32))))), 1.0)
    if np.percentile(np.abs(details[1]), 99.9) < 5 * noise:
        return 0.0
    cubes = [detail * detail * detail for detail in details]  # a power of 3 is far slower
    votes = [float(cube.sum() / max(np.abs(cube).sum(), 1)) for cube in cubes]
    level = (middle - low) / (high - low)
    if level > 0.35:
        # A raft's gaps vote against its worms. The background, which is what is smooth, settles it.
        roughness = cv2.blur(
            cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(np.float32), (9, 9)
        )
        background = np.median(grey[roughness <= np.percentile(roughness, 15)]) / 255
        return float(np.clip(np.mean(votes) + 3 * (background - 0.5), -1, 1))
    # Mostly dark: fluorescence, or a lit well in a dark frame, which only its fine detail gives away.
    return votes[0] if votes[0] > 0.65 else min(float(np.mean(votes)), -0.1)


def is_bright_field(plane: np.ndarray) -> bool:
    return darkness_of_objects(plane) > 0


def is_painted(plane: np.ndarray) -> bool:
    """Whether all that is not 0 lies in patches of one value, as labels do and a camera's pixels do not."""
    inside = (plane[:, 1:] != 0) & (plane[:, :-1] != 0)
    changes = np.count_nonzero(inside & (plane[:, 1:] != plane[:, :-1]))
    return bool(changes <= max(_MOST_CHANGES * np.count_nonzero(inside), 2_000))


def signal_colour(rgb: np.ndarray, usual: str | None = None) -> str | None:
    """The plane that holds a fluorescence picture's signal; None for grey and for colour bright-field.

    The `usual` colour stands unless this picture is clearly of another, so that a faint control is
    measured on the same plane as the rest of its experiment.
    """
    step = max(1, max(rgb.shape[:2]) // (2 * _SIDE))
    small = thumbnail(without_marks(rgb[::step, ::step]))
    _, second, first = np.sort(small.std(axis=(0, 1)))
    if first <= 1.5 * second and not usual:  # what looked like paint may be all the colour that it has
        small = thumbnail(rgb)
    means = small.mean(axis=(0, 1))
    if not np.ptp(small, axis=2).any() or (
        3 * means.min() > means.max() and is_bright_field(small.mean(axis=2))
    ):
        return None
    signal = dict(zip(COLOURS, small.std(axis=(0, 1)) + 1e-3 * means, strict=True))
    strongest = max(signal.values())
    if usual and strongest <= 3 * signal[usual] + 0.01 * small.max():
        return usual
    return next(colour for colour in ("green", "red", "blue") if signal[colour] >= 0.9 * strongest)
