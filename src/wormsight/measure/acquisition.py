"""The camera: its recorded settings, which are columns of images.csv, and the value at which it clips."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wormsight.measure.declaration import Bias

# By their keys in `Field.acquisition`.
_SETTINGS = {
    "exposure_ms": (Bias.EXPOSURE, "ms"),
    "lamp": (Bias.LAMP, ""),
    "gain": (Bias.GAIN, ""),
    "binning": (Bias.BINNING, ""),
    "bit_depth": (Bias.BIT_DEPTH, "bits"),
}
_DEPTHS = (8, 10, 11, 12, 14, 15, 16)


class Setting(NamedTuple):
    channel: str
    key: str
    bias: Bias  # its text is the setting's name in a sentence
    unit: str

    @property
    def column(self) -> str:
        """images.csv has it only if some file records the setting."""
        return f"{self.channel}_{self.key}"


def settings_of(channels: Iterable[str]) -> list[Setting]:
    return [Setting(channel, key, *rest) for channel in channels for key, rest in _SETTINGS.items()]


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
