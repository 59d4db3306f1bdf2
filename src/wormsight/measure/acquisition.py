"""The recorded settings of a channel that change its pixel values, as columns of images.csv."""

from collections.abc import Iterable
from typing import NamedTuple

from wormsight.measure.declaration import Bias

# By their keys in `Field.acquisition`.
_SETTINGS = {
    "exposure_ms": (Bias.EXPOSURE, "ms"),
    "lamp": (Bias.LAMP, ""),
    "gain": (Bias.GAIN, ""),
    "binning": (Bias.BINNING, ""),
    "bit_depth": (Bias.BIT_DEPTH, "bits"),
}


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
