"""The Nile red count of Lehner et al.: pixels of a worm at or above a threshold that the vehicle sets."""

from dataclasses import dataclass, field

import numpy as np

_FLOAT_BITS_KEPT = np.uint32(0xFFFFFF00)  # bounds a histogram's size, at five significant digits


@dataclass
class Histogram:
    """How often each raw value occurs, in memory that does not grow with the number of images."""

    values: np.ndarray = field(default_factory=lambda: np.empty(0))  # rising
    counts: np.ndarray = field(default_factory=lambda: np.empty(0))

    def add(self, pixels: np.ndarray) -> None:
        if pixels.dtype.kind == "f":
            finite = pixels[np.isfinite(pixels)].astype(np.float32)
            pixels = (finite.view(np.uint32) & _FLOAT_BITS_KEPT).view(np.float32)
        values, counts = np.unique(pixels, return_counts=True)
        self.values, index = np.unique(np.concatenate([self.values, values]), return_inverse=True)
        self.counts = np.bincount(index, np.concatenate([self.counts, counts]))

    def at_or_above(self, threshold: float) -> int:
        return int(self.counts[self.values >= threshold].sum())

    def threshold_for(self, passing: float) -> float:
        """The value at or above which the number of pixels is nearest to `passing`."""
        tail = np.cumsum(self.counts[::-1])[::-1]
        return float(self.values[np.argmin(np.abs(tail - passing))])
