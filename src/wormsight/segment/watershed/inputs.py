"""A field as a watershed model's network sees it, in training and in use."""

import numpy as np

from wormsight.errors import Option, WormsightError
from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import resized
from wormsight.images.field import Field
from wormsight.segment.tone import toned
from wormsight.segment.watershed.settings import WatershedSettings


def network_input(field: Field, settings: WatershedSettings, shape: Shape) -> np.ndarray:
    """Float32 (channels, height, width), from about 0 to 1."""
    if missing := [name for name in settings.more_channels if name not in field.channels]:
        raise WormsightError(
            f"The model also reads a channel called {missing[0]!r}, but this image has only"
            f" {', '.join(field.channels)}. Name the channels with ",
            Option("channels"),
            ".",
        )
    tone = toned if settings.tone == "adaptive" else _share_of_full_scale
    planes = field.image, *(field.channels[name] for name in settings.more_channels)
    return np.stack([resized(tone(plane), shape) for plane in planes])


def _share_of_full_scale(image: np.ndarray) -> np.ndarray:
    """Eight bits are divided by 255, as in SegBio; deeper pixels by the depth that they use."""
    brightest = float(image.max())
    if image.dtype.kind == "f" and brightest <= 1:
        return image.astype(np.float32)
    return image.astype(np.float32) / max(255, 2 ** int(brightest).bit_length() - 1)
