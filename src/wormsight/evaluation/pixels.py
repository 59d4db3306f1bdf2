"""All worms against the background, pixel by pixel."""

import math
from typing import NamedTuple

import numpy as np


class PixelCounts(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, truth: np.ndarray, predicted: np.ndarray) -> PixelCounts:
        """From two boolean arrays of one shape."""
        tp, true, guessed = (int(np.count_nonzero(part)) for part in (truth & predicted, truth, predicted))
        return cls(tp, guessed - tp, true - tp, truth.size - true - guessed + tp)

    @property
    def mcc(self) -> float:
        tp, fp, fn, tn = self
        return (tp * tn - fp * fn) / max(math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)), 1)

    def scores(self) -> dict[str, float]:
        tp, fp, fn, tn = self
        return {
            "foreground_iou": tp / max(tp + fp + fn, 1),
            "pixel_sensitivity": tp / max(tp + fn, 1),
            "pixel_specificity": tn / max(tn + fp, 1),
            "pixel_accuracy": (tp + tn) / max(sum(self), 1),
            "pixel_precision": tp / max(tp + fp, 1),
            "pixel_f1": 2 * tp / max(2 * tp + fp + fn, 1),
            "pixel_mcc": self.mcc,
            **{f"pixel_{kind}": count for kind, count in self._asdict().items()},
        }
