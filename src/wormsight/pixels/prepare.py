"""From raw pixels to the 8-bit picture that the filters see. It serves segmentation and is never measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Shape

Region = tuple[int, int, int, int]  # x, y, width, height
_CLIPPED_PERCENT = 1.0


@dataclass(frozen=True)
class Levels:
    """Brightness and contrast: a mean and a standard deviation, in grey levels from 0 to 255."""

    mean: float
    sd: float

    def __post_init__(self) -> None:
        if not (0 <= self.mean <= 255 and 0 < self.sd <= 255):
            raise WormsightError(
                "Adjusting needs a mean from 0 to 255 and an SD above 0 and up to 255, "
                f"not mean {self.mean:g} and SD {self.sd:g}."
            )

    @classmethod
    def of(cls, reference: np.ndarray, region: Region | None = None) -> Levels:
        """Those of a reference image, or of a part of it. A deeper image is stretched to 8 bits first."""
        pixels = eight_bit(reference)
        if region:
            (x, y, width, height), (rows, columns) = region, pixels.shape
            if min(x, y) < 0 or min(width, height) < 2 or x + width > columns or y + height > rows:
                raise WormsightError(
                    f"The region must be at least 2 x 2 pixels and lie inside the {columns} x {rows} image."
                )
            pixels = pixels[y : y + height, x : x + width]
        if pixels.min() == pixels.max():
            raise WormsightError("The reference has one grey level only, so it gives no contrast.")
        return cls(float(pixels.mean()), float(pixels.std(ddof=1)))

    @classmethod
    def suiting(cls, images: Sequence[np.ndarray]) -> Levels:
        """Those at which such images fill 8 bits, whatever their depth, so that dim worms keep detail."""
        found = []
        for image in images:
            low, high = np.percentile(image, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
            if image.min() < image.max():
                # Where worms are very few, both percentiles lie in the background's noise.
                sd = image.std(ddof=1, dtype=float)
                found.append(np.array([image.mean() - low, sd]) * 255 / max(high - low, 4 * sd))
        if not found:
            raise WormsightError("Every training image is blank: it has one grey level only.")
        return cls(*np.clip(np.median(found, axis=0), 0, 255).tolist())


def prepared(image: np.ndarray, shape: Shape, levels: Levels | None) -> np.ndarray:
    """Scaled to `shape`, adjusted to `levels` if there are any, in 8 bits."""
    small = resized(image, shape)
    return eight_bit(small) if levels is None else adjusted(small, levels)


def resized(image: np.ndarray, shape: Shape) -> np.ndarray:
    """ImageJ's bilinear scaling with averaging."""
    if image.shape == shape:
        return image
    down, across = (_weights(old, new) for old, new in zip(image.shape, shape, strict=True))
    return _like(image, np.ascontiguousarray((across @ (down @ image).T).T))


def adjusted(image: np.ndarray, levels: Levels) -> np.ndarray:
    values = image.astype(float)
    gain = levels.sd / values.std(ddof=1) if values.min() < values.max() else 0.0
    return _rounded(np.clip((values - values.mean()) * gain + levels.mean, 0, 255)).astype(np.uint8)


def noise_share(image: np.ndarray) -> float:
    """The pixels' noise as a share of the image's SD. Adjusting keeps it, so it is high in a dim image."""
    values = image.astype(np.float32)
    steps = np.abs(values[:, 2:] - values[:, :-2]).ravel()
    if not (steps.size and (sd := float(values.std()))):
        return 0.0
    return float(steps[steps <= np.percentile(steps, 90)].mean()) / sd


def background_offset(image: np.ndarray) -> float:
    """How far the median lies from the mean, in SDs."""
    return float((np.median(image) - image.mean()) / (image.std() or 1))


def stretched(image: np.ndarray) -> np.ndarray:
    """The image's own range spread over 0 to 255."""
    low, high = float(image.min()), float(image.max())
    is_table = image.dtype == np.uint8  # far quicker, and the entropy asks at every scale
    values = np.arange(256.0).clip(low, high) if is_table else image.astype(float)
    spread = _rounded((values - low) * (255 / (high - low) if high > low else 0)).astype(np.uint8)
    return cv2.LUT(image, spread) if is_table else spread


def eight_bit(image: np.ndarray) -> np.ndarray:
    return image if image.dtype == np.uint8 else stretched(image)


def _weights(old: int, new: int) -> sparse.csr_array:
    step = old / new
    reach = max(step, 1.0)
    centres = (np.arange(new)[:, None] + 0.5) * step - 0.5
    sources = np.floor(centres - reach) + np.arange(int(2 * reach) + 2)
    weights = np.maximum(1 - np.abs(sources - centres) / reach, 0)
    weights /= weights.sum(axis=1, keepdims=True)
    cells = np.indices(sources.shape)[0].ravel(), np.clip(sources, 0, old - 1).astype(int).ravel()
    return sparse.csr_array((weights.ravel(), cells), shape=(new, old))


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.floor(values + 0.5)


def _like(image: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (values if image.dtype.kind == "f" else _rounded(values)).astype(image.dtype)
