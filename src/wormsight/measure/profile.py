"""Width and intensity in equal stretches of the body, from head to tail."""

from collections.abc import Iterable

import cv2
import numpy as np

from wormsight.geometry.curves import curve_length, resample, tangents
from wormsight.geometry.mask import Mask

DEFAULT_BINS = 20
PROFILES = ("mean", "mean_corrected", "normalised")
_STEPS = 4  # straight pieces in a bin's outline
_SLACK = 1.5  # pixels by which the bins reach beyond the worm, to take in a ragged edge
_SUBPIXEL_BITS = 4


def cut_into_bins(
    mask: Mask, midline: np.ndarray, widths: np.ndarray, bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """The bin of each of the mask's pixels in row order, from 1 (0 is none), and each bin's mean width."""
    line = resample(np.column_stack([midline - (mask.left, mask.top), widths]), bins * _STEPS + 1)
    along = tangents(line[:, :2])
    # A fill takes the pixels on its edge from the bin before; moving the cuts tailwards evens that out.
    centre = line[:, :2] + along * min(0.45, curve_length(midline) / bins / 4)
    centre[[0, -1]] += along[[0, -1]] * [[-_SLACK], [_SLACK]]
    across = along[:, ::-1] * (-1, 1) * (0.55 * line[:, 2:] + _SLACK)
    sides = np.rint(np.stack([centre + across, centre - across]) * 2**_SUBPIXEL_BITS).astype(np.int32)
    stations = np.arange(bins)[:, None] * _STEPS + np.arange(_STEPS + 1)
    outlines = np.concatenate([sides[0, stations], sides[1, stations[:, ::-1]]], axis=1)
    labels = np.zeros(mask.pixels.shape, np.uint8)
    for number, outline in enumerate(np.ascontiguousarray(outlines), start=1):
        cv2.fillPoly(labels, [outline], (number,), shift=_SUBPIXEL_BITS)
    return labels[mask.pixels], np.trapezoid(line[stations, 2], dx=1 / _STEPS)


def means_by_bin(channels: Iterable[np.ndarray], bin_of: np.ndarray, bins: int) -> list[np.ndarray]:
    """Of each channel's pixels. They come in runs of one bin, and summing those first is quicker."""
    starts = np.append(0, np.flatnonzero(bin_of[1:] != bin_of[:-1]) + 1)[: len(bin_of)]
    runs = bin_of[starts]
    counts = np.bincount(runs, np.diff(np.append(starts, len(bin_of))), bins + 1)[1:]
    counts[counts == 0] = np.nan
    return [
        np.bincount(runs, np.add.reduceat(values, starts, dtype=float), bins + 1)[1:] / counts
        for values in channels
    ]


def intensity_profile(mean: np.ndarray, background: float) -> dict[str, np.ndarray]:
    """Normalised, the bin that differs most from the background is 1 (or -1, in a dark worm)."""
    corrected = mean - background
    normalised = corrected / (np.fmax.reduce(np.abs(corrected)) or np.nan)
    return dict(zip(PROFILES, (mean, corrected, normalised), strict=True))
