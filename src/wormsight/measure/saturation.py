"""The value at which a camera clips, which a file's data type does not tell."""

import numpy as np

_DEPTHS = (8, 10, 11, 12, 14, 15, 16)


def saturation_level(image: np.ndarray, bit_depth: float | None = None) -> float:
    """The image's greatest value if the camera clipped there, else infinity.

    A recorded `bit_depth` under 16 is the camera's, so a smaller round number is the greatest by chance.
    """
    top = float(np.nanmax(image) if image.dtype.kind == "f" else image.max())
    depths = [int(bit_depth)] if bit_depth and 8 < bit_depth < 16 else _DEPTHS
    # Each depth as it is, and shifted to the top of 16 bits; 1 is the full scale of a float image.
    if any(top in (2**bits - 1, 2**16 - 2 ** (16 - bits)) for bits in depths) or (
        top == 1 and image.dtype.kind == "f"
    ):
        return top
    return top if image.dtype.itemsize > 1 and _piles_up(image, top) else np.inf


def _piles_up(image: np.ndarray, top: float) -> bool:
    """An offset moves the ceiling off the round numbers, but brighter pixels still collect on it."""
    step = 1 + int(np.sqrt(image.size / 2**19))
    pixels = image[::step, ::step]
    floor = float(np.nanmin(pixels))
    values, counts = np.unique(pixels[pixels >= top - 0.05 * (top - floor)], return_counts=True)
    return bool(len(values) > 8 and values[-1] == top and counts[-1] >= max(20, 10 * counts[:-1].max()))
