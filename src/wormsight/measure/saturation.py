"""The value at which a camera clips, which a file's data type does not tell."""

import numpy as np

_DEPTHS = (8, 10, 11, 12, 14, 15, 16)
# Each depth as it is, and shifted to the top of 16 bits; 1 is the full scale of a float image.
_FULL_SCALES = {2**bits - 1 for bits in _DEPTHS} | {2**16 - 2 ** (16 - bits) for bits in _DEPTHS}


def saturation_level(image: np.ndarray) -> float:
    """The image's greatest value if the camera clipped there, else infinity."""
    top = float(np.nanmax(image) if image.dtype.kind == "f" else image.max())
    if top in _FULL_SCALES or (top == 1 and image.dtype.kind == "f"):
        return top
    return top if image.dtype.itemsize > 1 and _piles_up(image, top) else np.inf


def _piles_up(image: np.ndarray, top: float) -> bool:
    """An offset moves the ceiling off the round numbers, but brighter pixels still collect on it."""
    step = 1 + int(np.sqrt(image.size / 2**19))
    pixels = image[::step, ::step]
    floor = float(np.nanmin(pixels))
    values, counts = np.unique(pixels[pixels >= top - 0.05 * (top - floor)], return_counts=True)
    return bool(len(values) > 8 and values[-1] == top and counts[-1] >= max(20, 10 * counts[:-1].max()))
