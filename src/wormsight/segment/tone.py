"""Raw pixels to what a network sees, the same for any bit depth, gain and offset."""

import cv2
import numpy as np

from wormsight.geometry.scaling import resized, scaled_shape

_SURVEY_PIXELS = 400 * 400
_MOST_COMPRESSION = 300


def toned(image: np.ndarray) -> np.ndarray:
    """Float32 from about 0 to 1.

    The curve is a logarithm whose knee lies at the median. That leaves bright-field nearly linear, and
    lifts dim worms in fluorescence, where the median is the dark background.
    """
    values = image.astype(np.float32)
    survey = resized(values, scaled_shape(values.shape, 1 / np.ceil(np.sqrt(values.size / _SURVEY_PIXELS))))
    survey = cv2.medianBlur(survey, 3)  # hot pixels must not set the range
    low, high = float(survey.min()), float(survey.max())
    if not high > low:
        return np.zeros_like(values)
    knee = max(float(np.median(survey[::2, ::2])) - low, (high - low) / _MOST_COMPRESSION)
    values -= low - knee
    values /= knee
    np.log(np.clip(values, 0.5, 1 + 2 * (high - low) / knee, out=values), out=values)
    values /= float(np.log1p((high - low) / knee))
    return values
