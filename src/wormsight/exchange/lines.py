"""The width of a worm of which only the midline was drawn."""

from functools import cache

import numpy as np

from wormsight.geometry.curves import curve_length
from wormsight.images.field import Field
from wormsight.images.width import width_along
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.tracing.model import TracingModel

_USUAL_RATIO = 15  # length / width
_LEAST_CONFIDENCE = 0.3


def width_of_line(field: Field, line: np.ndarray) -> float:
    """That of the worm which the shipped model traces along it, or else from the image's edges."""
    for guess in (curve_length(line) / _USUAL_RATIO, None):
        worm = _model().propose(field, line.tolist(), guess)
        if worm and worm.confidence >= _LEAST_CONFIDENCE and worm.mask.contains(line).mean() > 0.5:
            return worm.width
    return width_along(field.image, line)


@cache
def _model() -> TracingModel:
    return TracingModel(ModelFile.read(SHIPPED_MODEL), threads=1)
