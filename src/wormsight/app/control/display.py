"""How pixels and masks look on the screen. No measurement depends on it."""

import math

import cv2
import msgspec
import numpy as np

from wormsight.geometry.mask import Mask

_SHADOWS = 0.3  # the grey to which the inside of dark worms is lifted
_LEAST_GAMMA = 0.45


class DisplayRange(msgspec.Struct, frozen=True):
    black: float
    white: float
    gamma: float = 1.0

    @classmethod
    def suiting(cls, pixels: np.ndarray, is_on_top: bool = False) -> DisplayRange:
        """`is_on_top` is for a channel that is laid over another, which its background would tint."""
        step = max(round(math.sqrt(pixels.size) / 200), 1)
        sample = pixels[::step, ::step]
        sample = sample[np.isfinite(sample)]
        low, middle, high = np.percentile(sample, (0.1, 50, 99.9)).tolist() if sample.size else (0, 0, 1)
        high = high if high > low else low + 1
        if middle - low < (high - low) / 4:  # mostly dark: fluorescence, or the inside of a raft
            return cls(middle, high) if is_on_top else cls(low, high, 0.6)
        white = high + 0.25 * (high - low)  # toned down, so that outlines show on it
        dark = sample[sample <= (low + middle) / 2]
        shadows = np.clip((np.median(dark) - low) / (white - low), 0.01, _SHADOWS) if dark.size else _SHADOWS
        return cls(low, white, max(math.log(_SHADOWS) / math.log(shadows), _LEAST_GAMMA))

    def greys(self, pixels: np.ndarray) -> np.ndarray:
        shares = (np.nan_to_num(pixels.astype(np.float32)) - self.black) / (self.white - self.black)
        return (255 * np.clip(shares, 0, 1) ** self.gamma + 0.5).astype(np.uint8)


class Adjustment(msgspec.Struct, frozen=True):
    """What a person has set, for all images. What is None follows each picture."""

    black: float | None = None
    white: float | None = None
    gamma: float | None = None

    def over(self, own: DisplayRange) -> DisplayRange:
        black = own.black if self.black is None else self.black
        white = own.white if self.white is None else self.white
        return DisplayRange(black, max(white, black + (own.white - own.black) / 100), self.gamma or own.gamma)


def outlines_of(mask: Mask) -> list[np.ndarray]:
    """Closed lines of (x, y), smoothed so that the pixels' steps do not show."""
    pixels = np.ascontiguousarray(mask.pixels).view(np.uint8)
    found, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=(mask.left, mask.top))
    smooth = (
        c.take(np.arange(len(c)) + np.arange(-2, 3)[:, None], axis=0, mode="wrap").mean(0) for c in found
    )
    return [cv2.approxPolyDP(line.astype(np.float32), 0.35, True)[:, 0] for line in smooth]
