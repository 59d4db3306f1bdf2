"""Filters that try a kernel in ten directions: membrane projections, Gabor and the linear Kuwahara."""

import cv2
import numpy as np

from wormsight.pixels.filters.gaussian import Planes
from wormsight.pixels.filters.window import whole_sums

_ANGLES = np.radians(np.arange(0, 180, 18))
_LENGTH = 19
# Sigma, aspect, phase in eighths of a turn, and frequency, in Weka's order.
GABOR_SETTINGS = (
    *((1.0, aspect, phase, 2.0) for phase in (0, 2) for aspect in (1.0, 0.5, 0.25)),
    *(
        (sigma, aspect, phase, frequency)
        for phase in (0, 2)
        for sigma in (2.0, 4.0)
        for aspect in (1.0, 2.0)
        for frequency in (2.0, 3.0)
    ),
)


def membrane_projections(image: np.ndarray) -> Planes:
    upright = np.zeros((_LENGTH, _LENGTH), bool)
    upright[:, _LENGTH // 2 : _LENGTH // 2 + 2] = True
    kernels = [_rotated(upright, angle) for angle in _ANGLES]
    stack = np.stack([whole_sums(image.astype(float), kernel) / kernel.sum() for kernel in kernels], axis=-1)
    stack.sort()
    middle, total = stack[..., 4:6].mean(axis=-1), stack.sum(axis=-1)
    return [total / len(kernels), stack[..., -1], stack[..., 0], total, stack.std(axis=-1, ddof=1), middle]


def gabor(image: np.ndarray, sigma: float, aspect: float, phase: int, frequency: float) -> Planes:
    """The greatest and the least of the standardised responses."""
    side = 6 * int(max(sigma, sigma / aspect)) + 1
    centred = image.astype(np.float32) - image.min()  # so that a blank image gives exactly 0
    responses = []
    for angle in _ANGLES:
        # OpenCV's kernel comes reversed, so correlating convolves. Standardising cancels its amplitude.
        kernel = cv2.getGaborKernel((side, side), sigma, angle, side / frequency, aspect, phase * np.pi / 4)
        response = cv2.filter2D(centred, -1, kernel, borderType=cv2.BORDER_REFLECT_101)
        mean, sd = (value.item() for value in cv2.meanStdDev(response))
        responses.append((response - mean) / (sd or 1))
    return [np.max(responses, axis=0), np.min(responses, axis=0)]


def kuwahara(image: np.ndarray, criterion: int) -> Planes:
    """The mean of the most even line through each pixel, judged by variance / mean ** criterion."""
    upright = np.zeros((_LENGTH + 6, _LENGTH + 6), bool)
    upright[:, len(upright) // 2] = True
    values, (height, width) = image.astype(float) - image.min(), image.shape
    lowest, chosen = np.full(image.shape, np.inf), np.zeros(image.shape)
    for angle in _ANGLES:
        line = _rotated(upright, angle)[3:-3, 3:-3].T
        mean = whole_sums(values, line) / line.sum()
        variance = whole_sums(values**2, line) / line.sum() - mean**2
        score = np.divide(variance, mean**criterion, out=np.zeros_like(mean), where=mean > 0)
        mean, score = (np.pad(plane, _LENGTH // 2, mode="edge") for plane in (mean, score))
        for y, x in np.argwhere(line):
            shifted = np.s_[y : y + height, x : x + width]
            better = score[shifted] < lowest
            np.copyto(lowest, score[shifted], where=better)
            np.copyto(chosen, mean[shifted], where=better)
    return [chosen + image.min() + 0.5]


def _rotated(kernel: np.ndarray, angle: float) -> np.ndarray:
    """ImageJ's rotation without interpolation, with its own rule at the edges."""
    side = len(kernel)
    y, x = np.indices(kernel.shape) - side // 2
    cos, sin = np.cos(angle), np.sin(angle)
    source = np.array([y * cos - x * sin, x * cos + y * sin]) + side // 2
    inside = ((source >= -0.01) & (source < side)).all(axis=0)
    return inside & kernel[tuple(np.floor(source + 0.5).astype(int).clip(0, side - 1))]
