"""Raw pixels to what a network sees, the same for any bit depth, gain and offset."""

import cv2
import numpy as np

from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import Pyramid, resized, scaled_shape

_SURVEY_PIXELS = 400 * 400
_MOST_COMPRESSION = 300


class TonedPyramid(Pyramid):
    """Float32 from about 0 to 1. Only the halvings that are asked for are toned, seldom the full image.

    The curve is a logarithm whose knee lies at the median. That leaves bright-field nearly linear, and
    lifts dim worms in fluorescence, where the median is the dark background.
    """

    def __init__(self, image: np.ndarray) -> None:
        # Exact for whole numbers, so an 8-bit image and its 16-bit copy give the very same worms.
        values = np.subtract(image, image.min(), dtype=np.float32)
        values = _whole_levels(values) if image.dtype.kind == "f" else values
        values /= values.max() or 1
        super().__init__(values)
        step = np.ceil(np.sqrt(values.size / _SURVEY_PIXELS))
        # The median keeps hot pixels from setting the range.
        survey = cv2.medianBlur(resized(values, scaled_shape(values.shape, 1 / step)), 3)
        self._low, self._range = float(survey.min()), float(survey.max() - survey.min())
        self._knee = max(float(np.median(survey[::2, ::2])) - self._low, self._range / _MOST_COMPRESSION)
        self._toned: dict[Shape, np.ndarray] = {}

    def level(self, scale: float) -> np.ndarray:
        light = super().level(scale)
        if light.shape not in self._toned:
            self._toned[light.shape] = self._curve(light) if self._range > 0 else np.zeros_like(light)
        return self._toned[light.shape]

    def _curve(self, light: np.ndarray) -> np.ndarray:
        values = light - (self._low - self._knee)
        values /= self._knee
        np.log(np.clip(values, 0.5, 1 + 2 * self._range / self._knee, out=values), out=values)
        values /= float(np.log1p(self._range / self._knee))
        return values


def _whole_levels(values: np.ndarray) -> np.ndarray:
    """Undo the rounding of an 8-bit image saved as floats, which the 8-bit networks would amplify."""
    gaps = np.diff(np.unique(values[::8, ::8]))
    if not 0 < len(gaps) < 256:
        return values
    levels = values / gaps.min()
    whole = np.rint(levels)
    return whole if np.abs(levels - whole).max() < 0.02 else values


def toned(image: np.ndarray) -> np.ndarray:
    return TonedPyramid(image).level(1)
