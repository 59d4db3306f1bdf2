"""Filters built on a Gaussian. Its standard deviation is 0.4 times a `scale`, or a `sigma` itself."""

import cv2
import numpy as np
from numpy.polynomial.hermite_e import HermiteE
from scipy import ndimage

HESSIAN_PLANES = (
    "",
    "_Trace",
    "_Determinant",
    "_Eigenvalue_1",
    "_Eigenvalue_2",
    "_Orientation",
    "_Square_Eigenvalue_Difference",
    "_Normalized_Eigenvalue_Difference",
)
DERIVATIVE_ORDERS = (2, 3, 4, 5)
INTEGRATION_SCALES = (1.0, 3.0)
_SOBEL = np.array([[1.0, 2, 1], [0, 0, 0], [-1, -2, -1]])
Planes = list[np.ndarray]


def blurred(image: np.ndarray, scale: float) -> np.ndarray:
    return ndimage.gaussian_filter(image.astype(float), 0.4 * scale, mode="nearest", truncate=4.13)


def blur(image: np.ndarray, scale: float) -> Planes:
    return [blurred(image, scale)]


def difference_of_gaussians(image: np.ndarray, wide: float, narrow: float) -> Planes:
    return [blurred(image, narrow) - blurred(image, wide)]


def sobel(image: np.ndarray, scale: float) -> Planes:
    return [np.hypot(*_slopes(blurred(image, scale)))]


def hessian(image: np.ndarray, scale: float) -> Planes:
    down, across = _slopes(blurred(image, scale))
    (a, b), d = _slopes(down), _slopes(across)[1]
    trace, gap_squared = a + d, (a - d) ** 2 + 4 * b**2
    gap = np.sqrt(gap_squared)
    angle = np.arccos(np.divide(a - d, gap, out=np.ones_like(gap), where=gap > 0).clip(-1, 1)) / 2
    return [
        np.sqrt(a**2 + b**2 + d**2),
        trace,
        a * d - b**2,
        (trace + gap) / 2,
        (trace - gap) / 2,
        np.where(b < 0, -angle, angle),
        trace**2 * gap_squared,
        gap_squared,
    ]


def _slopes(plane: np.ndarray) -> Planes:
    return [cv2.filter2D(plane, -1, kernel, borderType=cv2.BORDER_REPLICATE) for kernel in (_SOBEL, _SOBEL.T)]


def laplacian(image: np.ndarray, sigma: float) -> Planes:
    return [_derivative(image, sigma, 2, 0) + _derivative(image, sigma, 0, 2)]


def derivatives(image: np.ndarray, sigma: float) -> Planes:
    return [_derivative(image, sigma, order, order) for order in DERIVATIVE_ORDERS]


def structure(image: np.ndarray, sigma: float) -> Planes:
    """The larger and the smaller eigenvalue of the structure tensor, at each integration scale."""
    x, y = _derivative(image, sigma, 1, 0), _derivative(image, sigma, 0, 1)
    planes = []
    for scale in INTEGRATION_SCALES:
        xx, xy, yy = (_derivative(product, scale, 0, 0) for product in (x * x, x * y, y * y))
        gap = np.hypot(xx - yy, 2 * xy)
        planes += [(xx + yy + gap) / 2, (xx + yy - gap) / 2]
    return planes


def _derivative(image: np.ndarray, sigma: float, x_order: int, y_order: int) -> np.ndarray:
    across, down = _kernel(sigma, x_order, image.shape[1]), _kernel(sigma, y_order, image.shape[0])
    return cv2.sepFilter2D(image.astype(float), -1, across, down, borderType=cv2.BORDER_REFLECT_101)


def _kernel(sigma: float, order: int, length: int) -> np.ndarray:
    """A Gaussian's derivative, reversed for correlating. Unlike SciPy's, only order 0 is renormalised."""
    radius = min(int(sigma * (3 if order == 0 else 4 if order <= 2 else 5)), length - 1)
    x = np.arange(-radius, radius + 1) / sigma
    bell = np.exp(-(x**2) / 2)
    if order == 0:
        return bell / bell.sum()
    return HermiteE.basis(order)(x) * bell / (np.sqrt(2 * np.pi) * sigma ** (order + 1))
